import type { ToolDefinition } from "@/lib/core/catalog/tool";
import { setKey, type JsonObject } from "@/lib/core/json/value";
import { extractRuns, splitRun } from "@/lib/core/search/words";
import { buildSearchQuery, rankTools } from "./choose-tool";
import { fillArguments } from "./fill-arguments";
import { findCallableToolByName, type ModelAction, type ModelContext, type ToolExchange } from "./model-context";
import { planStep, type StepState } from "./plan-step";
import { readSlots } from "./read-slots";
import { readStep, type TaskStep } from "./read-step";
import { readTask } from "./read-task";
import { collectRecalledValues } from "./recall-values";
import { isFreeText } from "./score-mention";
import { getResultError, writeAnswer } from "./write-answer";

/** Resolves "it" in "Cancel it": the entity whose id the `previous` call took, or else the last word of its name. */
function resolvePronoun(step: TaskStep, previous?: ToolExchange): TaskStep {
  const refers = /\b[a-z]+ (it|them)\b(?<!\b(is|will|do|does|was|that|because|if) it)/i.test(step.task);
  if (!previous || step.script || !refers) return step;
  const { name, arguments: argumentsText } = previous.call;
  const subject =
    /"([a-z]+)_?(?:[iI]d|[nN]umber)":/.exec(argumentsText)?.[1] ?? extractRuns(name).flatMap(splitRun).at(-1);
  return { ...readStep(`${step.task} ${subject}`), text: step.text, hedged: step.hedged };
}

/** A search tool declared without parameters has no query argument, so it gets no arguments. */
export function createSearchAction(step: TaskStep, search: ToolDefinition): ModelAction {
  const slots = readSlots(search.parameters).filter(({ type, schema }) => type === "string" && !schema.enum);
  const slot = slots.find(({ required }) => required) ?? slots.find(isFreeText) ?? slots[0];
  const [values = {}] = fillArguments(search, "", { forced: true }).calls;
  if (slot) setKey(values, slot.key, slot.many ? [buildSearchQuery(step)] : buildSearchQuery(step));
  return { text: "", calls: [{ name: search.name, arguments: values }] };
}

function createCallAction({ name }: ToolDefinition, calls: JsonObject[], { parallel }: ModelContext): ModelAction {
  return { text: "", calls: calls.slice(0, parallel ? undefined : 1).map((values) => ({ name, arguments: values })) };
}

type PlannedAction = StepState & { action: ModelAction; step: TaskStep };

/**
 * Replays the conversation against the task's steps and acts on the first incomplete one. A step gets one search and
 * one round of calls, so every task terminates.
 */
export function planNextAction(modelContext: ModelContext): PlannedAction {
  const task = readTask(modelContext);
  const { search } = modelContext;
  const isCall = ({ call }: ToolExchange): boolean => call.name !== search?.name;
  const history = task.previousExchanges.filter(isCall);
  const completed: ToolExchange[] = [];
  let remaining = task.exchanges;
  let state: StepState & { step: TaskStep } = { step: readStep(""), context: {}, searches: [] };
  const planAnswer = (closing?: string): PlannedAction => ({
    ...state,
    action: { text: writeAnswer(completed, closing), calls: [] },
  });

  for (const taskStep of task.steps) {
    const previous = completed.at(-1) ?? history.at(-1);
    const step = resolvePronoun(taskStep, previous);
    const callIndex = remaining.findIndex((exchange) => isCall(exchange) || exchange.call.name === step.script?.name);
    const first = remaining[callIndex];
    const start = task.exchanges.length - remaining.length;
    const replies = task.replies.filter(({ after }) => after >= start && (!first || after <= start + callIndex));
    const context = { recalledValues: collectRecalledValues([...history, ...completed]), replies };
    state = { step, context, searches: first ? remaining.slice(0, callIndex) : remaining, previous };
    if (!first) {
      if (modelContext.choice === "none")
        return planAnswer("I may not call a tool in this reply, so I cannot do that.");
      const plan = task.ordersSearch && task.exchanges.length === 0 ? "search" : planStep(step, modelContext, state);
      if (plan === "search") return search ? { ...state, action: createSearchAction(step, search) } : planAnswer();
      return "tool" in plan
        ? { ...state, action: createCallAction(plan.tool, plan.calls, modelContext) }
        : planAnswer(plan.say);
    }
    const tool = findCallableToolByName(modelContext, first.call.name);
    const filled = tool && !step.script ? fillArguments(tool, step.text, context) : undefined;
    const expected = filled?.open.length === 0 ? filled.calls : [{}];
    const madeCalls = remaining
      .slice(callIndex, callIndex + expected.length)
      .filter(({ call }) => call.name === first.call.name);
    completed.push(...madeCalls);
    remaining = remaining.slice(callIndex + madeCalls.length);
    if (madeCalls.some(getResultError)) return planAnswer(taskStep === task.steps.at(-1) ? "" : "I stopped there.");
    if (tool && madeCalls.length < expected.length && remaining.length === 0 && modelContext.choice !== "none")
      return { ...state, action: createCallAction(tool, expected.slice(madeCalls.length), modelContext) };
  }
  completed.push(...remaining.filter(isCall));
  const idleMessage = "Tell me what you would like done, and I will look for a tool that does it.";
  return planAnswer(completed.length > 0 ? "" : idleMessage);
}

/** The scripted model. Deterministic: the same `modelContext` always gives the same action. */
export function decideAction(modelContext: ModelContext): ModelAction {
  const { choice, search, upFront, loaded } = modelContext;
  const { action, step, context, searches } = planNextAction(modelContext);
  const forced = typeof choice === "object" ? choice.name : undefined;
  const [called] = action.calls;
  if (choice === "auto" || choice === "none" || (called && (forced ?? called.name) === called.name)) return action;

  const best = forced
    ? findCallableToolByName(modelContext, forced)
    : rankTools(step, modelContext, searches, context)[0]?.tool;
  // A call is required even if the model is unsure after searching; a second search would return the same tools.
  const mustGuess = !forced && best && searches.length > 0 && action.text.endsWith("?");
  if (search && (forced ?? search.name) === search.name && !mustGuess) return createSearchAction(step, search);
  const tool = best ?? loaded[0] ?? upFront[0];
  return tool
    ? createCallAction(tool, fillArguments(tool, step.text, { ...context, forced: true }).calls, modelContext)
    : action;
}
