import type { ExcessUsage, TokenUsage } from "@/lib/core/cache/token-usage";
import type { EvidenceLevel, Severity } from "@/lib/core/catalog/problems/problem";
import type { ToolDefinition } from "@/lib/core/catalog/tool";
import type { Splice } from "@/lib/core/json/rewrites";
import type { JsonPath } from "@/lib/core/json/value";
import type { Counter } from "@/lib/core/prompt/counter";
import type { RequestAnalysis } from "@/lib/core/prompt/request-analysis";
import type { Provider } from "@/lib/core/providers/provider";
import { getProvider, type ProviderId } from "@/lib/core/providers/providers";
import { SUPPORT } from "@/lib/core/providers/support";
import type { Target } from "@/lib/core/providers/target";
import type { Reply } from "@/lib/core/surfaces/reply";
import type { DeclaredTool, ToolCall } from "@/lib/core/surfaces/request-view";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";

/** "error": the request is rejected, or a tool is unreachable. "warning": it works, but at a cost or unreliably. */
interface Consequence {
  severity: Severity;
  effect: string;
  grade: EvidenceLevel;
  /** Whether the answer is a 400. */
  refused?: boolean;
}

type RuleTarget = Pick<Target, "provider" | "surface" | "support" | "supportFrom">;

/** A fixed consequence, or one that depends on the target. Null and undefined mean that the rule does not apply. */
type ConsequenceSource = Consequence | null | ((target: RuleTarget) => Consequence | undefined);

export interface RequestRule {
  /** The problem's headline. The default depends on the severity. */
  title?: string;
  /** The next thing to try, for a problem that may have no one-click fix. */
  advice?: string;
  consequence: ConsequenceSource;
  /** Matches the error message of an endpoint that rejects a request under this rule. */
  errorPattern?: RegExp;
}

const createError = (grade: EvidenceLevel, effect: string): Consequence => ({ severity: "error", grade, effect });
const createWarning = (grade: EvidenceLevel, effect: string): Consequence => ({ severity: "warning", grade, effect });
const createInfo = (grade: EvidenceLevel, effect: string): Consequence => ({ severity: "info", grade, effect });
const createRejection = (grade: EvidenceLevel, effect = "The request is refused with a 400."): Consequence => ({
  ...createError(grade, effect),
  refused: true,
});

type ConsequenceCases<Key extends string> = Partial<Record<Key | "others", ConsequenceSource>>;

function resolveConsequence(source: ConsequenceSource | undefined, target: RuleTarget): Consequence | undefined {
  return typeof source === "function" ? source(target) : (source ?? undefined);
}

/**
 * A provider that is not listed takes the case of the one that it follows (any gateway takes `cases.gateway`), or else
 * `cases.others`.
 */
function selectByProvider(cases: ConsequenceCases<ProviderId>): ConsequenceSource {
  return (target) => {
    const { follows, forwards } = getProvider(target.provider);
    const key = ([target.provider, forwards ? "gateway" : follows] as const).find((id) => id && id in cases);
    return resolveConsequence(cases[key ?? "others"], target);
  };
}

function selectBySurface(cases: ConsequenceCases<SurfaceId>): ConsequenceSource {
  return (target) => resolveConsequence(cases[target.surface] ?? cases.others, target);
}

/** `consequence` is documented for Baseten and assumed for other providers, apart from those in `except`. */
function assumeBasetenBehavior(consequence: Consequence, except?: ConsequenceCases<ProviderId>): ConsequenceSource {
  return selectByProvider({ baseten: consequence, others: { ...consequence, grade: "assumed" }, ...except });
}

/** Using a feature is not a problem if the provider has it. */
function skipIfSupported(hasFeature: (provider: Provider) => boolean, source: ConsequenceSource): ConsequenceSource {
  return (target) => (hasFeature(getProvider(target.provider)) ? undefined : resolveConsequence(source, target));
}

/** A gateway may forward a feature that Baseten lacks to a provider that has it. */
function skipIfSupportedOrForwarded(
  consequence: Consequence,
  hasFeature: (provider: Provider) => boolean,
): ConsequenceSource {
  const gateway = createInfo("assumed", "Whether it works depends on what is behind the gateway.");
  return skipIfSupported(hasFeature, assumeBasetenBehavior(consequence, { gateway }));
}

