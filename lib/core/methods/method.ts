import type { ToolDefinition } from "@/lib/core/catalog/tool";
import type { JsonObject } from "@/lib/core/json/value";
import type { Target } from "@/lib/core/providers/target";
import type { DeclaredTool, RequestView, ResultItem, ToolCall } from "@/lib/core/surfaces/request-view";
import type { CallResult, Surface } from "@/lib/core/surfaces/surface";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import type { IndexLevel } from "@/lib/core/surfaces/tool-index";

/** Why a method cannot be relied on with a target. */
export interface UnsupportedReason {
  label: string;
  effect: string;
  /** There is no evidence of either success or failure. */
  unverified?: boolean;
  /** It follows from the target's `support`, whose source is therefore its evidence. */
  fromSupport?: boolean;
}

/** A tool through which the model calls the others. */
export interface Dispatch {
  tool: DeclaredTool;
  /** The names of the parameters that hold the target tool's name and arguments. */
  keys: { name: string; arguments: string };
}

export type InlineToolSchemas = [result: ResultItem, tools: readonly DeclaredTool[]];

/** Who ranks the tools. */
export type Searcher = "client" | "endpoint";

/** The ways in which a prediction can bill the `output` tokens that ask for a search. */
export interface SearchBilling {
  /** As a request of its own. */
  addRequest(output: number): void;
  /** As another pass over the prompt, within one request. */
  addPass(output: number): void;
  /** As output of the request that it is part of, whose prompt is counted once. */
  addOutput(output: number): void;
}

/** The deferred tools' tokens in a prompt: their `schemas` if the endpoint ignores the flag, and else its `listing`. */
export interface FlaggedTokens {
  isFlagRead: boolean;
  schemas: number;
  listing: number;
}

/** A way to defer: what a client sends, what that costs, how it is described and how a request shows that it is used. */
export interface Method {
  name: string;
  /** How it works and what it costs, in a sentence or two. */
  summary: string;
  surfaces: readonly [SurfaceId, ...SurfaceId[]];
  /** Returns undefined if the method works on `target`. */
  getUnsupportedReason(target: Target): UnsupportedReason | undefined;

  /** Whether the endpoint loads the matches. Otherwise the method works wherever tool calling does. */
  needsEndpointSupport: boolean;
  /** Returns `deferred` if only the client has those tools, and undefined if they are sent in `tools`. */
  getWithheldTools<Item>(deferred: readonly Item[], surface: Surface): readonly Item[] | undefined;
  /**
   * The `tools` entries that let the model search, search tool first. `getUniqueName` returns a name that no tool has.
   */
  declareSearch(surface: Surface, search: ToolDefinition, getUniqueName: (name: string) => string): JsonObject[];
  /** `found` has the names that matched, and `tools` those of them that are not loaded yet. */
  answerSearch(call: ToolCall, tools: readonly ToolDefinition[], found: readonly string[]): CallResult;
  /** Those of the `loaded` tools that the client adds to `tools`. */
  selectAddedTools<Item>(loaded: readonly Item[]): readonly Item[];
  /** The levels that an automatic tool index chooses from, fullest first. */
  getIndexLevels(surface: Surface): readonly IndexLevel[];

  searcher: Searcher;
  /** The tokens that the deferred tools add to every prompt, and whether the model must search for those tools. */
  predictDeferredTools(flagged: FlaggedTokens, surface: Surface): { tokens: number; needsSearch: boolean };
  billSearch(billing: SearchBilling, output: number, target: Target): void;
  /** The tokens that a search's result adds to each section. `frame` is what the endpoint puts around loaded schemas. */
  countResultTokens(
    matches: { name: number; text: number; schema: number },
    frame: number,
  ): { history: number; tools: number };
  /** The extra tokens in each call of a deferred tool. */
  callOverheadTokens: number;

  /** What a search's result holds for each match, as in "returns 3 references". */
  getMatchNoun(surface: SurfaceId): string;
  /** Names what the model gets in place of the deferred schemas. Empty if it cannot search. */
  describeSearch(target: Target, hasSearchTool: boolean): string[];
  /** Why the model cannot search, where `describeSearch` is empty. */
  noSearchReason: string;
  /** What a decision for this method has not measured. */
  caveat?: string;

  matchesRequest(view: RequestView): boolean;
  /** For client-side loading: the tools that each result lists in its text, each with its schema's path. */
  findInlineSchemas?(view: RequestView): InlineToolSchemas[];
  findDispatch?(view: Pick<RequestView, "tools">): Dispatch | undefined;
}
