import * as z from "zod";
import { CALL_SOURCES } from "@/lib/core/cost/cost-settings";
import { METHOD_IDS } from "@/lib/core/methods/methods";
import { PROBED_SUPPORTS } from "@/lib/core/providers/support";
import { EFFORTS } from "@/lib/core/run/setup";
import { STRATEGY_IDS } from "@/lib/core/search/settings";
import { HEADER_VALUE_PATTERN } from "@/lib/core/surfaces/messages/messages-headers";
import { SERVICE_TIERS } from "@/lib/core/surfaces/reply";
import { SURFACE_IDS } from "@/lib/core/surfaces/surface-ids";
import { INDEX_LEVELS } from "@/lib/core/surfaces/tool-index";
import { FORMAT_VERSION, withKnownTabs, type PlaygroundDocument } from "./playground";

// The content security policy forbids the `eval` that zod would compile with.
z.config({ jitless: true });

const MAX_TIMESTAMP = 8.64e15;

const names = z.array(z.string());
const count = z.int().nonnegative();
const nullableIndex = count.nullable();
const timestamp = z.number().min(0).max(MAX_TIMESTAMP);

const setup = z.object({
  catalog: z.string(),
  upFront: names,
  removedTools: names.optional(),
  skippedTools: z.array(z.object({ tool: z.string().optional(), message: z.string() })).optional(),
  surface: z.enum(SURFACE_IDS),
  model: z.string(),
  method: z.enum(METHOD_IDS),
  prompt: z.string(),
  system: z.string(),
  searchTool: z.object({ name: z.string(), description: z.string(), parameters: z.string() }),
  index: z.enum([...INDEX_LEVELS, "auto"]),
  outputCap: z.number(),
  effort: z.enum(EFFORTS),
  stream: z.enum(["auto", "on", "off"]),
});

const search = z.object({ strategy: z.enum(STRATEGY_IDS), limit: z.number() });
const prices = z.object({
  input: z.number(),
  cached: z.number(),
  write: z.number().optional(),
  writeForHour: z.number().optional(),
  output: z.number(),
});

const ranking = z.object({
  matches: z.array(z.object({ name: z.string(), score: z.number(), why: names })),
  loadCount: count.optional(),
  searchedTools: z.number(),
  milliseconds: z.number(),
  error: z.string().optional(),
});

const resultSource = z.discriminatedUnion("from", [
  z.object({ from: z.literal("search"), ranking }),
  z.object({ from: z.enum(["sample", "earlier", "tool"]), hash: z.string() }),
]);

const tieredPrices = prices.extend({ long: prices.extend({ above: z.number() }).optional() });

const target = z.object({
  provider: z.string(),
  probed: z.enum(PROBED_SUPPORTS).optional(),
  localModel: z.literal(true).optional(),
  prices: tieredPrices
    .extend({
      fastFactor: z.number().optional(),
      serviceTiers: z.partialRecord(z.enum(SERVICE_TIERS), tieredPrices).optional(),
      toolFees: z.record(z.string(), z.number()).optional(),
    })
    .optional(),
  pricesFrom: z.string().optional(),
  contextTokens: z.number().optional(),
});

const draft = z.object({
  id: z.string(),
  parentId: z.string().nullable(),
  request: z.array(z.union([z.string(), z.tuple([count, count])], "Expected a text's name or [start, count]")),
  results: z.array(resultSource).optional(),
  pasted: z.literal(true).optional(),
  at: timestamp,
});

const turn = draft.extend({
  response: z.object({
    status: z.int(),
    text: z.string(),
    streamed: z.boolean().optional(),
    headers: z.record(z.string(), z.string()),
    milliseconds: z.number(),
    from: z.enum(["endpoint", "deferlab", "host", "network"]),
    interrupted: z.enum(["stopped", "left"]).optional(),
  }),
  endpoint: z.string(),
  target,
  recorded: z.enum(["elsewhere", "history", "traffic"]).optional(),
  affinity: z.string().optional(),
  chosen: z.literal(true).optional(),
  rankings: z.array(ranking).optional(),
});

const run = z.object({
  id: z.string(),
  setup,
  turns: z.array(turn),
  drafts: z.array(draft),
  leaf: z.string().nullable(),
  followUp: z.string(),
  provider: z.string().optional(),
  headers: z
    .partialRecord(z.enum(["anthropic-version", "anthropic-beta"]), z.string().regex(HEADER_VALUE_PATTERN))
    .optional(),
  baseline: z
    .object({ endpoint: z.string(), at: timestamp, sent: z.string(), prompt: z.number(), estimate: z.number() })
    .optional(),
  search: search.optional(),
});

const queries = z.array(z.object({ query: z.string(), gold: names.optional(), returned: names.optional() }));

const assumptions = z.object({
  requests: z.number(),
  searches: z.number(),
  toolsLoaded: z.number(),
  turnTokens: z.number(),
  cacheHitRate: z.number(),
  searchOutput: z.number(),
  searchMilliseconds: z.number(),
});

const costing = z.object({
  prices: z.array(z.object({ model: z.string(), at: timestamp, ...prices.shape })).optional(),
  cache: z.enum(["cold", "warm"]).optional(),
  monthlyConversations: count.optional(),
  models: z.array(z.string()).optional(),
  tokensPerMinute: z.number().optional(),
  requestsPerMinute: z.number().optional(),
  assumptions: assumptions.partial().optional(),
  callSources: z.array(z.enum(CALL_SOURCES)).optional(),
  callCounts: z.array(z.object({ tool: z.string(), count: z.number() })).optional(),
});

const trial = z.object({ id: z.string(), prompt: count, turns: z.array(turn) });

const comparison = z.object({
  id: z.string(),
  at: timestamp,
  endpoint: z.string(),
  kind: z.enum(["prompt", "list"]),
  prompts: queries,
  repeats: z.number(),
  search,
  columns: z.array(z.object({ label: z.string(), setup, trials: z.array(trial) })),
});

const playground = z.object({
  version: z.literal(FORMAT_VERSION),
  title: z.string(),
  example: z.string().optional(),
  runs: z.array(run).min(1),
  runId: z.string(),
  search,
  results: z.array(z.object({ tool: z.string(), argumentsHash: z.string().optional(), text: z.string() })),
  queries,
  costing: costing.optional(),
  comparisons: z.array(comparison).optional(),
  view: z
    .object({
      selected: nullableIndex,
      catalogTab: z.string(),
      inspectorTab: z.string(),
      tokensTab: z.string(),
      present: nullableIndex,
    })
    .transform(withKnownTabs),
  texts: z.record(z.string(), z.string()),
});

type EveryField<Value> = Value extends object ? { [Key in keyof Value]-?: EveryField<Value[Key]> } : Value;

/**
 * Fails to compile if `PlaygroundDocument` has a field or value that the schema lacks, which parsing would drop or
 * reject.
 */
type AssertCovers<Schema extends EveryField<PlaygroundDocument>, Expected extends Schema> = Expected;
type SchemaCoverage = AssertCovers<EveryField<z.infer<typeof playground>>, EveryField<PlaygroundDocument>>;

/** Parsing also drops unknown fields and fixes the order of keys, which links rely on to stay short. */
export const playgroundSchema: z.ZodType<SchemaCoverage extends never ? never : PlaygroundDocument> = playground;
