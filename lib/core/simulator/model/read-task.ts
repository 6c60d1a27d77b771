import { tryParseJson } from "@/lib/core/json/parse-json";
import { asObject } from "@/lib/core/json/value";
import { extractRuns } from "@/lib/core/search/words";
import type { FollowUp } from "./argument-form";
import { readFollowUp } from "./clarification";
import { fillArguments } from "./fill-arguments";
import { findCallableToolByName, type ConversationRound, type ModelContext, type ToolExchange } from "./model-context";
import { hasOnlyKnownWords, mentionsToolName, readStep, type TaskStep } from "./read-step";
import { findLeadingVerb, splitSteps } from "./split-steps";

const MAX_TEXT_LENGTH = 2000;
const MAX_STEPS = 12;

/** The user's current request, and the calls made for it so far. */
export interface UserTask {
  steps: TaskStep[];
  /** The user said to call the search tool. */
  ordersSearch: boolean;
  exchanges: ToolExchange[];
  /** Each came `after` that many exchanges. */
  replies: (FollowUp & { after: number })[];
  /** The exchanges of previous requests. */
  previousExchanges: ToolExchange[];
}

/** Retains the start and end of a long message, where the request usually is. */
function truncateMiddle(text: string): string {
  return text.length <= MAX_TEXT_LENGTH
    ? text
    : `${text.slice(0, MAX_TEXT_LENGTH / 2)}\n${text.slice(-MAX_TEXT_LENGTH / 2)}`;
}

type JoinedRound = ConversationRound & Pick<UserTask, "replies">;

/** A follow-up that supplies no requested value is a new request. So is a "yes" with words other than values. */
function answersQuestion(reply: FollowUp, { request, replies }: JoinedRound, modelContext: ModelContext): boolean {
  const tool = findCallableToolByName(modelContext, reply.tool);
  const serializeCalls = (all: FollowUp[]): string =>
    JSON.stringify(tool && fillArguments(tool, truncateMiddle(request), { replies: all }).calls);
  const filled = serializeCalls([...replies, reply]);
  if (!reply.isValue) return hasOnlyKnownWords(reply.text, `use call thanks ${reply.tool} ${filled}`);
  return !reply.text.includes(" ") || filled !== serializeCalls(replies);
}

/** A reply to the model's question, or a client's note beside a result ("Tool loaded."), continues the same request. */
function joinRounds(modelContext: ModelContext): JoinedRound[] {
  const joined: JoinedRound[] = [];
  for (const round of modelContext.rounds) {
    const last = joined.at(-1);
    const text = truncateMiddle(round.request);
    const followUp = last && readFollowUp(last.answer, text);
    const reply = followUp && answersQuestion(followUp, last, modelContext) ? followUp : undefined;
    if (last && (reply || (last.exchanges.length > 0 && last.answer === "" && !findLeadingVerb(text)))) {
      if (reply) last.replies.push({ ...reply, after: last.exchanges.length });
      Object.assign(last, { answer: round.answer, exchanges: [...last.exchanges, ...round.exchanges] });
    } else joined.push({ ...round, replies: [] });
  }
  return joined;
}

/** `call create_issue {"title": "x"}` at the start of a line, and any more after "then". */
function readScript(request: string): TaskStep[] {
  const masked = request.replace(/"(?:[^"\\\n]|\\.)*"/g, (text) => "_".repeat(text.length));
  const calls = [
    ...masked.matchAll(/(?:^ *|(?<=\})[ ,;.]*(?:and )?(?:then )?)(?:then )?call +([\w.:-]+) *(?:with *)?(?=\{)/gim),
  ];
  return calls.map(({ 0: command, 1: name = "", index }, callIndex) => {
    const json = request.slice(
      index + command.length,
      masked.lastIndexOf("}", (calls[callIndex + 1]?.index ?? Infinity) - 1) + 1,
    );
    return { ...readStep(name), script: { name, values: asObject(tryParseJson(json)) } };
  });
}

export function readTask(modelContext: ModelContext): UserTask {
  const { search } = modelContext;
  const previousRounds = joinRounds(modelContext);
  const { request = "", exchanges = [], replies = [] } = previousRounds.pop() ?? {};
  const readRequestStep = (text: string): TaskStep => readStep(text, truncateMiddle(request));
  const script = readScript(request);
  const all = script.length > 0 ? script : splitSteps(truncateMiddle(request)).slice(0, MAX_STEPS).map(readRequestStep);
  const others = all.filter((step) => step.script || !search || !mentionsToolName(step, search.name));
  const steps =
    others.length > 0 ? others : all.map(({ text }) => readRequestStep(text.replace(search?.name ?? "", "")));
  return {
    steps: steps.filter(({ text }) => extractRuns(text).length > 0),
    ordersSearch: others.length < all.length,
    exchanges,
    replies,
    previousExchanges: previousRounds.flatMap((round) => round.exchanges),
  };
}
