import type { Page } from "playwright";
import { formatDuration, formatPlural } from "@/lib/core/util/numbers";
import { measureTime, type BenchContext, type Benchmark } from "./benchmark";
import { measureLongestTask } from "./page-timing";
import { readSearchSet } from "./search-fixtures";
import { importTools, withBrowser } from "./with-browser";

const QUERY_COUNT = 1000;

/** Measures the time from choosing a query file until the Search lab has scored it with Deferlab's search and BM25. */
async function benchmarkScoring(
  { dataDirectory, createTools, reportResult }: BenchContext,
  page: Page,
  size: number,
): Promise<void> {
  const catalog = createTools(size);
  const { queries } = await readSearchSet(dataDirectory, "seal-tools");
  const lines = queries
    .slice(0, QUERY_COUNT)
    .map(({ query }, index) => JSON.stringify({ query, expected: [catalog[index % size]?.name] }));
  const file = { name: "queries.jsonl", mimeType: "text/plain", buffer: Buffer.from(lines.join("\n")) };
  await importTools(page, catalog);
  await page.locator("nav a:text-is('Decide')").click();
  await page.locator("nav a:text-is('Search lab')").click();
  let milliseconds = 0;
  const task = await measureLongestTask(page, async () => {
    milliseconds = await measureTime(async () => {
      await page.locator("input[aria-label='Query file']").setInputFiles(file);
      await page.locator("tr:has-text('BM25') td:has-text('%')").first().waitFor();
    });
  });
  reportResult({
    what: `Score ${formatPlural(lines.length, "query", "queries")} with two strategies, ${formatPlural(size, "tool")}`,
    value: `${formatDuration(milliseconds)} (longest task: ${formatDuration(task.milliseconds)})`,
  });
}

export const benchmark: Benchmark = (context) =>
  withBrowser(async (withPage) => {
    for (const size of context.sizes) await withPage((page) => benchmarkScoring(context, page, size));
  });
