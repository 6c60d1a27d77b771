const BEHAVIORS = ["works", "ignores", "never-restores", "not-callable", "never-searches"] as const;
export type Behavior = (typeof BEHAVIORS)[number];
/** What a conclusive probe can find. */
export const PROBED_SUPPORTS = [...BEHAVIORS, "rejected", "not-served"] as const;
export type ProbedSupport = (typeof PROBED_SUPPORTS)[number];
export type Support = ProbedSupport | "unverified";

export const SUPPORT: Record<Support, { label: string; effect: string }> = {
  works: {
    label: "Works",
    effect: "Deferred schemas stay out of the prompt, and a schema that the search returns becomes callable.",
  },
  ignores: {
    label: "Ignores the flag",
    effect: "Every schema is in the prompt despite defer_loading. The request succeeds and nothing is saved.",
  },
  "never-restores": {
    label: "Never restores",
    effect: "The flag removes a schema, but a reference does not bring it back, so the model never sees the tool.",
  },
  "not-callable": {
    label: "Not callable",
    effect: "The model searches, but the definitions that you return do not become tools that it can call.",
  },
  "never-searches": {
    label: "Never searches",
    effect: "The model does not call tool_search, so no deferred tool is ever loaded.",
  },
  rejected: {
    label: "Rejected",
    effect: "The endpoint refuses a request that defers a tool or loads one.",
  },
  "not-served": {
    label: "Not served",
    effect: "The endpoint does not serve this model on this surface, so every request fails.",
  },
  unverified: {
    label: "Unverified",
    effect: "No support table covers this model here. Probe it before you rely on deferred loading.",
  },
};
