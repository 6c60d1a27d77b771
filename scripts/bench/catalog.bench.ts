import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Page } from "playwright";
import { writeCatalogText } from "@/lib/core/catalog/catalog-text";
import type { Tool } from "@/lib/core/catalog/tool";
import { getByteLength, LIMITS } from "@/lib/core/util/limits";
import { formatBytes, formatDuration, formatPlural } from "@/lib/core/util/numbers";
import { computePercentile, ROUNDS, type BenchContext, type Benchmark } from "./benchmark";
import { measureInspectorListing, PEER_MISSING_MESSAGE, serveTools } from "./mcp-inspector";
import { measureLongestTask, measureSteps, type LongestTask, type WaitStep } from "./page-timing";
import { clickButton, STEP_BUTTON_SELECTOR, waitUntilSettled, withBrowser, type WithPage } from "./with-browser";

interface CatalogBenchContext extends BenchContext {
  directory: string;
  withPage: WithPage;
}

const PROMPTS = [
  "Merge pull request 42 in octo/app",
  "List the branches in octo/app",
  "Star the repository octo/app",
  "List the tags in octo/app",
];

const getReplaceCatalogSteps = (firstToolName: string): WaitStep[] => [
  { selector: "dialog button:enabled", text: "Replace catalog", click: true },
  { selector: "ul[aria-label=Tools] li", text: firstToolName },
];

async function openImport(page: Page): Promise<void> {
  await clickButton(page, "Import");
  await page.locator("dialog textarea").waitFor();
  await page.waitForTimeout(500);
}

function chooseFile(page: Page, file: string, steps: WaitStep[]): Promise<number> {
  return measureSteps(page, "change", () => page.locator("dialog input[type=file]").setInputFiles(file), steps);
}

function createTaskResult(
  what: string,
  size: number,
  task: LongestTask,
  peer?: LongestTask,
): Parameters<CatalogBenchContext["reportResult"]>[0] {
  const limit = size <= 1000 ? 50 : 200;
  const formatTask = ({ milliseconds, cpuMilliseconds }: LongestTask): string =>
    `${formatDuration(milliseconds)} (processor: ${formatDuration(cpuMilliseconds)})`;
  return {
    what: `Longest task while ${what}, ${formatPlural(size, "tool")}`,
    value: formatTask(task),
    peer: peer && formatTask(peer),
    target: `${limit} ms`,
    met: task.milliseconds <= limit,
  };
}

async function benchmarkImport(
  { withPage, reportResult }: CatalogBenchContext,
  tools: Tool[],
  file: string,
): Promise<void> {
  const firstToolName = tools[0]?.name ?? "";
  const server = await serveTools(tools);
  const importSources: Record<string, (page: Page) => Promise<() => Promise<number>>> = {
    "a file": async (page) => () => chooseFile(page, file, getReplaceCatalogSteps(firstToolName)),
    async "a paste"(page) {
      await page.evaluate((text) => navigator.clipboard.writeText(text), writeCatalogText(tools));
      return () =>
        measureSteps(
          page,
          "keydown",
          () => page.keyboard.press("ControlOrMeta+v"),
          getReplaceCatalogSteps(firstToolName),
        );
    },
    async "an MCP server"(page) {
      await clickButton(page, "MCP server");
      await page.locator("input[name=address]").fill(server.url);
      await page.waitForTimeout(500);
      return () =>
        measureSteps(page, "click", () => clickButton(page, "Connect"), getReplaceCatalogSteps(firstToolName));
    },
  };
  async function findMedianRound<Round extends { milliseconds: number }>(
    runRound: () => Promise<Round | undefined>,
  ): Promise<Round | undefined> {
    const rounds: Round[] = [];
    for (let round = 0; round < ROUNDS; round++) rounds.push(...[await runRound()].flatMap((result) => result ?? []));
    const times = rounds.map(({ milliseconds }) => milliseconds);
    return rounds.find(({ milliseconds }) => milliseconds === computePercentile(times, 0.5));
  }

  const peer = await findMedianRound(() =>
    withPage((page) => measureInspectorListing(page, { url: server.url, first: firstToolName }), true),
  );
  for (const [importSource, prepareImport] of Object.entries(importSources)) {
    const ours = await findMedianRound(() =>
      withPage(async (page) => {
        await openImport(page);
        const startImport = await prepareImport(page);
        let milliseconds = 0;
        const task = await measureLongestTask(page, async () => {
          milliseconds = await startImport();
          await waitUntilSettled(page);
        });
        return { milliseconds, task };
      }),
    );
    if (!ours) continue;
    const targetSpeedup = importSource === "an MCP server" && tools.length >= 1000 ? 5 : 2;
    const ratio = peer ? ` (${(peer.milliseconds / ours.milliseconds).toFixed(1)} times as fast)` : "";
    reportResult({
      what: `From ${importSource} to a visible list, ${formatPlural(tools.length, "tool")}`,
      value: formatDuration(ours.milliseconds) + ratio,
      peer: `MCP Inspector, from an MCP server: ${peer ? formatDuration(peer.milliseconds) : PEER_MISSING_MESSAGE}`,
      target: `${targetSpeedup} times as fast`,
      met: peer && ours.milliseconds <= peer.milliseconds / targetSpeedup,
    });
    reportResult(createTaskResult(`importing from ${importSource}`, tools.length, ours.task, peer?.task));
  }
  server.stop();
}

