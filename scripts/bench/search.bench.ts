import { setTimeout } from "node:timers/promises";
import type { Tool } from "@/lib/core/catalog/tool";
import { createRankedSearch } from "@/lib/core/search/ranked-search";
import type { ToolSearch } from "@/lib/core/search/tool-search";
import { formatBytes, formatCount, formatDuration } from "@/lib/core/util/numbers";
import { computePercentile, measureMedianTime, type Benchmark } from "./benchmark";
import { createMiniSearch, readSearchSet } from "./search-fixtures";

const TARGET_SIZE = 10_000;
const MAX_BYTES = 100e6;
const QUERY_COUNT = 200;

type SearchFactory = (tools: readonly Tool[]) => ToolSearch;

async function measureHeapBytes(): Promise<number> {
  globalThis.gc?.();
  // Array buffers are freed asynchronously after garbage collection.
  await setTimeout(50);
  globalThis.gc?.();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

async function measureSearch(
  createSearch: SearchFactory,
  tools: Tool[],
  queryLists: string[][],
): Promise<{ build: number; bytes: number; slow: number[] }> {
  const build = await measureMedianTime(3, () => createSearch(tools));
  // V8 may retain the last index built, so one is built first and the next one is measured.
  const retained = [createSearch(tools)];
  const before = await measureHeapBytes();
  const search = createSearch(tools);
  retained.push(search);
  const bytes = (await measureHeapBytes()) - before;
  const measureQueryTime = (query: string): number => {
    const start = performance.now();
    search(query, { limit: 5 });
    return performance.now() - start;
  };
  retained.length = 0;
  // Each list runs once to warm up the JIT compiler. Neither search caches results.
  for (const queries of queryLists) queries.slice(0, 50).forEach(measureQueryTime);
  return { build, bytes, slow: queryLists.map((queries) => computePercentile(queries.map(measureQueryTime), 0.95)) };
}

export const benchmark: Benchmark = async ({ dataDirectory, sizes, createTools, reportResult }) => {
  const sets = await Promise.all(
    ["mcp-servers", "bfcl-live", "seal-tools"].map((name) => readSearchSet(dataDirectory, name)),
  );
  const [short = [], sentences = [], paragraphs = []] = sets.map(({ queries }) =>
    queries.slice(-QUERY_COUNT).map(({ query }) => query),
  );
  const lists = { short: [...short, ...short, ...short], sentence: sentences, paragraph: paragraphs };
  // Copies of one catalog share a vocabulary, which makes an index unrealistically small; the pooled sets do not.
  const pooled = sets.flatMap((set, index) =>
    set.tools.map((tool) => ({ ...tool, name: `${tool.name}${"_".repeat(index)}` })),
  );
  const catalogs = [
    ...sizes.map((size) => ({ label: `${formatCount(size)} tools`, catalog: createTools(size) })),
    { label: `${formatCount(pooled.length)} unrelated tools`, catalog: pooled },
  ];

  for (const { label, catalog } of catalogs) {
    const ours = await measureSearch(createRankedSearch, catalog, Object.values(lists));
    const peer = await measureSearch(createMiniSearch, catalog, Object.values(lists));
    const reportRow = (
      what: string,
      formatValue: (value: number) => string,
      ourValue: number,
      peerValue: number,
      target: string,
      met: boolean,
    ): void =>
      reportResult({
        ...{ what: `${label}: ${what}`, value: formatValue(ourValue), peer: `MiniSearch ${formatValue(peerValue)}` },
        ...(catalog.length === TARGET_SIZE && { target, met }),
      });
    reportRow(
      "build the index",
      formatDuration,
      ours.build,
      peer.build,
      "within twice its time",
      ours.build <= 2 * peer.build,
    );
    reportRow("memory", formatBytes, ours.bytes, peer.bytes, "under 100 MB", ours.bytes < MAX_BYTES);
    for (const [index, length] of Object.keys(lists).entries()) {
      const [ourValue = 0, peerValue = 0] = [ours.slow[index], peer.slow[index]];
      reportRow(
        `${length} query, 95th percentile`,
        formatDuration,
        ourValue,
        peerValue,
        "10 times as fast",
        ourValue * 10 <= peerValue,
      );
    }
  }
};
