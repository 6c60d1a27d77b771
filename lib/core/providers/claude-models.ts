import { findRowBySlug, type Restriction, type VendorModel } from "./provider";

export interface ClaudeModel extends VendorModel {
  /** The token count of the tool-use system prompt: with an automatic tool choice, and with a forced call. */
  preambleTokens: readonly [automatic: number, forced: number];
}

const SOURCE = { name: "anthropics/skills (claude-api)", date: "2026-12-22" };

const ADAPTIVE: Restriction[] = ["sampling", "thinking-budget"];
const UNFORCED: Restriction[] = [...ADAPTIVE, "forced-choice"];
const APPEND_ONLY: Restriction[] = [...UNFORCED, "edited-prefix"];

const CURRENT = { family: "claude-4.7", defers: true, minCacheTokens: 512, preambleTokens: [290, 410] } as const;
const CLAUDE_4 = { family: "claude", defers: true, rejects: ["later-system"], preambleTokens: [496, 588] } as const;
const LEGACY = { ...CLAUDE_4, defers: false, minCacheTokens: 1024, preambleTokens: [313, 315] } as const;

type RowFacts = Omit<ClaudeModel, "name" | "slug" | "source">;

// prettier-ignore
const ROWS: [name: string, facts: RowFacts][] = [
  ["Sonnet 5.6", { ...CURRENT, rejects: APPEND_ONLY, defaultEffort: "medium", offered: true }],
  ["Opus 5.6", { ...CURRENT, rejects: APPEND_ONLY, defaultEffort: "medium", offered: true }],
  ["Fable 5.2", { ...CURRENT, rejects: APPEND_ONLY, fastPriceFactor: 2, offered: true }],
  ["Mythos 5.2", { ...CURRENT, rejects: APPEND_ONLY, fastPriceFactor: 2 }],
  ["Haiku 5.5", { ...CURRENT, rejects: ADAPTIVE, defaultEffort: "medium", offered: true }],
  ["Sonnet 5.5", { ...CURRENT, rejects: UNFORCED }],
  ["Opus 5.5", { ...CURRENT, rejects: UNFORCED, defaultEffort: "medium", fastPriceFactor: 2 }],
  ["Fable 5.1", { ...CURRENT, rejects: UNFORCED }],
  ["Mythos 5.1", { ...CURRENT, rejects: UNFORCED, prices: { input: 10, cached: 0.25, output: 50 } }],
  ["Sonnet 5", { ...CURRENT, rejects: [...ADAPTIVE, "later-system"], minCacheTokens: 1024, preambleTokens: [354, 474], offered: true }],
  ["Opus 5", { ...CURRENT, rejects: ADAPTIVE, fastPriceFactor: 2, offered: true }],
  ["Fable 5", { ...CURRENT, rejects: ADAPTIVE, offered: true }],
  ["Mythos 5", { ...CURRENT, rejects: ADAPTIVE, prices: { input: 10, cached: 1, output: 50 } }],
  ["Opus 4.8", { ...CURRENT, rejects: ADAPTIVE, minCacheTokens: 1024 }],
  ["Opus 4.7", { ...CURRENT, rejects: [...ADAPTIVE, "later-system"], minCacheTokens: 2048, preambleTokens: [675, 804] }],
  ["Sonnet 4.6", { ...CLAUDE_4, minCacheTokens: 1024, offered: true }],
  ["Opus 4.6", { ...CLAUDE_4, minCacheTokens: 4096 }],
  ["Sonnet 4.5", { ...CLAUDE_4, minCacheTokens: 1024 }],
  ["Opus 4.5", { ...CLAUDE_4, minCacheTokens: 4096 }],
  ["Haiku 4.5", { ...CLAUDE_4, minCacheTokens: 4096, offered: true }],
  ["Opus 4.1", LEGACY],
  ["Opus 4", LEGACY],
  ["Sonnet 4", LEGACY],
  ["3.7 Sonnet", LEGACY],
  ["3.5 Sonnet", LEGACY],
  ["3.5 Haiku", { ...LEGACY, minCacheTokens: 2048 }],
  ["3 Opus", LEGACY],
  ["3 Sonnet", LEGACY],
  ["3 Haiku", { ...LEGACY, minCacheTokens: 2048 }],
];

export const CLAUDE_MODELS: readonly ClaudeModel[] = ROWS.map(([name, facts]) => ({
  name: `Claude ${name}`,
  slug: `claude-${name.toLowerCase().replace(/[ .]/g, "-")}`,
  source: SOURCE,
  defaultEffort: "high",
  ...facts,
  rejects: ["forced-choice-with-thinking", ...facts.rejects],
}));

/** An alias or a model newer than the table is counted like the current models. Nothing is assumed to be rejected. */
const UNLISTED: ClaudeModel = { name: "Claude", slug: "claude", source: SOURCE, ...CURRENT, rejects: [] };

/** Accepts the spellings of the clouds and gateways, such as `us.anthropic.claude-…` and `anthropic/claude-opus-4.5`. */
export function findClaudeModel(slug: string): ClaudeModel | undefined {
  const ownSlug = /claude.*/.exec(slug.toLowerCase())?.[0].replaceAll(".", "-").replace(/-0$/, "");
  return ownSlug === undefined ? undefined : (findRowBySlug(CLAUDE_MODELS, ownSlug) ?? UNLISTED);
}
