export const SEGMENTS = ["upFront", "system", "index", "conversation", "loaded"] as const;
export type Segment = (typeof SEGMENTS)[number];
export type SegmentTokens = Record<Segment, number>;

export const SEGMENT_LABELS: Record<Segment, string> = {
  upFront: "Up front",
  system: "System",
  index: "Tool index",
  conversation: "Conversation",
  loaded: "Loaded on demand",
};

/** Where a number comes from: a live endpoint, the simulator, or Deferlab's own count. */
export type Source = "reported" | "simulated" | "estimated";

export const SOURCE_LABELS: Record<Source, string> = {
  reported: "Reported",
  simulated: "Simulated",
  estimated: "Estimated",
};

/** The source of a sum is the least reliable source among its terms. */
export function getLeastReliableSource(sources: readonly Source[]): Source {
  return (["estimated", "simulated", "reported"] as const).find((source) => sources.includes(source)) ?? "estimated";
}

export const SEGMENT_COLORS: Record<Segment, string> = {
  upFront: "var(--color-up-front)",
  system: "var(--color-system)",
  index: "var(--color-index)",
  conversation: "var(--color-conversation)",
  loaded: "var(--color-loaded)",
};
