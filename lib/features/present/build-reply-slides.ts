import { findRejectionProblem } from "@/lib/core/diagnostics/failure-rules";
import { findRequestProblems } from "@/lib/core/diagnostics/request-problems";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { getValueAtPath, type JsonValue } from "@/lib/core/json/value";
import type { RequestAnalysis } from "@/lib/core/prompt/request-analysis";
import type { ToolState } from "@/lib/core/run/read-call";
import { getCalledToolNames, getReturnedMatchNames } from "@/lib/core/run/run-view";
import type { SentTurn } from "@/lib/core/run/turn-analysis";
import type { ConversationItem } from "@/lib/core/surfaces/request-view";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import { buildSentence, formatNames, formatQuote } from "@/lib/core/util/sentence";
import type { JsonExcerpt } from "./presentation";
import type { SlideContent, SlideTurn } from "./read-slide-turn";
import { writeExcerpt } from "./write-excerpt";

/** Excerpts the reply's client calls, or its hosted calls if `hosted` is true. Falls back to the reply's text. */
function buildReplyExcerpt({ number, step }: SlideTurn, { response, body }: SentTurn, hosted = false): JsonExcerpt {
  const surface = SURFACES[step.target.surface];
  const replayed = body ? { [surface.keys.conversation]: surface.toHistoryEntries(body) } : {};
  const items = surface
    .readItems(replayed, [])
    .filter((item) => item.kind !== "call" || (item.call.kind === "hosted") === hosted);
  const getItemValues = (kind: ConversationItem["kind"]): (JsonValue | undefined)[] =>
    items.filter((item) => item.kind === kind).map(({ path }) => getValueAtPath(replayed, path));
  const fullBody = body ?? tryParseJson(response.body) ?? response.body;
  const values = [getItemValues("call"), getItemValues("assistant")].find(({ length }) => length > 0) ?? [fullBody];
  return writeExcerpt(`Reply ${number}`, values, /"name":|"arguments":|"input":/);
}

/** Excerpts the request lines that a rule identifies as the cause of a 400 or, if no rule does, the error body. */
function buildRejectionExcerpt({ number, request }: SlideTurn, { response }: SentTurn): JsonExcerpt {
  const cause =
    request && findRejectionProblem({ ...request.analysis, response }, findRequestProblems(request.analysis));
  if (!request || !cause?.named) {
    return writeExcerpt(`Reply ${number}`, [tryParseJson(response.body) ?? response.body]);
  }
  const { path } = cause.problem;
  // One entry of `tools` or of the conversation is small enough to show in full; the entire list is not.
  const entry = request.getRequestValue([...path, 0].slice(0, 2));
  const key = path.slice(2).findLast((part) => typeof part === "string") ?? "defer_loading";
  return writeExcerpt(`Request ${number}, the cause`, [entry], new RegExp(`"${key.replace(/\W/g, ".")}"`));
}

/** The searches that the endpoint ran before the rest of its reply. */
export function buildHostedSearchSlides({ number, step }: SlideTurn, sent: SentTurn): SlideContent[] {
  if (step.hosted.length === 0) return [];
  const tools = step.hosted.flatMap(({ found }) => found);
  const queries = step.hosted.flatMap(({ query }) => query || []).join("; ");
  const sentence = buildSentence`Within its reply the model searches${queries ? buildSentence` for ${formatQuote(queries, 50)}` : ""}, and the endpoint loads ${tools.length > 0 ? formatNames(tools) : "nothing"}, with no request from the app.`;
  const excerpt = buildReplyExcerpt({ number, step }, sent, true);
  return [{ title: "The endpoint searches", sentence, excerpt, focus: { kind: "found", tools } }];
}

