import { detectMethod } from "@/lib/core/methods/methods";
import { native } from "@/lib/core/methods/native";
import { getModelName } from "@/lib/core/providers/providers";
import type { RequestView } from "@/lib/core/surfaces/request-view";
import { isSearch } from "@/lib/core/surfaces/search-tool";
import { explainHostReply } from "@/lib/core/transport/endpoints";
import { formatCount } from "@/lib/core/util/numbers";
import { analyzeCall } from "./read-call";
import type { StoredResponse } from "./run";
import type { RecoveryAction, StepView, TurnOutcome } from "./run-view";
import { hasOnlySearchCalls, type AnalyzedRequest, type SentTurn } from "./turn-analysis";

const CONSECUTIVE_SEARCH_THRESHOLD = 3;
const RETRY: RecoveryAction = { kind: "retry" };

const INTERRUPTIONS = { stopped: "You stopped this request", left: "The page closed before the reply ended" };
const UNREACHABLE = "It has stopped, or this browser is offline. Your work is kept.";

function createFailureOutcome({ status, from }: StoredResponse, model: string | undefined, error = ""): TurnOutcome {
  const rejectionTitles: Record<number, string> = {
    0: "No reply arrived",
    403: `The endpoint refused this key for ${model ? getModelName(model) : "this request"}`,
    429: "The endpoint's rate limit was reached",
  };
  const titles = {
    endpoint: rejectionTitles[status] ?? "The endpoint answered with an error",
    deferlab: "Deferlab's server could not relay this request",
    host: "A proxy or host answered instead of Deferlab",
    network: "Deferlab's server could not be reached",
  };
  const detail = from === "host" ? explainHostReply(status) : from === "network" ? UNREACHABLE : error;
  return { kind: "failed", title: titles[from], detail, move: RETRY };
}

function getIncompleteReplyOutcome({ reply, turn }: SentTurn, view: RequestView | undefined): TurnOutcome | undefined {
  const { interrupted, status } = turn.response;
  if (interrupted && reply.stop !== "end") {
    const arrived = status === 0 ? "nothing had come back" : "what had arrived is kept";
    const detail = `It was sent, so it may be billed, and ${arrived}.`;
    return { kind: "cut", title: INTERRUPTIONS[interrupted], detail, move: RETRY };
  }
  if (reply.stop === "failed") return createFailureOutcome(turn.response, view?.model, reply.error);
  const partial = reply.calls.length > 0 ? " Its arguments may be partial, so the run does not go on from them." : "";
  if (reply.stop === "cut") {
    const cause = reply.stopReason
      ? `The endpoint stopped it: ${reply.stopReason}.`
      : "The stream ended before the reply did.";
    return { kind: "cut", title: "The reply was cut off", detail: cause + partial, move: RETRY };
  }
  if (reply.stop !== "cap") return undefined;
  const cap = view?.outputCap ?? 4096;
  const silent = reply.text === "" && reply.calls.length === 0;
  return {
    kind: "cap",
    title: silent ? "The model spent the output cap on reasoning" : "The output cap cut the reply",
    detail: `The cap of ${formatCount(cap)} tokens covers reasoning as well as the answer.${partial}`,
    move: { kind: "raise-cap", cap: Math.max(cap * 2, 4096) },
  };
}

/** Classifies an abnormal turn; returns undefined for a normal one. `before` holds the preceding steps. */
export function classifyOutcome(
  sent: SentTurn,
  read: AnalyzedRequest | undefined,
  before: readonly StepView[],
): TurnOutcome | undefined {
  const incompleteOutcome = getIncompleteReplyOutcome(sent, read?.analysis.view);
  if (incompleteOutcome || !read || sent.reply.stop === "pause") return incompleteOutcome;
  const { reply } = sent;
  const { view, target, searchTool, returned } = read.analysis;
  for (const rawCall of reply.calls.filter((call) => !isSearch(call, searchTool))) {
    const { call, state, via } = analyzeCall(rawCall, reply, read);
    if (state === "unknown") {
      const detail = `There is no tool named ${call.name}. Press Step to tell the model, or retry.`;
      return { kind: "not-loaded", title: "The model called a tool that does not exist", detail, move: RETRY };
    }
    if (state === "deferred") {
      const detail = `It has not seen the schema of ${call.name}, so the arguments are a guess.`;
      const recoveryAction: RecoveryAction = { kind: "load", tool: call.name };
      return { kind: "not-loaded", title: "The model called a tool that is not loaded", detail, move: recoveryAction };
    }
    if (via?.problems.length) {
      const detail = `${via.problems.join(" ")} The endpoint checks only ${via.name}'s own schema. Press Step to tell the model, or retry.`;
      return { kind: "bad-arguments", title: `The arguments do not fit ${call.name}`, detail, move: RETRY };
    }
  }
  const lastOther = before.findLastIndex(
    ({ calls }) => calls.length === 0 || calls.some(({ kind }) => kind === "tool"),
  );
  const consecutiveSearchCount = before.length - lastOther;
  if (consecutiveSearchCount >= CONSECUTIVE_SEARCH_THRESHOLD && hasOnlySearchCalls(reply, read.analysis)) {
    const detail = `It has searched ${consecutiveSearchCount} times without calling a tool. Add the tool that it needs to the matches, or tell it to stop.`;
    return { kind: "keeps-searching", title: "The model keeps searching", detail, move: { kind: "stop-searching" } };
  }
  if (reply.calls.length > 0) return undefined;

  if (reply.text.includes("<tool_call>")) {
    const detail = "The endpoint did not parse the model's <tool_call> markup, which is reported with forced calls.";
    return { kind: "markup", title: "A tool call came back as plain text", detail, move: RETRY };
  }
  const lastUserIndex = view.items.findLastIndex(({ kind }) => kind === "user");
  const calls = view.items.slice(lastUserIndex).flatMap((item) => (item.kind === "call" ? item.call : []));
  if (calls.some((call) => !isSearch(call, searchTool))) return undefined;
  if (/[?？][\s*_)"]*$/.test(reply.text)) {
    const detail = "Answer it with a follow-up to go on.";
    return { kind: "question", title: "The model asks a question", detail, move: { kind: "reply" } };
  }
  const unsupportedReason = (detectMethod(view) ?? native).getUnsupportedReason(target);
  const unsupportedDetail = unsupportedReason ? `${getModelName(target.model)}: ${unsupportedReason.effect}` : "";
  if (calls.length > 0) {
    const advice = "If a tool does fit, tick or add it in the matches above.";
    return { kind: "no-call", title: "The model searched, but called no tool", detail: unsupportedDetail || advice };
  }
  if (reply.hosted?.some(({ call }) => isSearch(call, searchTool))) {
    const detail = "The endpoint chose the matches. Clearer names and descriptions help it to find a tool.";
    return { kind: "no-call", title: "The model searched, but called no tool", detail };
  }
  if (read.scope.findable.size === 0 || returned.size > 0) return undefined;
  // Reported once, since a long conversation may need no tool.
  if (before.some(({ outcome }) => outcome?.kind === "no-search")) return undefined;
  return {
    kind: "no-search",
    title: "The model answered without searching",
    detail: unsupportedDetail || "It may not need a tool, or may not know that one exists. A fuller tool index helps.",
    move: searchTool && view.toolChoice === "auto" ? { kind: "require-call" } : undefined,
  };
}
