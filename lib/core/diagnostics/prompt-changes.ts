import { getCacheSettings, isStrippedSystemText } from "@/lib/core/cache/cache-prompt";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { createSplice } from "@/lib/core/json/rewrites";
import { getTextAtPath } from "@/lib/core/json/scan";
import { computeMinimalEdit, insertItems, RawJson, removeValue, setValue } from "@/lib/core/json/splice";
import { asObject, type JsonPath } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import type { RequestAnalysis } from "@/lib/core/prompt/request-analysis";
import { computeVisibility } from "@/lib/core/prompt/visibility";
import { findBreakpoints, isInMessages } from "@/lib/core/surfaces/messages/messages-options";
import { getReturnedToolNames, pairCalls, type HistorySpan } from "@/lib/core/surfaces/pair-calls";
import {
  getLeadingSystemItems,
  isLoader,
  type ConversationItem,
  type DeclaredTool,
  type RequestView,
} from "@/lib/core/surfaces/request-view";
import { createWeakMemo } from "@/lib/core/util/memo";
import type { CheckContext, DetectedProblem, PreviousRequest } from "./rules";

/** What the model is shown of an item. Moving a breakpoint, or writing a string as a block, changes none of it. */
function getVisibleContent(item: ConversationItem): unknown[] {
  if (item.kind === "call")
    return [item.call.name, toCompactJson(tryParseJson(item.call.arguments) ?? item.call.arguments)];
  if (item.kind === "attachment") return [item.hash];
  return isLoader(item) ? [item.text, getReturnedToolNames(item).join()] : [item.text];
}

function isSameItem(a: ConversationItem, b: ConversationItem): boolean {
  if (a === b) return true;
  const other = getVisibleContent(b);
  return a.kind === b.kind && getVisibleContent(a).every((part, index) => part === other[index]);
}

/** Reasoning is left out, since servers drop that of earlier turns themselves. */
function getHistoryItems(spans: HistorySpan[]): ConversationItem[] {
  return spans.flatMap(({ items }) => items).filter(({ kind }) => kind !== "reasoning");
}

const NOUNS: Partial<Record<ConversationItem["kind"], string>> = {
  call: "call",
  result: "result",
  addition: "list of added tools",
};

/** The first entry of the previous request that this one does not repeat. */
export function checkHistoryChanged(view: RequestView, previous: RequestView): DetectedProblem | undefined {
  if (view.stored.length + previous.stored.length > 0) return undefined;
  const [spans, previousSpans] = [pairCalls(view).spans, pairCalls(previous).spans];
  const sharedCount = spans.findIndex((span, index) => span !== previousSpans[index]);
  if (sharedCount < 0) return undefined;
  const before = getHistoryItems(previousSpans.slice(sharedCount));
  const changedItem = getHistoryItems(spans.slice(sharedCount)).find(
    (item, index) => before[index] && !isSameItem(before[index], item),
  );
  if (!changedItem) return undefined;
  const message = `The history is rewritten: this ${NOUNS[changedItem.kind] ?? "message"} is not what the previous request had here.`;
  return { rule: "history-changed", path: changedItem.path, message };
}

type Tools = readonly DeclaredTool[];

const QUOTED_LENGTH = 30;

function isSameTool(a: DeclaredTool | undefined, b: DeclaredTool | undefined): boolean {
  if (!a || !b || a.name !== b.name || a.description !== b.description || a.deferred !== b.deferred) return false;
  return a.parameters === b.parameters || toCompactJson(a.parameters) === toCompactJson(b.parameters);
}

function findFirstToolDifference(
  before: Tools,
  after: Tools,
): Pick<DetectedProblem, "tool" | "path" | "message"> | undefined {
  const longer = before.length > after.length ? before : after;
  const index = longer.findIndex((_, itemIndex) => !isSameTool(before[itemIndex], after[itemIndex]));
  if (index < 0) return undefined;
  const [previousValue, currentValue] = [before[index], after[index]];
  const path = currentValue?.path ?? ["tools"];
  if (previousValue && (!currentValue || !after.some(({ name }) => name === previousValue.name))) {
    return { tool: previousValue.name, path, message: `${previousValue.name} was here in the previous request.` };
  }
  const tool = currentValue?.name;
  if (previousValue?.name === tool) return { tool, path, message: `${tool} differs from the previous request.` };
  const moved = before.some(({ name }) => name === tool);
  return { tool, path, message: `${tool} ${moved ? "has moved" : "is new here"} since the previous request.` };
}

/** Comparing thousands of schemas on each keystroke in the conversation would cause visible lag. */
const differenceMemo = createWeakMemo<ReturnType<typeof findFirstToolDifference>>();

function restorePreviousValue(text: string, path: JsonPath, previous: PreviousRequest): string {
  const old = getTextAtPath(previous.getText(), path);
  return old === undefined ? removeValue(text, path) : setValue(text, path, new RawJson(old));
}

/** False if restoring `before` would remove a tool that the conversation has since found or called. */
function canRestore({ view, exchanges, returned }: CheckContext, before: Tools): boolean {
  const previousNames = new Set(before.map(({ name }) => name));
  const used = new Set([...returned, ...exchanges.map(({ call }) => call.name)]);
  return (
    [...before, ...view.tools].every(({ path }) => path[0] === "tools") &&
    view.tools.every(({ name }) => previousNames.has(name) || !used.has(name))
  );
}