/** The total size of the playgrounds in the page's IndexedDB. */
function getSavedByteCount(page: Page): Promise<number> {
  return page.evaluate(async () => {
    const openRequest = indexedDB.open("deferlab");
    await new Promise((resolve) => (openRequest.onsuccess = resolve));
    const getAllRequest = openRequest.result.transaction("playgrounds").objectStore("playgrounds").getAll();
    await new Promise((resolve) => (getAllRequest.onsuccess = resolve));
    return new Blob(getAllRequest.result.map((value) => (typeof value === "string" ? value : JSON.stringify(value))))
      .size;
  });
}

async function runTenTurns(page: Page): Promise<void> {
  const followUp = page.locator("[aria-label=Follow-up]");
  const prompts = PROMPTS.values();
  await page.locator("[aria-label=Prompt]").fill(prompts.next().value ?? "");
  for (let turn = 1; turn <= 10; turn++) {
    if (await followUp.isVisible()) await followUp.fill(prompts.next().value ?? "Thanks");
    const [proxyResponse] = await Promise.all([
      page.waitForResponse((response) => response.url().includes("/api/proxy/")),
      page.locator(STEP_BUTTON_SELECTOR).click(),
    ]);
    if (!proxyResponse.ok()) throw new Error(`Turn ${turn} failed.`);
    await page.locator("button:has-text('Stop')").waitFor({ state: "hidden" });
    await page.waitForTimeout(400);
  }
}

async function benchmarkInteractions(
  { reportResult }: CatalogBenchContext,
  page: Page,
  tools: Tool[],
  file: string,
): Promise<void> {
  const size = tools.length;
  await openImport(page);
  await chooseFile(page, file, getReplaceCatalogSteps(tools[0]?.name ?? ""));
  await waitUntilSettled(page);
  const reportLongestTask = async (what: string, work: () => Promise<unknown>): Promise<LongestTask> => {
    const task = await measureLongestTask(page, () => work().then(() => page.waitForTimeout(2000)));
    reportResult(createTaskResult(what, size, task));
    return task;
  };
  const filter = page.locator("[aria-label='Filter tools']");
  await reportLongestTask("filtering", () =>
    filter.pressSequentially("pull request", { delay: 60 }).then(() => filter.clear()),
  );
  const toggle = page.locator(`button[aria-label^="${tools[0]?.name}: "]`);
  await reportLongestTask("toggling", () =>
    toggle
      .click()
      .then(() => page.waitForTimeout(1000))
      .then(() => toggle.click()),
  );
  const { pid } = await reportLongestTask("stepping ten turns", () => runTenTurns(page));

  const getResidentBytes = (): number => 1024 * Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)]));
  const memory = getResidentBytes();
  const shared = /RssFile:\s*(\d+)/.exec(
    process.platform === "linux" ? readFileSync(`/proc/${pid}/status`, "utf8") : "",
  );
  await (await page.context().newCDPSession(page)).send("HeapProfiler.collectGarbage");
  await page.waitForTimeout(1000);
  const label = `after ten turns, ${formatPlural(size, "tool")}`;
  reportResult({
    what: `The tab's resident memory ${label}`,
    value: `${formatBytes(memory)} (${formatBytes(getResidentBytes())} once garbage is collected)`,
    target: "500 MB",
    met: memory < 500e6,
  });
  if (shared) {
    reportResult({
      what: `Of that, the browser's own files, which tabs share`,
      value: formatBytes(1024 * Number(shared[1])),
    });
  }
  const sizeRatio = (await getSavedByteCount(page)) / getByteLength(writeCatalogText(tools));
  // On a small catalog the turns themselves are most of the document.
  const target = size >= 10_000 ? { target: "2.2 times", met: sizeRatio < 2.2 } : {};
  reportResult({ what: `The saved document ${label}`, value: `${sizeRatio.toFixed(2)} times the catalog`, ...target });
}

async function benchmarkRejection({
  directory,
  createTools,
  reportResult,
  withPage,
}: CatalogBenchContext): Promise<void> {
  const inputs = {
    "20,001 tools": writeCatalogText(createTools(LIMITS.tools + 1)),
    "33 MB": " ".repeat(LIMITS.textBytes + 1024 * 1024),
    "a million levels of nesting": "[".repeat(1e6),
  };
  for (const [what, text] of Object.entries(inputs)) {
    writeFileSync(join(directory, "refused.json"), text);
    const milliseconds = await withPage(async (page) => {
      await openImport(page);
      return chooseFile(page, join(directory, "refused.json"), [{ selector: "dialog [role=alert]" }]);
    });
    reportResult({
      what: `Refusing ${what}`,
      value: formatDuration(milliseconds),
      target: "1 s",
      met: milliseconds < 1000,
    });
  }
}

export const benchmark: Benchmark = async (context) => {
  const directory = mkdtempSync(join(tmpdir(), "deferlab-bench-"));
  await withBrowser(async (withPage) => {
    const bench = { ...context, directory, withPage };
    for (const size of context.sizes) {
      const tools = context.createTools(size);
      const file = join(directory, "tools.json");
      writeFileSync(file, writeCatalogText(tools));
      await benchmarkImport(bench, tools, file);
      await withPage((page) => benchmarkInteractions(bench, page, tools, file));
    }
    await benchmarkRejection(bench);
  }).finally(() => rmSync(directory, { recursive: true }));
};
