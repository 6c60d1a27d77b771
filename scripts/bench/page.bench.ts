import { gzipSync } from "node:zlib";
import type { Page, Route } from "playwright";
import { formatBytes, formatDuration, formatPlural } from "@/lib/core/util/numbers";
import { computePercentile, type BenchContext, type Benchmark } from "./benchmark";
import { INSPECTOR_READY_SELECTOR, PEER_MISSING_MESSAGE, serveTools, withInspector } from "./mcp-inspector";
import { measureLoadTime, measureSteps } from "./page-timing";
import {
  clickButton,
  importTools,
  STEP_BUTTON_SELECTOR,
  waitUntilSettled,
  withBrowser,
  type WithPage,
} from "./with-browser";

const LOAD_COUNT = 7;
const STEP_ROUNDS = 5;

/**
 * The gzipped size of the scripts, including the worker's, that the page needs to become usable. Each is blocked until
 * the page stalls.
 */
async function measureRequiredScriptBytes(page: Page, url: string, readySelector: string): Promise<number> {
  const pendingRoutes: Route[] = [];
  const sizes = new Map<string, number>();
  await page.context().route(/\.m?js(\?|#|$)/, (route) => void pendingRoutes.push(route));
  await page.goto(url, { waitUntil: "commit" });
  for (let round = 0; round < 40; round++) {
    await page.waitForTimeout(1000);
    if ((await page.locator(readySelector).count()) > 0) return [...sizes.values()].reduce((sum, size) => sum + size);
    for (const route of pendingRoutes.splice(0)) {
      const response = await route.fetch();
      sizes.set(new URL(route.request().url()).pathname, gzipSync(await response.body()).length);
      await route.fulfill({ response });
    }
  }
  throw new Error(`${readySelector} never appeared.`);
}

async function measureFirstLoad(
  withPage: WithPage,
  url: string,
  readySelector: string,
): Promise<{ time: number; bytes: number }> {
  const times: number[] = [];
  for (let load = 0; load < LOAD_COUNT; load++)
    times.push(await withPage((page) => measureLoadTime(page, url, readySelector), true));
  return {
    time: computePercentile(times, 0.5),
    bytes: await withPage((page) => measureRequiredScriptBytes(page, url, readySelector), true),
  };
}

function measureLayoutShift(page: Page): Promise<number> {
  return page.evaluate(() => {
    const observer = new PerformanceObserver(() => undefined);
    observer.observe({ type: "layout-shift", buffered: true });
    return observer.takeRecords().reduce((sum, entry) => sum + (entry.toJSON() as { value: number }).value, 0);
  });
}

async function benchmarkLoad(
  { createTools, reportResult }: BenchContext,
  withPage: WithPage,
  url: string,
): Promise<void> {
  const ours = await measureFirstLoad(withPage, url, STEP_BUTTON_SELECTOR);
  const server = await serveTools(createTools(1));
  const peer = await withInspector(server.url, (address) =>
    measureFirstLoad(withPage, address, INSPECTOR_READY_SELECTOR),
  );
  server.stop();
  reportResult({
    what: "First load, until Step can be pressed",
    value: formatDuration(ours.time) + (peer ? ` (${(ours.time / peer.time).toFixed(2)} of the peer's)` : ""),
    peer: `MCP Inspector: ${peer ? formatDuration(peer.time) : PEER_MISSING_MESSAGE}`,
    target: "half of the peer's",
    met: peer && ours.time <= peer.time / 2,
  });
  reportResult({
    what: "Gzipped JavaScript needed for that",
    value: formatBytes(ours.bytes),
    peer: peer && `MCP Inspector: ${formatBytes(peer.bytes)}`,
    target: "300 kB",
    met: ours.bytes <= 300_000,
  });
  const shift = await withPage(measureLayoutShift);
  reportResult({
    what: "Layout shift, until all has loaded",
    value: shift.toFixed(4),
    target: "0.000",
    met: shift < 0.0005,
  });
}

/** Resolves to the median time of the second step. */
async function benchmarkSteps({ createTools, reportResult }: BenchContext, page: Page, size: number): Promise<number> {
  const sizeLabel = formatPlural(size, "tool");
  await importTools(page, createTools(size));
  async function stepToTurn(turn: number): Promise<number> {
    const next = [{ selector: `article[aria-label='Turn ${turn}']` }];
    const milliseconds = await measureSteps(page, "click", () => page.locator(STEP_BUTTON_SELECTOR).click(), next);
    await page.waitForTimeout(1000 + size / 10);
    return milliseconds;
  }
  const secondStepTimes: number[] = [];
  for (let round = 0; round < STEP_ROUNDS; round++) {
    // A different number in each round, so that no result is cached.
    await page.locator("[aria-label=Prompt]").fill(`Merge pull request ${42 + round} in octo/app`);
    await waitUntilSettled(page);
    const first = await stepToTurn(2);
    if (round === 0)
      reportResult({ what: `First step, to the next request, ${sizeLabel}`, value: formatDuration(first) });
    secondStepTimes.push(await stepToTurn(3));
    await clickButton(page, "Start over");
  }
  await waitUntilSettled(page);
  // Each surface's first request has its own size, so the card's text shows when the switch is done.
  const card = page.locator("article[aria-label='Turn 1']");
  const before = (await card.textContent()) ?? "";
  const changed = [{ selector: "article[aria-label='Turn 1']", unless: before }];
  const milliseconds = await measureSteps(page, "click", () => page.locator("input[value=messages]").click(), changed);
  reportResult({ what: `Switch the surface, ${sizeLabel}`, value: formatDuration(milliseconds) });
  return computePercentile(secondStepTimes, 0.5);
}

export const benchmark: Benchmark = (context) =>
  withBrowser(async (withPage, url) => {
    await benchmarkLoad(context, withPage, url);
    let baselineMilliseconds: number | undefined;
    for (const size of context.sizes) {
      const milliseconds = await withPage((page) => benchmarkSteps(context, page, size));
      const [ratio, maxRatio] = [baselineMilliseconds && milliseconds / baselineMilliseconds, size <= 1000 ? 1.1 : 1.5];
      context.reportResult({
        what: `A later step, to the next request, ${formatPlural(size, "tool")}`,
        value: formatDuration(milliseconds) + (ratio ? ` (${ratio.toFixed(2)} times one at 100)` : ""),
        ...(ratio && { target: `${maxRatio} times`, met: ratio <= maxRatio }),
      });
      if (size === 100) baselineMilliseconds = milliseconds;
    }
  });