const USUALLY_REJECTED = createRejection("reported", "The request is usually refused with a 400.");
const UNREACHABLE = "The model has no way to ask for a deferred tool, so none of them can be reached.";
const UNSEEN = "The model cannot call a tool that it cannot see";
const CACHE_LOST = createWarning("reported", "The prefix cache is lost from here on, and the rest is billed in full.");
const REJECTED_BY_BASETEN_AND_ANTHROPIC = assumeBasetenBehavior(createRejection("documented"), {
  anthropic: createRejection("documented"),
});

/** Evidence from a probe or reported usage applies to any provider. The table covers only the models that it lists. */
function selectBySupport({ support, supportFrom, surface }: RuleTarget): ConsequenceSource {
  if (support === "works") return null;
  const { effect } = SUPPORT[support];
  const createConsequence = support === "ignores" || support === "unverified" ? createWarning : createError;
  if (supportFrom !== "table") return createConsequence("reported", effect);
  const documented = createConsequence("documented", effect);
  if (support === "not-served") return documented;
  if (support === "unverified")
    return selectByProvider({
      baseten: documented,
      anthropic: null,
      openai: null,
      others: createInfo("assumed", effect),
    });
  // A model that predates deferral rejects its provider's native form of it. Chat Completions has no such form.
  const native = surface === "chat" ? documented : createRejection("reported");
  return selectByProvider({ anthropic: native, openai: native, others: documented });
}

