import type { Tool } from "@/lib/core/catalog/tool";
import { asObject, asString } from "@/lib/core/json/value";
import { computeInverseDocumentFrequency, findSortedIndex } from "./term-index";
import { findTopIndexes, type ToolSearch } from "./tool-search";

const K1 = 1.2;
const B = 0.75;

function tokenize(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** The name, the description, each argument's name and description, and any hints. */
export function getSearchableText({ name, description, parameters, hints = [] }: Tool): string {
  const properties = Object.entries(asObject(parameters.properties) ?? {});
  const argumentWords = properties.flatMap(([key, schema]) => [key, asString(asObject(schema)?.description) ?? ""]);
  return [name, description, ...argumentWords, ...hints].join(" ");
}

/** Textbook BM25, as the baseline: one field, no stemming, no stop words and no score threshold. */
export function createBm25Search(tools: readonly Tool[]): ToolSearch {
  const postings = new Map<string, { positions: number[]; counts: number[] }>();
  const lengths = tools.map((tool, toolIndex) => {
    const words = tokenize(getSearchableText(tool));
    for (const word of words) {
      let posting = postings.get(word);
      if (!posting) postings.set(word, (posting = { positions: [], counts: [] }));
      if (posting.positions.at(-1) === toolIndex) (posting.counts[posting.counts.length - 1] as number)++;
      else posting.counts[posting.positions.push(toolIndex) - 1] = 1;
    }
    return words.length;
  });
  const averageLength = lengths.reduce((sum, length) => sum + length, 0) / tools.length;
  const getToolName = (toolIndex: number): string => tools[toolIndex]?.name ?? "";

  return (query, { limit, runnersUp = 0, among }) => {
    const queryWordCounts = new Map<string, number>();
    for (const word of tokenize(query))
      if (postings.has(word)) queryWordCounts.set(word, (queryWordCounts.get(word) ?? 0) + 1);
    const scores = new Float32Array(tools.length);
    for (const [word, queryCount] of queryWordCounts) {
      const { positions = [], counts = [] } = postings.get(word) ?? {};
      const weight = queryCount * computeInverseDocumentFrequency(positions.length, tools.length) * (K1 + 1);
      for (const [postingIndex, toolIndex] of positions.entries()) {
        const count = counts[postingIndex] as number;
        const lengthNorm = 1 - B + (B * (lengths[toolIndex] as number)) / averageLength;
        (scores[toolIndex] as number) += (weight * count) / (count + K1 * lengthNorm);
      }
    }
    const top = findTopIndexes(scores, limit + runnersUp, (toolIndex) => among?.(getToolName(toolIndex)) ?? true);
    const matches = top.map((toolIndex, rank) => ({
      name: getToolName(toolIndex),
      score: scores[toolIndex] as number,
      why: [...queryWordCounts.keys()].filter(
        (word) => findSortedIndex(postings.get(word)?.positions ?? [], toolIndex) >= 0,
      ),
      loads: rank < limit,
    }));
    return { matches };
  };
}
