import type { EstimatedUsage } from "@/lib/core/cache/token-usage";
import type { Problem } from "@/lib/core/diagnostics/problem";
import type { TextError } from "@/lib/core/json/parse-json";
import type { SegmentTokens, Source } from "@/lib/core/prompt/segments";
import type { Target } from "@/lib/core/providers/target";
import type { SearchMatch } from "@/lib/core/search/tool-search";
import type { Reply } from "@/lib/core/surfaces/reply";
import type { ToolCall } from "@/lib/core/surfaces/request-view";
import type { SearchQuery } from "@/lib/core/surfaces/search-tool";
import type { CallAnalysis } from "./read-call";
import type { EncodedRequest, Ranking, ResultSource, Run } from "./run";

// Summaries of a branch, small enough to leave the worker. All of it is read from the turns' text.

export interface MatchView extends Omit<SearchMatch, "loads"> {
  /** "returned": this result names it. "already": an earlier one did. "misnamed": it is named under the wrong key. */
  state: "returned" | "left" | "already" | "misnamed";
  tokens?: number;
}

export interface SearchCallView extends Partial<Omit<Ranking, "matches">> {
  kind: "search";
  /** The engine has yet to run this search. */
  pending: boolean;
  call: ToolCall;
  query: SearchQuery;
  /** The ranked matches, then any tool that the user added, whose score is 0. */
  matches: MatchView[];
  /** The result's text in the request that follows; absent where that has no result for this call. */
  result?: string;
}

export interface ToolCallView extends CallAnalysis {
  kind: "tool";
  /** The tool's server in the catalog. */
  server?: string;
  serverId?: string;
  edits?: Record<string, string>;
  result?: string;
  /** Where the result came from; "written" is by the user, or by the agent whose request this is. */
  from: "written" | Exclude<ResultSource["from"], "search">;
}

export type CallView = SearchCallView | ToolCallView;

/** The tools that a step's reply calls, excluding searches. */
export function getCalledToolNames({ calls }: StepView): string[] {
  return calls.flatMap(({ kind, call }) => (kind === "tool" ? call.name : []));
}

export function getReturnedMatchNames({ matches }: SearchCallView): string[] {
  return matches.flatMap(({ name, state }) => (state === "returned" ? name : []));
}

export function hasPendingSearch({ calls }: StepView): boolean {
  return calls.some((call) => call.kind === "search" && call.pending);
}

/** The index of the first turn with a pending search, or undefined. */
export function findPendingSearchIndex({ steps }: RunView): number | undefined {
  const turnIndex = steps.findIndex(hasPendingSearch);
  return turnIndex < 0 ? undefined : turnIndex;
}

/** Whether a tool's result is a generated sample or is reused from another call. */
export function hasMockResult(call: CallView): boolean {
  return call.kind === "tool" && (call.from === "sample" || call.from === "earlier");
}

/** A step's usage as run: reported, or else predicted. */
export interface StepTokens extends EstimatedUsage {
  /** Where `prompt` comes from. It is the endpoint's total where there is one. */
  source: Source;
  /** Deferlab's own count. */
  estimated: SegmentTokens;
  /** The endpoint's tokens for each estimated one. */
  scale: number;
  /** The estimate at that scale; with `remainder` they add up to `prompt`. */
  segments: SegmentTokens;
  remainder: number;
  /** Whether the endpoint ran tools within its reply, so that `prompt` adds up its passes. */
  severalPasses: boolean;
  /** What the estimate leaves out. */
  uncounted: string[];
  /** Whether `cached` comes from the reply's usage. */
  cacheReported: boolean;
  /** Whether the entire previous prompt is a prefix of this one. */
  intact: boolean;
  /** The same turn with every tool up front; absent for one that only searches, which would not be needed. */
  everyTool?: EstimatedUsage & { measured: boolean };
}

/** What the user can do about an outcome. */
export type RecoveryAction =
  | { kind: "retry" }
  | { kind: "require-call" }
  | { kind: "reply" }
  | { kind: "stop-searching" }
  | { kind: "raise-cap"; cap: number }
  | { kind: "load"; tool: string };

/** An abnormal result of a turn. "Run to end" pauses at one. */
export interface TurnOutcome {
  kind:
    | "failed"
    | "cut"
    | "cap"
    | "markup"
    | "no-search"
    | "no-call"
    | "question"
    | "not-loaded"
    | "bad-arguments"
    | "keeps-searching";
  title: string;
  detail: string;
  move?: RecoveryAction;
}

export interface StepView {
  /** Changes whenever anything else here may have. */
  key: string;
  target: Target;
  /** "edited" is a stored draft; "next" is computed. */
  state: "sent" | "edited" | "next";
  invalid?: TextError;
  /** Whether an edit has broken a placeholder, so that the request cannot be sent. */
  damaged: boolean;
  bytes: number;
  toolCount: number;
  deferredCount: number;
  /** The tools that results have brought into this request's prompt. */
  loaded: string[];
  /** The subset of `loaded` that this request added to `tools`. */
  joined: string[];
  /** The user's messages that this request adds. */
  said: string[];
  /** What building it changed besides appending. */
  notes: string[];
  reply?: Reply;
  /** The searches that the endpoint ran within the reply. */
  hosted: { query: string; found: string[] }[];
  calls: CallView[];
  outcome?: TurnOutcome;
  /** Empty without a counter. Problems in the tools' own definitions are omitted. */
  problems: Problem[];
  /** Absent without a counter, or where the request is not JSON. */
  tokens?: StepTokens;
}

export interface RunView {
  /** The branch's turns, then the draft that Step would send, if there is one. */
  steps: StepView[];
  /** The last request's, which a hand edit can make differ from the setup's. */
  target: Target;
  /** The catalog's tools that the last request sends up front. */
  upFront: string[];
  /** Whether the last request leaves any tool to be searched for. */
  defers: boolean;
  /**
   * Whether the catalog has only the tools that an agent's searches found, so that the every-tool baseline is unknown.
   */
  partialCatalog?: boolean;
  /** The tools that were never called. None until the model has answered, or an agent's traffic has ended. */
  unusedTools: [turnIndex: number, Problem][];
  /** Whether the steps have their tokens. */
  counted: boolean;
  /** The last step's request, where it is computed. `tools` that are too long for the editor are not among its texts. */
  next?: EncodedRequest;
}

/** A run with its view. */
export interface RunSnapshot {
  run: Run;
  view: RunView;
}

/** Outcomes that describe the model's answer, and are not faults. */
const ANSWER_OUTCOMES: TurnOutcome["kind"][] = ["question", "no-search", "no-call"];

/** Whether a problem starts at `step`, or its reply is unusable. */
export function hasProblem({ outcome, problems }: StepView): boolean {
  return (
    (outcome !== undefined && !ANSWER_OUTCOMES.includes(outcome.kind)) ||
    problems.some(({ lasting, severity, tokens }) => !lasting && (severity !== "info" || tokens))
  );
}

export { isBilled } from "@/lib/core/surfaces/reply";