export const RULES = {
  "unknown-entry": {
    title: "Part of a request is not checked",
    advice: "Compare the entry with the endpoint's API reference.",
    consequence: createInfo(
      "assumed",
      "It is sent as it is and counted as text, without any encoded data. An endpoint may refuse it.",
    ),
    errorPattern: /(unknown|unsupported|invalid).*(type|role)|role must be/i,
  },
  malformed: {
    consequence: createRejection("assumed"),
    errorPattern: /must be (an? )?(array|object|string)|required|invalid.*role|can only be in|moved to \Winput/i,
  },
  "nested-flag": {
    title: "Deferral is silently off",
    advice: "Put defer_loading at the top level of each tool entry.",
    consequence: skipIfSupported(
      ({ readsNestedFlag = false }) => readsNestedFlag,
      assumeBasetenBehavior(
        createWarning("documented", "The flag is ignored with no error, so the schema stays in the prompt."),
      ),
    ),
  },
  "reference-key": {
    title: "The search cannot load a tool",
    consequence: selectBySurface({
      chat: REJECTED_BY_BASETEN_AND_ANTHROPIC,
      others: selectByProvider({
        anthropic: createRejection("documented"),
        others: createError("assumed", "Nothing is loaded, and the request may be refused."),
      }),
    }),
    errorPattern: /tool_name/,
  },
  "stringified-references": {
    title: "The search cannot load a tool",
    consequence: createError("reported", "The model reads it as text, and nothing is loaded."),
  },
  "unknown-reference": {
    title: "A reference names an undeclared tool",
    advice: "Declare every tool that the search can return.",
    consequence: selectByProvider({
      anthropic: createRejection(
        "documented",
        "This request, and each later one that replays it, is refused with a 400.",
      ),
      others: createError("reported", "Nothing is loaded: the model is told that the tool is not available."),
    }),
    errorPattern: /tool.?reference.*(not found|unknown|no corresponding|available)|unknown tool/i,
  },
  "repeated-reference": {
    title: "A tool is loaded twice",
    advice: "Leave loaded tools out of later search results.",
    consequence: selectByProvider({
      anthropic: null,
      others: createInfo(
        "reported",
        "Baseten's guide says that a schema is counted once, but one gateway adds it to the prompt again.",
      ),
    }),
  },
  "mixed-result": {
    consequence: selectByProvider({
      anthropic: createRejection("reported"),
      others: createWarning("reported", "The text or the references may be lost."),
    }),
    errorPattern: /mixed|tool.?references?.*(other|text)/i,
  },
  "search-deferred": {
    title: "The search cannot load a tool",
    consequence: createError("documented", UNREACHABLE),
  },
  "search-missing": {
    title: "The search cannot load a tool",
    advice: "Declare a search tool that is not deferred.",
    consequence: selectByProvider({
      anthropic: createInfo(
        "documented",
        "A deferred tool loads only when a result references it or the client adds it.",
      ),
      gateway: createWarning("assumed", UNREACHABLE),
      others: createError("documented", UNREACHABLE),
    }),
  },
  "all-deferred": {
    consequence: REJECTED_BY_BASETEN_AND_ANTHROPIC,
    errorPattern: /at least one tool|all tools.*defer/i,
  },
  "deferred-cache-control": { consequence: REJECTED_BY_BASETEN_AND_ANTHROPIC, errorPattern: /cache_control/ },
  "hosted-search": {
    title: "The search cannot load a tool",
    advice: "Declare a search tool that your client answers.",
    consequence: skipIfSupportedOrForwarded(
      createError("documented", "It is ignored, so the model cannot search with it."),
      ({ searchesOn }) => searchesOn === "messages",
    ),
    errorPattern: /tool_search_tool/,
  },
  "responses-flag": {
    title: "Deferral is silently off",
    advice: "Leave the deferred tools out of tools, and return their definitions from the search.",
    consequence: skipIfSupportedOrForwarded(
      createWarning("documented", "The flag is not used on Responses, so the schema stays in the prompt."),
      ({ flagOn }) => flagOn.includes("responses"),
    ),
    errorPattern: /defer_loading/,
  },
  "responses-reference": {
    title: "The search cannot load a tool",
    consequence: assumeBasetenBehavior(
      createError("documented", "References are not used on Responses, so nothing is loaded."),
    ),
    errorPattern: /tool_reference/,
  },
  "search-execution": {
    title: "The search cannot load a tool",
    consequence: skipIfSupportedOrForwarded(
      createError("reported", "It is not converted to a tool, so the model cannot search."),
      ({ searchesOn }) => searchesOn === "responses",
    ),
    errorPattern: /execution/,
  },
  "bare-search": {
    consequence: selectByProvider({
      baseten: createInfo("reported", "The model is told nothing about it, and may search with empty arguments."),
      openai: createRejection("reported"),
    }),
  },
  "search-arguments": {
    consequence: selectByProvider({ openai: createRejection("reported") }),
    errorPattern: /arguments/,
  },
  "definition-shape": {
    consequence: createRejection("reported"),
    errorPattern: /tools\W+\d+\W+(name|function)|shape/i,
  },
  "lost-namespace": {
    consequence: selectByProvider({ openai: createRejection("reported") }),
    errorPattern: /namespace/i,
  },
  "stored-state": {
    title: "Part of the prompt is stored on the server",
    advice: "Send the whole history to have all of it checked.",
    consequence: selectByProvider({
      baseten: createRejection("assumed", "Responses is stateless here: replay every item, or the request is refused."),
      others: createInfo(
        "documented",
        "Deferlab checks the rest. It cannot tell what that part loaded or called, or count its tokens.",
      ),
    }),
    errorPattern: /previous_response_id|item_reference/,
  },
  "forced-unloaded": {
    consequence: selectByProvider({
      baseten: createRejection("assumed", `${UNSEEN}, so the request is refused.`),
      others: createWarning("assumed", `${UNSEEN}, so the request may be refused.`),
    }),
    errorPattern: /tool_choice/,
  },
  "call-without-result": {
    consequence: USUALLY_REJECTED,
    errorPattern: /no tool (search )?(output|result)|without.*(result|output)|must be followed|has no (result|output)/i,
  },
  "result-without-call": {
    consequence: selectBySurface({
      responses: selectByProvider({
        baseten: createRejection(
          "assumed",
          "The ids must match: the request is refused with a 400, or the output is lost.",
        ),
        others: USUALLY_REJECTED,
      }),
      others: USUALLY_REJECTED,
    }),
    errorPattern: /call_id|tool_use_id|no tool call|preceding message|preceeding message/i,
  },
  "duplicate-name": {
    consequence: USUALLY_REJECTED,
    errorPattern: /unique|duplicate|more than once|twice/i,
  },
  "tool-shape": {
    consequence: USUALLY_REJECTED,
    errorPattern: /tools\W+\d+\W.*(function|input_schema|name|type)|shape/i,
  },
  "missing-type": {
    consequence: selectByProvider({
      openai: createRejection("reported"),
      // Their request models default it to "function".
      vllm: null,
      sglang: null,
      gateway: createWarning("assumed", "The request may be refused, depending on what is behind the gateway."),
      others: createRejection("assumed"),
    }),
    errorPattern: /tools\W+\d+\W+type|missing field\W+type/i,
  },
  "too-many-tools": {
    consequence: selectByProvider({
      openai: createRejection(
        "documented",
        "This provider does not defer tools on Chat Completions, and returns a 400.",
      ),
    }),
    errorPattern: /too long|maximum length|128/,
  },
  "too-many-deferred": {
    consequence: selectByProvider({ anthropic: createRejection("documented") }),
    errorPattern: /10,?000|too many/i,
  },
  "mistaken-flag": {
    title: "Deferral is silently off",
    advice: "Name the flag defer_loading, and give it a boolean value.",
    consequence: selectByProvider({
      anthropic: createRejection("assumed"),
      openai: createRejection("assumed"),
      others: createWarning("assumed", "The flag is not read, so the schema stays in the prompt."),
    }),
    errorPattern: /defer_?loading/i,
  },
  "zero-cap": {
    consequence: selectByProvider({ anthropic: null, gateway: null, others: createRejection("assumed") }),
    errorPattern: /max_tokens/,
  },
  "text-before-result": {
    consequence: selectBySurface({
      chat: selectByProvider({ openai: createRejection("reported") }),
      others: selectByProvider({ anthropic: createRejection("documented") }),
    }),
    errorPattern: /tool_result.*immediately after|must be followed by tool/i,
  },
  "later-system": {
    consequence: selectByProvider({ anthropic: createRejection("documented") }),
    errorPattern: /role.*system/i,
  },
  "answered-hosted-call": {
    consequence: selectByProvider({ anthropic: createRejection("documented") }),
    errorPattern: /unexpected.*tool_use_id/i,
  },
  "hosted-without-result": {
    consequence: selectByProvider({ anthropic: createRejection("reported") }),
    errorPattern: /without a corresponding/i,
  },
  "too-many-breakpoints": {
    consequence: selectByProvider({ anthropic: createRejection("documented") }),
    errorPattern: /maximum of 4/i,
  },
  "forced-choice": {
    consequence: selectByProvider({ anthropic: createRejection("documented") }),
    errorPattern: /tool_choice/,
  },
  "flag-without-search": {
    consequence: selectByProvider({ openai: createRejection("reported") }),
    errorPattern: /require.*tool_search/i,
  },
  "search-without-deferred": {
    consequence: selectByProvider({ openai: createRejection("reported") }),
    errorPattern: /at least one deferred/i,
  },
  "chat-reference": {
    consequence: selectByProvider({ openai: createRejection("documented") }),
    errorPattern: /tool_reference/,
  },
  "cap-field": {
    consequence: selectBySurface({
      responses: selectByProvider({
        openai: createRejection("reported"),
        others: createWarning("assumed", "The cap may be ignored, or the request refused."),
      }),
      others: selectByProvider({ openai: createRejection("reported") }),
    }),
    errorPattern: /max_completion_tokens|unknown parameter\W+max_tokens/i,
  },
  "tools-with-effort": {
    consequence: selectByProvider({ openai: createRejection("reported") }),
    errorPattern: /reasoning_effort/,
  },
  "ttl-order": {
    title: "Cache breakpoints are out of order",
    consequence: selectByProvider({ anthropic: createRejection("documented") }),
    errorPattern: /ttl/,
  },
  "removed-parameter": {
    title: "The model does not take a parameter",
    consequence: selectByProvider({ anthropic: createRejection("documented") }),
    errorPattern: /temperature|top_[pk]|budget_tokens|thinking\.type/,
  },
  "stripped-blocks": {
    title: "A reply was edited before it was replayed",
    advice: "Replay each reply whole, with its server_tool_use and result blocks.",
    consequence: selectByProvider({ anthropic: createRejection("reported") }),
    errorPattern: /thinking.*cannot be modified/i,
  },
  "edited-prefix": {
    title: "The prompt changed before a thinking block",
    advice: "Only append to the conversation. Declare a late tool as deferred, and load it by reference.",
    consequence: selectByProvider({ anthropic: createRejection("documented") }),
    errorPattern: /prefix|signature|thinking.*block/i,
  },
  "reserved-name": {
    title: "A deferred tool has a reserved name",
    advice: "Rename the tool, or send it up front.",
    consequence: selectByProvider({ openai: createRejection("reported") }),
    errorPattern: /reserved namespace/i,
  },
  "search-id": {
    title: "A replayed search has another server's id",
    consequence: selectByProvider({ openai: createRejection("reported") }),
    errorPattern: /\btsc/,
  },
  "empty-namespace": {
    title: "A namespace has an empty description",
    consequence: selectByProvider({ azure: createRejection("reported") }),
    errorPattern: /description.*empty|empty.*description/i,
  },
  "foreign-field": {
    title: "A field belongs to another surface",
    advice: "Remove the field, or use its equivalent on this surface.",
    consequence: selectByProvider({
      anthropic: createRejection("assumed"),
      openai: createRejection("reported"),
      others: createWarning("assumed", "The field may be ignored, or the request refused."),
    }),
    errorPattern: /(unknown|unsupported|unrecognized) (parameter|request argument)|extra inputs/i,
  },
  "flag-in-schema": {
    title: "The flag is inside a schema",
    consequence: createWarning(
      "reported",
      "The flag is read as part of the schema, so the schema stays in the prompt.",
    ),
  },
  "mangled-search": {
    title: "The endpoint returned a search in the wrong form",
    advice: "Update or bypass the gateway, or use the Dispatcher method, which needs no support from it.",
    consequence: createWarning("reported", "A client does not recognize the search, so no tool is loaded."),
  },
  "empty-search": {
    title: "A search lost its matches",
    advice: "Check that your client sends the references in the search result unchanged.",
    consequence: createWarning(
      "assumed",
      "The model is told that there is no such tool. A framework may have dropped the matches from the result.",
    ),
  },
  "missed-search": {
    title: "A search found nothing",
    advice: "Add the query's words to the description or hints of the tool that it should find.",
    consequence: createInfo("assumed", "The request that made the search was wasted."),
  },
  "repeated-search": {
    title: "A search loaded nothing new",
    advice: "Tell the model that a loaded tool stays loaded.",
    consequence: createInfo("assumed", "The request that made the search was wasted."),
  },
  refused: {
    title: "A request was refused",
    advice: "Correct the cause that the error names. Retry a 429 or a 5xx after a delay.",
    consequence: createWarning("documented", "There is no reply, and nothing is billed."),
  },
  "failed-request": {
    title: "A request did not complete",
    advice: "Check the base URL, the network and the timeouts of your client and any proxy.",
    consequence: createWarning("assumed", "Only usage that it reported is counted as billed."),
  },
  "not-deferred": {
    title: "No tool is deferred",
    advice: "Defer the tools that most conversations do not call. deferlab/runtime does that on any endpoint.",
    consequence: createInfo("assumed", "The estimated saving allows for the searches that deferring adds."),
  },
  "unused-up-front": {
    advice: "Defer the tools that most conversations do not call.",
    consequence: createInfo("assumed", "Their schemas are billed in every request."),
  },
  "unused-loaded": {
    advice: "Return fewer matches from each search.",
    consequence: createInfo("assumed", "Their schemas are billed in every later request."),
  },
  "model-support": {
    title: "The model may not support deferred loading",
    advice: "Use another model, or the Growing list or Dispatcher method.",
    consequence: (target) => resolveConsequence(selectBySupport(target), target),
    errorPattern: /model.*(not found|not exist|unknown)|unknown model|not support/i,
  },
  "unloaded-call": {
    title: "A tool was called without being loaded",
    advice: "Tell the model to search first, or send the tool up front.",
    consequence: createWarning("reported", "The model never saw the schema, so it guessed the arguments."),
  },
  "tools-changed": {
    title: "The tools changed, which broke the cache",
    advice: "Send the same tools, in the same order, in every request.",
    consequence: CACHE_LOST,
  },
  "deferred-tools-changed": {
    consequence: createInfo(
      "reported",
      "The prompt should be the same, but a changed tool list can lose the prefix cache.",
    ),
  },
  "system-changed": {
    title: "The system prompt changed, which broke the cache",
    advice: "Move text that changes, such as the time, to the last message.",
    consequence: CACHE_LOST,
  },
  "history-changed": {
    title: "The history was rewritten, which broke the cache",
    advice: "Append to the conversation, and leave earlier messages as they are.",
    consequence: CACHE_LOST,
  },
  "choice-changed": {
    title: "The tool choice changed, which broke the cache",
    advice: "Keep tool_choice the same throughout a conversation.",
    consequence: createWarning(
      "documented",
      "The cached messages are lost. The tools and the system prompt stay cached.",
    ),
  },
  "effort-changed": {
    title: "The reasoning effort changed, which broke the cache",
    advice: "Keep the reasoning effort the same throughout a conversation.",
    consequence: CACHE_LOST,
  },
  "model-changed": {
    title: "The model changed, which broke the cache",
    advice: "Keep one model for a conversation.",
    consequence: createWarning("documented", "Two models share no cache."),
  },
  "thinking-changed": {
    title: "The thinking setting changed, which broke the cache",
    advice: "Keep the thinking setting the same throughout a conversation.",
    consequence: CACHE_LOST,
  },
  "speed-changed": {
    title: "The speed changed, which broke the cache",
    advice: "Keep the speed the same throughout a conversation.",
    consequence: CACHE_LOST,
  },
  "affinity-changed": {
    title: "The affinity value changed, which broke the cache",
    advice: "Send one value for a whole conversation.",
    consequence: createWarning("documented", "Requests with different values may reach different caches."),
  },
  "no-cache-control": {
    title: "Nothing is cached without cache_control",
    advice: "Add cache_control at the top level of every request.",
    consequence: createWarning("documented", "Claude caches only the prefixes that a request marks."),
  },
  "uncached-history": {
    title: "The history is never cached",
    advice: "Add cache_control at the top level of every request, or to its last message.",
    consequence: createWarning("documented", "Claude caches only the prefixes that a request marks."),
  },
  "breakpoint-out-of-range": {
    title: "No breakpoint reaches the cached prefix",
    advice: "Keep a breakpoint where the previous request had its last one.",
    consequence: createWarning("documented", "The cached prefix is not found, and is written again."),
  },
  "cache-expired": {
    title: "The cache expired",
    advice: "If such pauses are common, use a longer TTL where the provider offers one.",
    consequence: createInfo("documented", "A cached prefix expires when it is not used."),
  },
  "unexplained-hit": {
    title: "The system prompt changed, but the reply reports a cache hit",
    advice: "Move text that changes, such as the time, to the last message.",
    consequence: createInfo(
      "documented",
      "This change normally breaks the cache. By the reported usage, it cost nothing here.",
    ),
  },
  "cache-missed": {
    title: "The cache missed",
    advice: "Check whether a gateway changes the request, or sends it to another account or region.",
    consequence: createWarning("reported", "The missed tokens are billed in full."),
  },
} satisfies Record<string, RequestRule>;

