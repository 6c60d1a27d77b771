import type { CheckContext, DetectedProblem, Fix } from "@/lib/core/diagnostics/rules";
import { createRemoveSplice, createSetSplice, createSplice, type Splice } from "@/lib/core/json/rewrites";
import { getTextAtPath } from "@/lib/core/json/scan";
import { insertItems, RawJson, removeValue, setValue } from "@/lib/core/json/splice";
import { asArray, asObject, getValueAtPath, type JsonValue } from "@/lib/core/json/value";
import { isResultBlock } from "@/lib/core/surfaces/messages/read-messages";
import { getResultEntryIndexes, type DeclaredTool } from "@/lib/core/surfaces/request-view";
import { isSearch } from "@/lib/core/surfaces/search-tool";
import { formatCount } from "@/lib/core/util/numbers";
import { findBreakpointProblems } from "./breakpoint-rules";
import { findReferenceProblems } from "./reference-rules";
import { findSearchToolProblems } from "./search-tool-rules";
import { findDeclaredFunction, hasDeferFlag } from "./tool-entries";

/** Moves the list item at index `from` to just after the item at the greater index `after`. */
export function moveItemAfter(text: string, from: number, after: number): string {
  return removeValue(insertItems(text, [], [new RawJson(getTextAtPath(text, [from]) ?? "null")], after + 1), [from]);
}

function* findBlockOrderProblems({ body, view }: CheckContext): Generator<DetectedProblem> {
  // Taken from `view`, which may hold only the items that are new in this turn.
  for (const messageIndex of getResultEntryIndexes(view)) {
    const message = getValueAtPath(body, ["messages", messageIndex]);
    const blocks = asArray(asObject(message)?.content);
    const lastResultIndex = blocks.findLastIndex(isResultBlock);
    const earlyIndexes = blocks.flatMap((block, index) =>
      index < lastResultIndex && !isResultBlock(block) ? index : [],
    );
    if (earlyIndexes[0] === undefined || asObject(message)?.role !== "user") continue;
    const list = ["messages", messageIndex, "content"];
    const moveBlocks = (text: string): string =>
      earlyIndexes.reduce(
        (currentText, index, movedCount) => moveItemAfter(currentText, index - movedCount, lastResultIndex),
        text,
      );
    yield {
      rule: "text-before-result",
      path: [...list, earlyIndexes[0]],
      message: "A message's results must come before its other blocks.",
      fix: { label: "Move it after the results", splice: createSplice(list, moveBlocks) },
    };
  }
}

/** A hosted call may have no result while its reply is paused, or is followed only by the client's results. */
function* findHostedCallProblems({ view, exchanges }: CheckContext): Generator<DetectedProblem> {
  // An attachment with a longer path is inside a result.
  const lastUserItem = view.items.findLast(
    ({ kind, path }) => kind === "user" || (kind === "attachment" && path.length === 4),
  );
  const lastUserIndex = Number(lastUserItem?.path[1] ?? -1);
  for (const [index, { call, path, result }] of exchanges.entries()) {
    if (call.kind !== "hosted" || result?.hosted) continue;
    const next = exchanges[index + 1];
    const isResultUsed = isSearch(call, undefined) && next && findDeclaredFunction(next.call.name, view)?.deferred;
    if (result) {
      const message = `A tool_result answers ${call.id}, which is a call that the server runs and answers itself.`;
      yield { rule: "answered-hosted-call", tool: call.name, path: [...result.path, "tool_use_id"], message };
    } else if (isResultUsed || lastUserIndex > Number(path[1])) {
      const isPending = !isResultUsed && next?.path[1] === path[1] && next?.result?.path[1] === lastUserIndex;
      const message = isPending
        ? `The server has yet to run ${call.id}, so the next message may hold only tool_result blocks.`
        : `The server's result for ${call.id} was dropped from the history. Replay each reply whole.`;
      yield { rule: "hosted-without-result", tool: call.name, path: [...path, "id"], message };
    }
  }
}

const MAX_ANTHROPIC_DEFERRED_TOOLS = 10_000;

function createCacheControlFix(from: DeclaredTool, to: DeclaredTool | undefined): Fix | undefined {
  const source = [...from.path, "cache_control"];
  if (!to || to.cacheControl) return { label: "Remove it", splice: createRemoveSplice(source) };
  const moveCacheControlKey = (text: string): string =>
    removeValue(
      setValue(text, [...to.path, "cache_control"], new RawJson(getTextAtPath(text, source) ?? "null")),
      source,
    );
  return { label: `Move it to ${to.name}`, splice: createSplice([], moveCacheControlKey) };
}

function* findMessagesToolProblems({ view }: CheckContext): Generator<DetectedProblem> {
  const deferred = view.tools.filter(hasDeferFlag);
  const lastUpFront = view.tools.findLast((tool) => tool.kind === "function" && !tool.deferred);
  for (const tool of deferred) {
    if (!tool.cacheControl) continue;
    yield {
      rule: "deferred-cache-control",
      tool: tool.name,
      path: [...tool.path, "cache_control"],
      message: "A deferred tool has cache_control.",
      fix: createCacheControlFix(tool, lastUpFront),
    };
  }
  if (deferred.length > MAX_ANTHROPIC_DEFERRED_TOOLS) {
    const message = `${formatCount(deferred.length)} tools are deferred, and Anthropic takes ${formatCount(MAX_ANTHROPIC_DEFERRED_TOOLS)}.`;
    yield { rule: "too-many-deferred", path: ["tools"], message };
  }
}

export function* findMessagesProblems(request: CheckContext): Generator<DetectedProblem> {
  if (getValueAtPath(request.body, ["max_tokens"]) === undefined) {
    const fix = { label: "Set it to 4096", splice: createSetSplice(["max_tokens"], 4096) };
    yield { rule: "malformed", path: ["max_tokens"], message: "Messages requires max_tokens.", fix };
  }
  yield* findMessagesToolProblems(request);
  yield* findBlockOrderProblems(request);
  yield* findHostedCallProblems(request);
  yield* findBreakpointProblems(request);
  yield* findSearchToolProblems(request, { needsOneUpFront: true });
  yield* findReferenceProblems(request, { isResult: isResultBlock, writeText: (text) => ({ type: "text", text }) });
}

/** Inserts the blocks of `message` into the message at `entryIndex`, if that holds the other results of the reply. */
export function createMergeResultsSplice(
  [message]: JsonValue[],
  entryIndex: number,
  body: JsonValue,
): Splice | undefined {
  const nextMessage = asObject(getValueAtPath(body, ["messages", entryIndex]));
  if (nextMessage?.role !== "user" || !asArray(nextMessage.content).some(isResultBlock)) return undefined;
  return createSplice(["messages"], (text) =>
    insertItems(text, [entryIndex, "content"], asArray(asObject(message)?.content), 0),
  );
}
