import { asArray } from "@/lib/core/json/value";
import { extractContentWords } from "@/lib/core/search/words";
import type { FollowUp } from "./argument-form";
import type { UnresolvedSlot } from "./fill-arguments";
import type { ToolExchange } from "./model-context";
import { findLeadingVerb } from "./split-steps";
import { describeValue } from "./write-answer";

// The model is stateless, so it recovers its question by parsing its previous answer.

const MAX_OFFERED_TOOLS = 3;
const CLARIFICATION_PATTERN = /^(?:To call (\S+) I need .*|(?:I am not sure what to call\. )?Shall I use (.*))\?$/m;
const YES = /^\W*((yes|yeah|yep|sure|ok(ay)?|go ahead|do it|please do|correct)\b\W*)+(please\W*)?/i;
const NO_ANSWER = /^\W*(no|nope|never|not|don['’]?t|stop|wait|forget|thanks?|hi|hello|i don['’]?t)\b/i;
/** Matches a question such as "OK?", or an empty reply such as ".". */
const NO_STATEMENT = /[?？]\s*$|^[\s.]*$/;

const formatList = (items: string[], type?: "disjunction"): string =>
  new Intl.ListFormat("en-GB", { type }).format(items);

export function formatToolQuestion(names: string[]): string {
  const question = `Shall I use ${formatList(names.slice(0, MAX_OFFERED_TOOLS), "disjunction")}?`;
  return names.length > 1 ? `I am not sure what to call. ${question}` : question;
}

export function formatValuesQuestion(name: string, unresolved: UnresolvedSlot[]): string {
  const labels = unresolved.map(({ slot: { key, schema }, guess }) => {
    if (guess !== undefined) return `${key} (perhaps ${describeValue(guess, 1)})`;
    return schema.enum ? `${key} (such as ${describeValue(asArray(schema.enum))})` : key;
  });
  return `To call ${name} I need ${formatList(labels)}. What should ${unresolved.length > 1 ? "they" : "it"} be?`;
}

/** Parses `followUp` as the reply to the question in `answer`. Undefined if it declines or makes a new request. */
export function readFollowUp(answer: string, followUp: string): FollowUp | undefined {
  const [, pendingTool, offered = ""] = CLARIFICATION_PATTERN.exec(answer) ?? [];
  const text = followUp.replace(YES, "").trim().replace(/\.$/, "");
  if (NO_ANSWER.test(text) || NO_STATEMENT.test(followUp)) return undefined;
  const names = offered.split(/, | or /);
  const named = names.find((name) => text === name || extractContentWords(text).includes(name));
  const tool = pendingTool ?? named ?? (YES.test(followUp) ? names[0] : undefined);
  const isNewCommand = pendingTool && text.includes(" ") && findLeadingVerb(text) && !/^use\b/i.test(text);
  return tool && !isNewCommand ? { tool, text: text.replace(named ?? "", ""), isValue: !!pendingTool } : undefined;
}

export function explainFailedSearch(
  query: string,
  searches: ToolExchange[],
  isCallable: (name: string) => boolean,
): string {
  const unavailable = searches.flatMap((search) => search.unavailable);
  const returned = searches.flatMap((search) => search.returnedTools);
  const uncallable = returned.filter((name) => !isCallable(name));
  const formatNames = (names: string[]): string => formatList(names.slice(0, 5));
  if (uncallable.length > 0)
    return `The search returned ${formatNames(uncallable)}, but ${uncallable.length > 1 ? "they are" : "it is"} not among the tools that I can call.`;
  if (unavailable.length > 0)
    return `The search named ${formatNames(unavailable)}, but no schema came with ${unavailable.length > 1 ? "them" : "it"}, so I cannot make the call.`;
  if (returned.length > 0) return `The search loaded ${formatNames(returned)}, but nothing there fits "${query}".`;
  if (searches.some(({ text }) => text.includes("tool_reference")))
    return "The search result holds references as plain text, so no tool was loaded.";
  return `I searched for "${query}" and found no tool that can do that.`;
}