function buildCallSlide({ step }: SlideTurn, { view, inlineTools }: RequestAnalysis): Omit<SlideContent, "excerpt"> {
  const searches = step.calls.filter((call) => call.kind === "search");
  const tools = getCalledToolNames(step);
  if (tools.length === 0) {
    const lastUserItem = view.items.findLast((item) => item.kind === "user");
    const found = searches.flatMap(getReturnedMatchNames);
    const queries = searches.flatMap(({ query }) => (query.from === "conversation" ? [] : query.text));
    const prefix =
      step.said.length > 0 && lastUserItem?.kind === "user"
        ? buildSentence`Asked ${formatQuote(lastUserItem.text.replace(/\.$/, ""), 60)}, the`
        : buildSentence`The`;
    const query =
      queries.length > 0 ? buildSentence`for ${formatQuote(queries.join("; "), 50)}` : buildSentence`with no query`;
    const noMatch = searches.some(({ pending }) => pending)
      ? "the app has no search result to return"
      : "gets no new tool";
    const sentence = buildSentence`${prefix} model searches ${query}, and ${found.length > 0 ? buildSentence`the app finds ${formatNames(found)}` : noMatch}.`;
    return { title: "The model searches", sentence, focus: { kind: "found", tools: found } };
  }

  const states = step.calls.filter((call) => call.kind === "tool");
  const isCallable = (state: ToolState): boolean =>
    state === "up front" || (state === "loaded" && (inlineTools.size > 0 || step.target.support !== "not-callable"));
  const guessed = states.flatMap(({ call, state }) => (isCallable(state) ? [] : call.name));
  if (guessed.length > 0) {
    const sentence = buildSentence`The model calls ${formatNames(guessed)} without having it as a tool, so the call is a guess.`;
    const title = step.outcome?.title ?? "The model calls a tool that is not loaded";
    return { title, sentence, isProblem: true, focus: { kind: "stuck", tools: guessed } };
  }
  const via = states.find((call) => call.via)?.via;
  if (via && step.outcome?.kind === "bad-arguments") {
    const sentence = buildSentence`The endpoint checks only the schema of ${formatNames([via.name])}, so the app itself has to reject the wrong arguments to ${formatNames(tools)}.`;
    return { title: "The arguments do not fit the tool", sentence, isProblem: true, focus: { kind: "stuck", tools } };
  }
  const how = via ? buildSentence`through ${formatNames([via.name])}` : "like any other tool";
  const loaded = states.some(({ state }) => state === "loaded");
  const times = tools.length > new Set(tools).size ? `, in ${tools.length} parallel calls` : "";
  const also = searches.length > 0 ? ", and searches for more" : "";
  const sentence = loaded
    ? buildSentence`With the schema in its prompt, the model calls ${formatNames(tools)} ${how}${times}${also}.`
    : buildSentence`The model calls ${formatNames(tools)} directly, since the schema was in the prompt from the start${times}${also}.`;
  return {
    title: `The model calls ${loaded ? "a loaded tool" : "a tool"}`,
    sentence,
    focus: { kind: "called", tools },
  };
}

export function buildReplySlide(slideTurn: SlideTurn, sent: SentTurn): SlideContent {
  const { step, request, previous } = slideTurn;
  const { reply, response } = sent;
  const title = step.outcome?.title ?? "The model answers";
  if (reply.stop === "failed") {
    const { status } = response;
    const how = status >= 400 ? `with status ${status}` : "with no answer from the model";
    const sentence = buildSentence`Request ${String(slideTurn.number)} fails ${how}${reply.error ? buildSentence`: ${formatQuote(reply.error, 140)}` : "."}`;
    return { title, sentence, isProblem: true, excerpt: buildRejectionExcerpt(slideTurn, sent) };
  }

  const excerpt = buildReplyExcerpt(slideTurn, sent);
  if (reply.stop === "cap" || reply.stop === "cut") {
    const sentence = buildSentence`The reply ${reply.stop === "cap" ? "reaches the output cap" : "breaks off"} before it is complete, so the run cannot go on from it.`;
    return { title, sentence, isProblem: true, excerpt };
  }
  if (request && step.calls.length > 0) return { ...buildCallSlide(slideTurn, request.analysis), excerpt };

  const replyPhrase =
    reply.text.trim() === "" ? buildSentence`says nothing.` : buildSentence`answers: ${formatQuote(reply.text, 120)}`;
  if (step.outcome)
    return { title, sentence: buildSentence`The model calls no tool and ${replyPhrase}`, isProblem: true, excerpt };
  const results = previous?.step.calls.filter((call) => call.kind === "tool") ?? [];
  const kind = results.some(({ from }) => from === "sample") ? "sample result" : "result";
  const prefix = results.length > 0 ? `Given the tool's ${kind}, the` : "The";
  return { title, sentence: buildSentence`${prefix} model ${replyPhrase}`, excerpt };
}