export type RuleId = keyof typeof RULES;

/** Returns undefined if `rule` does not apply to `target`. */
export function getConsequence(rule: RuleId, target: RuleTarget): Consequence | undefined {
  return resolveConsequence(RULES[rule].consequence, target);
}

export interface PreviousRequest {
  analysis: RequestAnalysis;
  /** Only a fix calls this. */
  getText(): string;
}

/** A request to check. */
export interface CheckContext extends RequestAnalysis {
  /** Tools that the client has, from which a fix can take a definition. */
  catalog?: ReadonlyMap<string, ToolDefinition>;
  /** If set, a problem reports its cost in tokens. */
  counter?: Counter;
  previous?: PreviousRequest;
  /** The reply, if the request was sent. */
  reply?: Reply;
  response?: { status: number; body: string };
  /** What the turn was billed. Absent if it failed. */
  usage?: TokenUsage;
  /** The request that holds the results of the reply's calls. `failedCalls` are the searches that raised an error. */
  following?: { analysis: RequestAnalysis; failedCalls: ToolCall[] };
  /** Skips the problems in the tools' own definitions, unless one may explain a rejection. */
  skipsCatalog?: boolean;
}

/** The signature of every request rule and reply rule. */
export type Check = (checked: CheckContext) => Iterable<DetectedProblem>;

export interface Fix {
  label: string;
  splice: Splice;
}

/** One violation of a rule, before the rule's consequence for the target is added. */
export interface DetectedProblem {
  rule: RuleId;
  path: JsonPath;
  tool?: string;
  message: string;
  fix?: Fix;
  /** The tool whose schema stays in the prompt because of this problem. */
  undeferredTool?: DeclaredTool;
  /** The tokens that it wasted, and their cost. */
  tokens?: number;
  excessCost?: ExcessUsage;
  /** Overrides the advice of the rule. */
  advice?: string;
}
