// One module, so that these are one download.
export { answerCalls, answerToolCall } from "./answer-calls";
export { describeCalls, describeHostedSearches } from "./describe-calls";
export { classifyOutcome } from "./outcome";
export { runTurnSearches } from "./search-step";
