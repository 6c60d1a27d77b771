import { statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Page } from "playwright";
import { startStaticSite } from "@/e2e/static-site";
import { formatBytes, formatDuration } from "@/lib/core/util/numbers";
import { computePercentile, ROUNDS, type Benchmark } from "./benchmark";
import { INSPECTOR_READY_SELECTOR, PEER_MISSING_MESSAGE, serveTools, withInspector } from "./mcp-inspector";
import { measureLoadTime } from "./page-timing";
import { SLOW_NETWORK, startThrottlingProxy } from "./throttling-proxy";
import { clickButton, SHARED_RUN_SELECTOR, shareRun, STEP_BUTTON_SELECTOR, withBrowser } from "./with-browser";

/** Shares the first example's finished run, saves its page to `path`, and resolves to its link's fragment. */
async function downloadSharedPage(page: Page, path: string): Promise<string> {
  const fragment = await shareRun(page);
  const [download] = await Promise.all([page.waitForEvent("download"), clickButton(page, "Download as a page")]);
  await download.saveAs(path);
  return fragment;
}

export const benchmark: Benchmark = ({ createTools, reportResult }) =>
  withBrowser(async (withPage, servedUrl) => {
    async function measureMedianLoad(url: string, selector: string): Promise<number> {
      const times: number[] = [];
      while (times.length < ROUNDS) times.push(await withPage((page) => measureLoadTime(page, url, selector), true));
      return computePercentile(times, 0.5);
    }
    function reportRatio(
      what: string,
      time: number,
      peerName: string,
      peerTime: number | undefined,
      maxRatio: number,
    ): void {
      reportResult({
        what,
        value: formatDuration(time) + (peerTime ? ` (${(time / peerTime).toFixed(2)} times)` : ""),
        peer: `${peerName}: ${peerTime ? formatDuration(peerTime) : PEER_MISSING_MESSAGE}`,
        target: `${maxRatio} times`,
        met: peerTime === undefined ? undefined : time <= maxRatio * peerTime,
      });
    }

    const site = await startStaticSite();
    const proxy = await startThrottlingProxy(site.url, SLOW_NETWORK);
    const toolServer = await serveTools(createTools(1));
    try {
      const filePath = join(site.directory, "run.html");
      const fragment = await withPage((page) => downloadSharedPage(page, filePath));
      const siteTime = await measureMedianLoad(`${site.url}/`, STEP_BUTTON_SELECTOR);
      const peerTime = await withInspector(toolServer.url, (url) => measureMedianLoad(url, INSPECTOR_READY_SELECTOR));
      reportRatio("The static site, until Step can be pressed", siteTime, "MCP Inspector", peerTime, 0.5);

      const slowUrl = `${proxy.url}${new URL(site.url).pathname}/`;
      const usableTime = await measureMedianLoad(slowUrl, STEP_BUTTON_SELECTOR);
      const sharedTime = await measureMedianLoad(slowUrl + fragment, SHARED_RUN_SELECTOR);
      reportRatio(
        "At 4 Mbit/s and 80 ms: a shared run is readable",
        sharedTime,
        "The site with no link",
        usableTime,
        1,
      );

      const fileTime = await measureMedianLoad(pathToFileURL(filePath).href, SHARED_RUN_SELECTOR);
      const servedTime = await measureMedianLoad(servedUrl, STEP_BUTTON_SELECTOR);
      reportRatio("The downloaded page shows its run", fileTime, "The served page", servedTime, 2);
      const { size } = statSync(filePath);
      reportResult({ what: "The downloaded page", value: formatBytes(size), target: "5 MB", met: size <= 5e6 });
    } finally {
      for (const server of [toolServer, proxy, site]) server.stop();
    }
  });
