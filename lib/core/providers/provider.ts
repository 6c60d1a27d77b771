import type { ServiceTier } from "@/lib/core/surfaces/reply";
import type { Quirks } from "@/lib/core/surfaces/surface";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import type { Behavior, Support } from "./support";

/** Models of one family share a vocabulary and a prompt template. */
export type Family = "glm" | "kimi" | "deepseek" | "claude" | "claude-4.7" | "gpt";

/** US dollars per million tokens. */
export interface Prices {
  input: number;
  cached: number;
  /** A cache write, by default and with a one-hour TTL. If absent, `CachePolicy` gives the multiple of `input`. */
  write?: number;
  writeForHour?: number;
  output: number;
}

export interface TieredPrices extends Prices {
  /** What a whole request costs once its prompt is longer than `above` tokens. */
  long?: Prices & { above: number };
  /** The multiple of every price in fast mode. */
  fastFactor?: number;
  serviceTiers?: Partial<Record<ServiceTier, Pick<TieredPrices, keyof Prices | "long">>>;
  /** US dollars per thousand calls of each of the provider's own tools, such as `web_search`. */
  toolFees?: Record<string, number>;
}

/** How a provider caches one model's prompts. */
export interface CachePolicy {
  /** Whether it caches only what a request marks with `cache_control`. */
  marked: boolean;
  /** It caches no prompt shorter than `minTokens` tokens, and only multiples of `block` tokens. */
  minTokens: number;
  block: number;
  /** The cost of a cache write, as a multiple of the input price: by default, and with a one-hour TTL. */
  write: number;
  writeForHour?: number;
  /** Stating this reasoning effort is the same as stating none. */
  defaultEffort?: string;
}

export interface ImageMetadata {
  width: number;
  height: number;
  detail?: string;
}

export interface NamedModel {
  name: string;
  slug: string;
}

/** A model of Baseten's guide. */
export interface Model extends NamedModel {
  family: Family;
  prices: Prices;
  /** Who reported the prices, and when. */
  pricesFrom: string;
  contextTokens: number;
  behavior: Record<SurfaceId, Behavior>;
}

/** A request feature that some models reject with a 400. */
export type Restriction =
  | "forced-choice"
  /** A forced call while `thinking` is enabled with a budget. */
  | "forced-choice-with-thinking"
  | "later-system"
  /** A `temperature`, `top_p` or `top_k` other than the default. */
  | "sampling"
  | "thinking-budget"
  /** A change to the tools, the system prompt or the history before a replayed thinking block. */
  | "edited-prefix"
  /** `max_tokens` on Chat Completions. */
  | "max-tokens"
  /** A `tool_reference` on Chat Completions. */
  | "chat-reference"
  /** Function tools together with `reasoning_effort` on Chat Completions. */
  | "tools-with-effort";

/** One row of a vendor's model table. */
export interface VendorModel extends NamedModel {
  /** Where the row's facts come from, and the ISO date of that source. */
  source: { name: string; date: string };
  family: Family;
  /** Whether it has native deferred loading on its vendor's preferred surface. */
  defers: boolean;
  rejects: readonly Restriction[];
  /** Whether the model picker offers it. */
  offered?: boolean;
  minCacheTokens: number;
  /** The price of a request with `speed: "fast"`, as a multiple of the standard price. */
  fastPriceFactor?: number;
  /** The effort of a request that states none. */
  defaultEffort?: string;
  /** Set only if the price list lacks the model. */
  prices?: Prices;
}

/** What a provider's documentation says. A probe or reported usage overrides it: see `createTarget`. */
export interface Provider {
  /** As it reads in a sentence. */
  name: string;
  /** The models that the picker offers. Selecting the provider selects the first. */
  models: readonly NamedModel[];
  /** The provider whose rules apply here too, except where a rule names this one. */
  follows?: "anthropic" | "openai";
  /** Whether it passes requests on to an unknown provider, which may support what its own table lacks. */
  forwards?: boolean;
  /** Whether a request names a deployment, so that only the reply names the model. */
  namesDeployments?: boolean;
  /** Its id in the price list, if it sets its own prices for other vendors' models. */
  priceListId?: string;
  /** The patterns that identify this provider in another client's request. `urls` matches the host name and path. */
  urls?: RegExp;
  slugs?: RegExp;
  /** The table row for a slug that names one of the provider's own models, whoever serves it. */
  findModel?(model: string): VendorModel | undefined;
  getCachePolicy(model: string): CachePolicy;
  /** The tokens that having tools adds to a prompt, where that differs within a family. */
  getPreambleTokens?(model: string, surface: SurfaceId, forcesCall: boolean): number;
  /** The documented estimate. Undefined where there is none for this model. */
  estimateImageTokens?(model: string, image: ImageMetadata): number | undefined;
  /** The size of each tool that it defines, by its undated type, where that is documented or was measured. */
  builtInTokens?: ReadonlyMap<string, number>;
  quirks?: Quirks;
  /** The surfaces that serve its own models, best first; undefined means all. */
  surfaces?: readonly [SurfaceId, ...SurfaceId[]];
  /** The surface whose prompts it counts without charge. */
  countsOn?: SurfaceId;
  /** The surface on which it runs a search of the deferred tools itself. */
  searchesOn?: SurfaceId;
  /** Whether it reads the key from `x-api-key` on Messages, instead of from `Authorization`. */
  apiKeyHeader?: boolean;
  /** Whether it may require an `anthropic-beta` header for a beta feature. */
  readsBetas?: boolean;
  getSupport(model: string, surface: SurfaceId): Support;
  /** The surfaces on which `defer_loading` keeps a schema out of the prompt. */
  flagOn: readonly SurfaceId[];
  /** Whether its replies have the optional fields of its SDK's types, which the simulator then writes too. */
  writesOptionalFields?: boolean;
  /** Whether it accepts an output cap of zero, which only warms the cache. */
  acceptsZeroCap?: boolean;
  /** Whether a request may refer to previous responses that it has stored. */
  storesResponses?: boolean;
  /** Whether it also reads the flag inside `function`. */
  readsNestedFlag?: boolean;
}

/** The id of the endpoint that simulates whichever provider a slug names. */
export const SIMULATOR_ID = "simulator";
/** The id of the endpoint that simulates Baseten's server in front of a real, local model. */
export const LOCAL_MODEL_ID = "local-model";

/** Whether the endpoint's deferral, cache and usage are simulated, whichever model writes its replies. */
export const isSimulatedServer = (endpointId: string | undefined): boolean =>
  endpointId === SIMULATOR_ID || endpointId === LOCAL_MODEL_ID;

/**
 * The row with the longest slug that `slug` starts with. A date or a variant name may follow it, but a further version
 * number may not: `claude-opus-5-7` is not `claude-opus-5`.
 */
export function findRowBySlug<Row extends NamedModel>(rows: readonly Row[], slug: string): Row | undefined {
  let longest: Row | undefined;
  for (const row of rows) {
    if (!slug.startsWith(row.slug) || row.slug.length < (longest?.slug.length ?? 0)) continue;
    if (!/^(\w|[-.]\d{1,2}(?!\w))/.test(slug.slice(row.slug.length))) longest = row;
  }
  return longest;
}
