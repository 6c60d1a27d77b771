import type { JsonObject, JsonValue } from "@/lib/core/json/value";
import { createAsyncSearch } from "@/lib/core/search/create-search";
import { DEFAULT_SEARCH } from "@/lib/core/search/settings";
import type { AsyncToolSearch, SearchResult } from "@/lib/core/search/tool-search";
import { readTools } from "@/lib/core/surfaces/read-tools";
import { describeUnknownNames, findUnknownNames, type DeferralConfig } from "./config";
import { parseConfig } from "./config-schema";
import { createDeferralPlan } from "./deferral-plan";
import { getExtraEntries, prepareRequest } from "./prepare-request";
import { resolveToolCall, type CallResolver } from "./resolve-call";

// The package's `deferlab/runtime`. Its types import only `DeferralConfig`, which the build inlines.

export type { DeferralConfig };

/** TypeScript widens the strings of an imported JSON file. */
type Widened<Value> = Value extends string ? string : { [Key in keyof Value]: Widened<Value[Key]> };

export interface DeferralOptions {
  /** Receives a message if the config names tools that the list lacks. `console.warn` by default. */
  onWarning?: (message: string) => void;
  /** Returns an embedding vector for each text. The search strategy "hybrid" requires it. */
  embed?: (texts: string[]) => Promise<ArrayLike<number>[]>;
  /** Parses the arguments of an "execute" action. `JSON.parse` by default, which rounds integers above 2^53. */
  parseArguments?: (text: string) => Record<string, unknown>;
}

/** With the method "native", `content` may be a list of references, which the OpenAI SDK's types do not allow. */
export interface ChatResult {
  role: "tool";
  tool_call_id: string;
  content: string;
}

export interface MessagesResult {
  type: "tool_result";
  tool_use_id: string;
  content: string | { type: "tool_reference"; tool_name: string }[];
}

export type ResponsesResult =
  | { type: "function_call_output"; call_id: string; output: string }
  | {
      type: "tool_search_output";
      call_id: string;
      execution: "client";
      tools: { type: "function"; name: string; parameters: Record<string, unknown>; strict: boolean | null }[];
    };

export type ResultFor<Call> = Call extends { type: "tool_use" }
  ? MessagesResult
  : Call extends { type: `${string}_call` }
    ? ResponsesResult
    : ChatResult;

export type ToolAction<Item> =
  /** The runtime has answered the call: append `item`. */
  | { type: "result"; item: Item }
  /** Run your own tool, and answer the call with its output. */
  | { type: "execute"; name: string; arguments: Record<string, unknown> };

/** Both functions derive what is loaded from the history and mutate no argument, so conversations can share one. */
export interface Deferral {
  /** Returns a copy of `request` with `tools`, and with the tool index at the end of the system prompt. */
  prepareRequest<Request extends { model?: string; stream?: boolean | null }>(request: Request): Request;
  /** `call` is one call of a reply, as the SDK returns it. `history` is the messages or input, with that reply. */
  resolveToolCall<Call extends object>(
    call: Call,
    history: readonly object[] | string,
  ): Promise<ToolAction<ResultFor<Call>>>;
}

/**
 * `tools` may have the Chat Completions, Messages, Responses or MCP shape, and `config` is the contents of
 * deferlab.config.json. Rejects with a TypeError if either is invalid.
 */
export async function createDeferral(
  tools: readonly object[],
  config: DeferralConfig | Widened<DeferralConfig>,
  options: DeferralOptions = {},
): Promise<Deferral> {
  if (!Array.isArray(tools)) throw new TypeError("tools must be an array.");
  const parsed = parseConfig(config);
  if (!parsed.ok) throw new TypeError(parsed.error);
  const plan = createDeferralPlan(tools, parsed.value);
  const unknownNames = findUnknownNames(parsed.value, (name) => plan.toolsByName.has(name));
  if (unknownNames.length > 0) (options.onWarning ?? console.warn)(describeUnknownNames(unknownNames));

  const { strategy, limit } = { ...DEFAULT_SEARCH, ...parsed.value.search };
  if (strategy === "hybrid" && typeof options.embed !== "function")
    throw new TypeError(
      'search.strategy is "hybrid", so the third argument of createDeferral must have an `embed` function.',
    );
  // Indexing costs more than all else here, and many conversations never search.
  let searchPromise: Promise<AsyncToolSearch> | undefined;
  async function searchDeferred(query: string): Promise<SearchResult> {
    const search = await (searchPromise ??= createAsyncSearch([...plan.toolsByName.values()], strategy, options.embed));
    return search(query, { limit, among: (name) => plan.deferredByName.has(name) });
  }
  const extraNames = new Set(readTools(plan.providerEntries).map(({ name }) => name));
  const { parseArguments = JSON.parse } = options;
  const resolver: CallResolver = { ...plan, extraNames, searchDeferred, parseArguments };
  return {
    prepareRequest<Request>(request: Request): Request {
      const extraEntries = getExtraEntries(plan, request as JsonObject);
      for (const { name } of readTools(extraEntries)) extraNames.add(name);
      return prepareRequest(plan, request as JsonObject, extraEntries) as Request;
    },
    async resolveToolCall<Call>(call: Call, history: readonly object[] | string) {
      const entries = typeof history === "string" ? [{ role: "user", content: history }] : history;
      if (!Array.isArray(entries)) throw new TypeError("history must be the conversation's messages or input.");
      const action = await resolveToolCall(resolver, call as JsonObject, entries as JsonValue[]);
      return action as ToolAction<ResultFor<Call>>;
    },
  };
}
