import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Page } from "playwright";
import type { Tool } from "@/lib/core/catalog/tool";
import { DEFAULT_MODEL } from "@/lib/core/providers/baseten";
import { DEFAULT_SEARCH_TOOL } from "@/lib/core/surfaces/search-tool";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import {
  buildInitialRequest,
  buildNextRequest,
  joinToolEntries,
  writeToolEntry,
} from "@/lib/core/surfaces/write-request";
import { formatCount, formatDuration } from "@/lib/core/util/numbers";
import { computePercentile, measureTime, type BenchContext, type Benchmark } from "./benchmark";
import { waitUntilSettled, withBrowser } from "./with-browser";

const KEYSTROKES = 20;
const TARGET_MILLISECONDS = 100;

/** Builds the request of a second turn, whose last message references the first tool. */
function buildSecondRequest(tools: Tool[]): string {
  const { declareSearch, declareTool } = SURFACES.chat;
  const entries = [declareSearch(DEFAULT_SEARCH_TOOL), ...tools.map((tool) => declareTool(tool, true))];
  const initialOptions = {
    model: DEFAULT_MODEL,
    system: "",
    prompt: "Hello",
    outputCap: 4096,
    stream: false,
    searches: true,
  };
  const first = buildInitialRequest("chat", initialOptions, joinToolEntries(entries.map(writeToolEntry)));
  const call = { id: "call_1", name: DEFAULT_SEARCH_TOOL.name, arguments: "{}", kind: "function" } as const;
  const message = { tool_calls: [{ id: call.id, type: "function", function: { name: call.name, arguments: "{}" } }] };
  return buildNextRequest("chat", first, { choices: [{ message }] }, [{ call, tools: tools.slice(0, 1), text: "" }])
    .text;
}

/** Milliseconds from the keydown event until the error marker is rendered, by the page's clock. */
async function measureMarkerLatency(page: Page): Promise<number> {
  const marked = await page.evaluateHandle(() => ({
    milliseconds: new Promise<number>((resolve) => {
      const options = { once: true, capture: true };
      addEventListener(
        "keydown",
        ({ timeStamp }) =>
          new MutationObserver((_, observer) => {
            if (!document.querySelector(".squiggly-error")) return;
            observer.disconnect();
            resolve(performance.now() - timeStamp);
          }).observe(document.body, { childList: true, subtree: true }),
        options,
      );
    }),
  }));
  await page.keyboard.press("x");
  return marked.evaluate(({ milliseconds }) => milliseconds);
}

async function benchmarkInspector(
  { createTools, reportResult }: BenchContext,
  page: Page,
  size: number,
  directory: string,
): Promise<void> {
  const sizeLabel = `${formatCount(size)} tools`;
  const clickByRole = (role: "button" | "tab", name: string): Promise<void> =>
    page.getByRole(role, { name, exact: true }).click();
  const measureAction = async (
    what: string,
    performAction: () => Promise<unknown>,
    expectedText: string,
  ): Promise<void> => {
    // Polls in the page, because Playwright's auto-waiting backs off by up to 500 ms.
    const hasText = (text: string): boolean => document.body.textContent.replaceAll("\u00a0", " ").includes(text);
    const milliseconds = await measureTime(() =>
      performAction().then(() => page.waitForFunction(hasText, expectedText)),
    );
    reportResult({ what: `${what}, ${sizeLabel}`, value: formatDuration(milliseconds) });
  };
  await clickByRole("button", "Open a request");
  const catalog = createTools(size);
  // Passing the bytes through Playwright would take longer than the measured work.
  const file = join(directory, "request.json");
  writeFileSync(file, buildSecondRequest(catalog));
  const openRequest = (): Promise<void> =>
    page
      .getByLabel("Add files")
      .setInputFiles(file)
      .then(() => clickByRole("button", "Open"));
  await measureAction("Open a request, to its problems", openRequest, "same as turn 1");
  await waitUntilSettled(page, size);

  await page.locator(".view-lines").getByText(`"${catalog[0]?.name}"`).first().click();
  const times: number[] = [];
  for (let count = 0; count < KEYSTROKES; count++) {
    times.push(await measureMarkerLatency(page));
    await page.keyboard.press("Backspace");
    await page.locator(".squiggly-error").waitFor({ state: "detached" });
    await page.waitForTimeout(150);
  }
  const [median, p90] = [computePercentile(times, 0.5), computePercentile(times, 0.9)];
  reportResult({
    what: `Keystroke to its mark, ${sizeLabel} (median, 90th percentile)`,
    value: `${formatDuration(median)}, ${formatDuration(p90)}`,
    ...(size <= 1000 && { target: `${TARGET_MILLISECONDS} ms`, met: p90 <= TARGET_MILLISECONDS }),
  });

  const openChangesTab = (): Promise<void> =>
    clickByRole("tab", "Changes").then(() => page.locator(".line-insert").first().waitFor());
  await measureAction("Changes", openChangesTab, "Compare with");
  await measureAction("Model's view", () => clickByRole("tab", "Model's view"), "Reconstruction");
  await clickByRole("button", "Code");
  await measureAction("Export TypeScript", () => clickByRole("tab", "TypeScript"), "deferlab-runtime.d.mts");
}

export const benchmark: Benchmark = async (context) => {
  const directory = mkdtempSync(join(tmpdir(), "deferlab-bench-"));
  await withBrowser(async (withPage) => {
    for (const size of context.sizes) await withPage((page) => benchmarkInspector(context, page, size, directory));
  }).finally(() => rmSync(directory, { recursive: true }));
};
