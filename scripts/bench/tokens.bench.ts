import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright";
import { get_encoding } from "tiktoken";
import { readCatalogText } from "@/lib/core/catalog/catalog-text";
import { buildPrompt } from "@/lib/core/prompt/build-prompt";
import { createTextCounter, loadVocabulary } from "@/lib/core/prompt/count-text";
import { createCounter, loadCounter } from "@/lib/core/prompt/counter";
import { TEMPLATES } from "@/lib/core/prompt/templates";
import { DEFAULT_MODEL } from "@/lib/core/providers/baseten";
import type { Family } from "@/lib/core/providers/provider";
import { DEFAULT_PROVIDER } from "@/lib/core/providers/providers";
import { createTarget } from "@/lib/core/providers/target";
import { readRequest } from "@/lib/core/surfaces/read-request";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import { formatCount, formatDuration } from "@/lib/core/util/numbers";
import { computePercentile, measureMedianTime, measureTime, type BenchContext, type Benchmark } from "./benchmark";
import { importTools, withBrowser } from "./with-browser";

const TOGGLE_COUNT = 15;
const FAMILIES = ["glm", "kimi", "deepseek"] as const;

async function benchmarkAccuracy({ dataDirectory, reportResult }: BenchContext): Promise<void> {
  const readDataFile = (file: string): string => readFileSync(join(dataDirectory, file), "utf8");
  const references = JSON.parse(readDataFile("prompt-tokens.json")) as Record<string, Record<Family, number>>;
  for (const family of FAMILIES) {
    const counter = await loadCounter(family);
    const errors = Object.entries(references).map(([file, reference]) => {
      const tools = readCatalogText(readDataFile(file)).map((tool) => SURFACES.chat.declareTool(tool, false));
      const view = readRequest("chat", {
        tools,
        messages: [{ role: "user", content: "What's the weather in Tokyo?" }],
      });
      return Math.abs(
        buildPrompt(view, counter, createTarget(DEFAULT_MODEL, "chat", { provider: DEFAULT_PROVIDER })).total /
          reference[family] -
          1,
      );
    });
    const maxError = Math.max(...errors);
    reportResult({
      what: `Worst error on ${errors.length} reference prompts, ${family}`,
      value: `${(maxError * 100).toFixed(1)}%`,
      target: "2.5%",
      met: maxError <= 0.025,
    });
  }
}

/**
 * Each round uses a new counter with an empty cache. Deferlab's time includes serializing the tools; tiktoken's does
 * not.
 */
async function benchmarkCounting({ dataDirectory, createTools, reportResult }: BenchContext): Promise<void> {
  const encoding = get_encoding("cl100k_base");
  const catalogs = {
    "as large as GitHub's": createTools(4000),
    "of seal-tools": readCatalogText(readFileSync(join(dataDirectory, "search/seal-tools/tools.json"), "utf8")),
  };
  for (const [name, catalog] of Object.entries(catalogs)) {
    const texts = catalog.map(TEMPLATES.glm.writeTool);
    const vocabulary = await loadVocabulary("cl100k_base");
    const ours = await measureMedianTime(5, () =>
      catalog.map(createCounter("glm", createTextCounter(TEMPLATES.glm, vocabulary)).tool),
    );
    const theirs = await measureMedianTime(3, () => texts.map((text) => encoding.encode_ordinary(text).length));
    reportResult({
      what: `Count ${formatCount(catalog.length)} tools ${name}`,
      value: formatDuration(ours),
      peer: `tiktoken: ${formatDuration(theirs)}`,
      target: "twice as fast",
      met: ours * 2 <= theirs,
    });
  }
  encoding.free();
}

/** Runs in the page. Measures the time from clicking `toggle` until the chart's first bar changes. */
function measureToggleTime(toggle: Element): Promise<number> {
  const bar = "figure [data-mark]";
  const [before, start] = [document.querySelector(bar)?.ariaLabel, performance.now()];
  return new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (document.querySelector(bar)?.ariaLabel === before) return;
      observer.disconnect();
      resolve(performance.now() - start);
    });
    observer.observe(document.body, { subtree: true, attributes: true, childList: true });
    (toggle as HTMLElement).click();
  });
}

async function benchmarkPage({ createTools, reportResult }: BenchContext, page: Page, size: number): Promise<void> {
  const catalog = createTools(size);
  await importTools(page, catalog);
  const toggles = catalog.slice(0, TOGGLE_COUNT).map(({ name }) => page.locator(`[aria-label="${name}: deferred"]`));
  const times: number[] = [];
  for (const toggle of toggles) {
    times.push(await toggle.evaluate(measureToggleTime));
    await page.waitForTimeout(700);
  }
  const median = computePercentile(times, 0.5);
  reportResult({
    what: `Toggle one of ${formatCount(size)} tools, to the chart`,
    value: formatDuration(median),
    target: "100 ms",
    met: median <= 100,
  });

  await page.getByRole("link", { name: "Decide", exact: true }).first().click();
  await page.getByRole("radio", { name: "The three surfaces" }).check();
  await page.getByRole("textbox", { name: "Prompt" }).fill("Merge pull request 42 in octo/app");
  const compared = await measureTime(async () => {
    await page.getByRole("button", { name: "Run comparison" }).click();
    await page.getByText("Every column called").waitFor({ timeout: 300_000 });
  });
  reportResult({ what: `Compare the three surfaces on ${formatCount(size)} tools`, value: formatDuration(compared) });
}

export const benchmark: Benchmark = async (context) => {
  await benchmarkAccuracy(context);
  await benchmarkCounting(context);
  await withBrowser(async (withPage) => {
    for (const size of context.sizes) await withPage((page) => benchmarkPage(context, page, size));
  });
};