function checkToolsChanged(checked: CheckContext, previous: PreviousRequest): DetectedProblem | undefined {
  const { view, target } = checked;
  const before = previous.analysis.view.tools;
  if (before === view.tools) return undefined;
  const found = differenceMemo(view.tools, [before], () => findFirstToolDifference(before, view.tools));
  if (!found) return undefined;

  // Both lists are evaluated against the previous conversation, so that only a change of tools causes a difference.
  const getCallableTools = (tools: Tools): Tools =>
    computeVisibility({ ...previous.analysis.view, tools }, target).callable;
  const inPrompt = findFirstToolDifference(getCallableTools(before), getCallableTools(view.tools));
  const fix = canRestore(checked, before)
    ? {
        label: "Restore the previous tools",
        splice: createSplice([], (text) => restorePreviousValue(text, ["tools"], previous)),
      }
    : undefined;
  return inPrompt ? { rule: "tools-changed", ...inPrompt, fix } : { rule: "deferred-tools-changed", ...found, fix };
}

export function checkSystemChanged(
  { view, target }: CheckContext,
  previous: PreviousRequest,
  previousName = "the previous request",
): DetectedProblem | undefined {
  const [before, after] = [getLeadingSystemItems(previous.analysis.view), getLeadingSystemItems(view)];
  const index = (before.length > after.length ? before : after).findIndex((_, itemIndex) => {
    const texts = [before[itemIndex]?.text, after[itemIndex]?.text];
    return texts[0] !== texts[1] && !texts.every((text) => isStrippedSystemText(text, target.cache));
  });
  if (index < 0) return undefined;
  const [previousValue, currentValue] = [before[index]?.text ?? "", after[index]?.text ?? ""];
  const start = previousValue.lastIndexOf(" ", computeMinimalEdit(previousValue, currentValue).start - 1) + 1;
  const quoteExcerpt = (text: string): string =>
    text.length > start
      ? JSON.stringify(text.slice(start, start + QUOTED_LENGTH) + (text.length > start + QUOTED_LENGTH ? "…" : ""))
      : "nothing";

  const restoreSystemPrompt = (text: string): string => {
    if (view.surface === "messages") return restorePreviousValue(text, ["system"], previous);
    const old = previous.getText();
    const bare = after.reduceRight(
      (updatedText, { path }) => (path.length > 1 ? removeValue(updatedText, path) : updatedText),
      text,
    );
    const topLevelPath = [...after, ...before].find(({ path }) => path.length === 1)?.path;
    return before.reduce(
      (updatedText, { path: [key = "", entryIndex] }) =>
        typeof entryIndex === "number"
          ? insertItems(updatedText, [key], [new RawJson(getTextAtPath(old, [key, entryIndex]) ?? "")], entryIndex)
          : updatedText,
      topLevelPath ? restorePreviousValue(bare, topLevelPath, previous) : bare,
    );
  };
  return {
    rule: "system-changed",
    path: after[index]?.path ?? [],
    message: `The system prompt has ${quoteExcerpt(currentValue)} where ${previousName} had ${quoteExcerpt(previousValue)}.`,
    fix: { label: "Restore the previous system prompt", splice: createSplice([], restoreSystemPrompt) },
  };
}

const SETTING_NAMES = { model: "model", speed: "speed", effort: "reasoning effort", thinking: "thinking setting" };

function findSettingChanges(current: RequestAnalysis, previous: RequestAnalysis): DetectedProblem[] {
  const [after, before] = [getCacheSettings(current), getCacheSettings(previous)];
  // Each model has its own defaults, so a changed model is the only cause.
  const keys = after.model === before.model ? (["speed", "effort", "thinking"] as const) : (["model"] as const);
  return keys
    .filter((key) => after[key] !== before[key])
    .map((key) => ({
      rule: `${key}-changed`,
      path: asObject(current.body)?.[key] === undefined ? [] : [key],
      message: `The ${SETTING_NAMES[key]} is ${after[key]}, and the previous request's was ${before[key]}.`,
    }));
}

/**
 * With explicit cache breakpoints, changing `tool_choice` invalidates the messages but not the tools or the system
 * prompt.
 */
function checkToolChoiceChanged(
  { view, target }: CheckContext,
  { body, view: before }: RequestAnalysis,
): DetectedProblem | undefined {
  const [currentValue, previousValue] = [view, before].map(({ toolChoice }) =>
    typeof toolChoice === "string" ? toolChoice : toolChoice.name,
  );
  if (currentValue === previousValue || !target.cache.marked) return undefined;
  if (!findBreakpoints(body, before).some(isInMessages)) return undefined;
  return {
    rule: "choice-changed",
    path: ["tool_choice"],
    message: `tool_choice is ${currentValue}, and the previous request's was ${previousValue}.`,
  };
}

/** The differences from `previous` that can invalidate a cached prefix, in the order of the prompt. */
export function findPromptChanges(checked: CheckContext, previous: PreviousRequest): DetectedProblem[] {
  return [
    findSettingChanges(checked, previous.analysis),
    checkToolsChanged(checked, previous),
    checkSystemChanged(checked, previous),
    checkHistoryChanged(checked.view, previous.analysis.view),
    checkToolChoiceChanged(checked, previous.analysis),
  ].flatMap((problem) => problem ?? []);
}
