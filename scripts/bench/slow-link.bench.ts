import type { Page } from "playwright";
import { formatDuration } from "@/lib/core/util/numbers";
import { computePercentile, ROUNDS, type Benchmark } from "./benchmark";
import { SLOW_NETWORK, startThrottlingProxy } from "./throttling-proxy";
import {
  SEARCH_MATCH_SELECTOR,
  SHARED_RUN_SELECTOR,
  shareRun,
  STEP_BUTTON_SELECTOR,
  withBrowser,
} from "./with-browser";

const NETWORK_LABEL = "At 4 Mbit/s and 80 ms";

const MARK_SELECTORS = {
  usable: STEP_BUTTON_SELECTOR,
  matches: SEARCH_MATCH_SELECTOR,
  shared: SHARED_RUN_SELECTOR,
  figures: "section[aria-label=Tokens] figure",
  editor: ".view-lines",
};
type MarkTimes = Record<keyof typeof MARK_SELECTORS, number>;

/**
 * Milliseconds from the start of navigation until each mark first appears. If `shouldStep`, Step is clicked as soon as
 * it is enabled.
 */
async function measureVisit(page: Page, url: string, shouldStep: boolean): Promise<MarkTimes> {
  await page.addInitScript(`const waiting = new Map(Object.entries(${JSON.stringify(MARK_SELECTORS)}));
    new MutationObserver(() => {
      for (const [name, selector] of waiting) {
        const found = document.querySelector(selector);
        if (!found) continue;
        waiting.delete(name);
        requestAnimationFrame(() => {
          performance.mark(name);
          if (name === "usable" && ${shouldStep}) found.click();
        });
      }
    }).observe(document, { subtree: true, childList: true, attributes: true })`);
  await page.waitForTimeout(1000);
  await page.goto(url, { waitUntil: "commit" });
  for (const name of ["editor", "figures", shouldStep ? "matches" : "shared"])
    await page.waitForFunction((mark) => performance.getEntriesByName(mark).length > 0, name, { polling: 250 });
  const marks = await page.evaluate(() => performance.getEntriesByType("mark").map((it) => [it.name, it.startTime]));
  return Object.fromEntries(marks) as MarkTimes;
}

export const benchmark: Benchmark = ({ reportResult }) =>
  withBrowser(async (withPage, url) => {
    const fragment = await withPage(shareRun);
    const proxy = await startThrottlingProxy(url, SLOW_NETWORK);
    async function measureMedians(address: string, shouldStep: boolean): Promise<(mark: keyof MarkTimes) => number> {
      const visits: MarkTimes[] = [];
      while (visits.length < ROUNDS)
        visits.push(await withPage((page) => measureVisit(page, address, shouldStep), true));
      return (mark) =>
        computePercentile(
          visits.map((times) => times[mark]),
          0.5,
        );
    }
    try {
      const getFirstVisitMedian = await measureMedians(proxy.url, true);
      const getSharedVisitMedian = await measureMedians(`${proxy.url}/${fragment}`, false);
      const reportRatio = (what: string, milliseconds: number, maxRatio: number): void =>
        reportResult({
          what: `${NETWORK_LABEL}: ${what}`,
          value: `${formatDuration(milliseconds)} (${(milliseconds / getFirstVisitMedian("usable")).toFixed(2)} times the page)`,
          target: `${maxRatio} times`,
          met: milliseconds <= maxRatio * getFirstVisitMedian("usable"),
        });
      reportResult({ what: `${NETWORK_LABEL}: a usable page`, value: formatDuration(getFirstVisitMedian("usable")) });
      reportRatio("the first step's matches", getFirstVisitMedian("matches"), 1.5);
      reportRatio("a shared run is readable", getSharedVisitMedian("shared"), 1);
      reportResult({
        what: `${NETWORK_LABEL}: the token chart`,
        value: formatDuration(getFirstVisitMedian("figures")),
      });
      reportResult({ what: `${NETWORK_LABEL}: the editor`, value: formatDuration(getFirstVisitMedian("editor")) });
    } finally {
      proxy.stop();
    }
  });
