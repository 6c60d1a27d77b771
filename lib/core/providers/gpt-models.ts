import { findRowBySlug, type VendorModel } from "./provider";

export interface GptModel extends VendorModel {
  /** Whether it reasons, in which case Chat Completions adds instructions about calling tools. */
  reasons: boolean;
  /** The cost of a cache write, as a multiple of the input price. */
  cacheWriteFactor: number;
  /** An image is charged by the 32-pixel patch, or else by the 512-pixel tile. */
  image: { maxPatches: number; maxHighDetailPatches?: number } | { baseTokens: number };
}

const SOURCE = { name: "OpenAI's documentation and the types of openai 7.83", date: "2027-01-08" };

type RowFacts = Omit<GptModel, "name" | "slug" | "source">;

const PATCHES = { image: { maxPatches: 1536 } };
const GPT_4: RowFacts = {
  family: "gpt",
  defers: false,
  reasons: false,
  rejects: [],
  minCacheTokens: 1024,
  cacheWriteFactor: 1,
  image: { baseTokens: 85 },
};
const O_SERIES: RowFacts = { ...GPT_4, reasons: true, rejects: ["max-tokens"] };
const GPT_5: RowFacts = { ...O_SERIES, image: { baseTokens: 70 } };
const GPT_5_4: RowFacts = { ...GPT_5, defers: true, image: { maxPatches: 2500 } };
const GPT_5_5: RowFacts = {
  ...GPT_5_4,
  rejects: ["max-tokens", "tools-with-effort"],
  image: { maxPatches: 10_000, maxHighDetailPatches: 2500 },
};
const CURRENT: RowFacts = { ...GPT_5_5, cacheWriteFactor: 1.25 };

/** A row also covers its dated snapshots and its variants, such as `-pro` and `-codex`. */
const ROWS: [name: string, facts: RowFacts][] = [
  ["GPT-6.2 Sol", { ...CURRENT, offered: true }],
  ["GPT-6.3 Astra", { ...CURRENT, offered: true }],
  ["GPT-6.1 Terra", { ...CURRENT, offered: true }],
  ["GPT-6 Luna", { ...CURRENT, offered: true }],
  ["GPT-6.2 Astra", CURRENT],
  ["GPT-6.2 Cyber", CURRENT],
  ["GPT-6.1 Sol", CURRENT],
  ["GPT-6 Astra", CURRENT],
  ["GPT-6 Sol", CURRENT],
  ["GPT-6 Cyber", CURRENT],
  ["GPT-6 Rosalind", CURRENT],
  ["GPT-5.6 Terra", { ...CURRENT, offered: true }],
  ["GPT-5.6 Sol", { ...CURRENT, offered: true }],
  ["GPT-5.6 Luna", { ...CURRENT, offered: true }],
  ["GPT-5.6", CURRENT],
  ["GPT-5.5", GPT_5_5],
  ["GPT-5.4", { ...GPT_5_4, offered: true }],
  ["GPT-5.4 mini", { ...GPT_5_4, offered: true }],
  ["GPT-5.3", { ...GPT_5, ...PATCHES }],
  ["GPT-5.3 Chat", { ...GPT_5, ...PATCHES, rejects: [] }],
  ["GPT-5.2", { ...GPT_5, ...PATCHES }],
  ["GPT-5.2 Chat", { ...GPT_5, ...PATCHES, rejects: [] }],
  ["GPT-5.1", GPT_5],
  ["GPT-5.1 mini", { ...GPT_5, ...PATCHES }],
  ["GPT-5.1 Chat", { ...GPT_5, rejects: [] }],
  ["GPT-5", GPT_5],
  ["GPT-5 mini", { ...GPT_5, ...PATCHES }],
  ["GPT-5 nano", { ...GPT_5, ...PATCHES }],
  ["GPT-5 Chat", { ...GPT_5, rejects: [] }],
  ["o4-mini", { ...O_SERIES, ...PATCHES }],
  ["o3", O_SERIES],
  ["o1", O_SERIES],
  ["Codex mini", { ...O_SERIES, ...PATCHES }],
  ["GPT-4.1", GPT_4],
  ["GPT-4.1 mini", { ...GPT_4, ...PATCHES }],
  ["GPT-4.1 nano", { ...GPT_4, ...PATCHES }],
  ["GPT-4o", GPT_4],
  ["GPT-4o mini", { ...GPT_4, image: { baseTokens: 2833 } }],
  ["GPT-4", GPT_4],
  ["GPT-3.5", GPT_4],
  // Azure's spelling.
  ["GPT-35", GPT_4],
];

export const GPT_MODELS: readonly GptModel[] = ROWS.map(([name, facts]) => ({
  name,
  slug: name.toLowerCase().replaceAll(" ", "-"),
  source: SOURCE,
  ...facts,
  rejects: ["chat-reference", ...facts.rejects],
}));

/** A model newer than the table is counted like the current models. Nothing is assumed to be rejected. */
const UNLISTED: GptModel = { name: "GPT", slug: "gpt", source: SOURCE, ...CURRENT, rejects: [] };

/** Accepts a prefix such as `openai/` or `ft:`. The open-weight gpt-oss, which others serve, has no row. */
export function findGptModel(slug: string): GptModel | undefined {
  const ownSlug = /(?<=^|[/.:]|chat)gpt-\d.*|(?<=^|\/)(o\d|codex)(-.*|$)/.exec(slug.toLowerCase())?.[0];
  return ownSlug === undefined ? undefined : (findRowBySlug(GPT_MODELS, ownSlug) ?? UNLISTED);
}
