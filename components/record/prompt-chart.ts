import { CACHED, createTokenAxis, UNCACHED, type BarData } from "@/components/charts/chart-data";
import { SOURCE_LABELS } from "@/lib/core/prompt/segments";
import { isCacheLoss } from "@/lib/core/traffic/findings";
import type { ConversationReport } from "@/lib/core/traffic/traffic-report";
import { formatCount, formatPlural } from "@/lib/core/util/numbers";

const CACHE_BREAK = { label: "Lost at a cache break", color: "var(--color-index)" };

/** The conversations with the most prompt tokens come first. */
export const sortByPromptTokens = (conversations: readonly ConversationReport[]): ConversationReport[] =>
  conversations.toSorted((a, b) => b.summary.promptTokens - a.summary.promptTokens);

export function buildPromptChart({ number, requests, summary }: ConversationReport): BarData {
  const turns = requests.map(({ position, promptTokens, cachedTokens, compacted, problems }) => {
    const loss = problems.find(isCacheLoss);
    const lostTokens = Math.min(loss?.tokens ?? 0, promptTokens - cachedTokens);
    return {
      label: `Turn ${position + 1}`,
      parts: [cachedTokens, lostTokens, promptTokens - cachedTokens - lostTokens],
      promptTokens,
      text: `${formatCount(promptTokens)}${compacted ? ", compacted" : ""}`,
      event: loss?.title ?? (compacted ? "The history was compacted" : ""),
      loss,
    };
  });
  const breakCount = turns.filter(({ loss }) => loss).length;
  return {
    kind: "bars",
    title: `Prompt tokens by turn in conversation ${number}`,
    source: `${SOURCE_LABELS[summary.source]}, with ${formatPlural(breakCount, "cache break")}`,
    axis: createTokenAxis("Tokens"),
    series: [CACHED, CACHE_BREAK, UNCACHED],
    bars: turns,
    table: {
      columns: ["Turn", "Prompt", CACHED.label, CACHE_BREAK.label, UNCACHED.label, "Event"],
      rows: turns.map(({ label, promptTokens, parts, event }) => [
        label,
        ...[promptTokens, ...parts].map(formatCount),
        event,
      ]),
    },
  };
}
