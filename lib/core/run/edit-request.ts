import type { ToolDefinition } from "@/lib/core/catalog/tool";
import { joinChunks, type RequestChunk } from "@/lib/core/json/chunks";
import { insertItems, removeValue, setValue } from "@/lib/core/json/splice";
import { asArray } from "@/lib/core/json/value";
import type { Method } from "@/lib/core/methods/method";
import type { RequestAnalysis } from "@/lib/core/prompt/request-analysis";
import { getQuirks } from "@/lib/core/providers/providers";
import { findResult } from "@/lib/core/surfaces/pair-calls";
import type { RequestView, ToolCall, ToolReference } from "@/lib/core/surfaces/request-view";
import type { CallResult } from "@/lib/core/surfaces/surface";
import { SURFACES, withQuirks } from "@/lib/core/surfaces/surfaces";
import { replaceOutputCap, requireCall } from "@/lib/core/surfaces/write-request";
import { spliceTools, withTools } from "./declare-tools";
import { spliceRequest, splitRequest } from "./request-chunks";
import { getFoundNames, type Ranking, type ResultSource } from "./run";
import type { AnalyzedRequest, TurnAnalysis } from "./turn-analysis";

interface MatchEdit {
  kind: "match";
  call: ToolCall;
  name: string;
  returned: boolean;
}

/** What the run's controls can change in a request. */
export type RequestEdit =
  | MatchEdit
  | { kind: "result"; call: ToolCall; text: string }
  | { kind: "up-front"; name: string }
  | { kind: "output-cap"; cap: number }
  | { kind: "require-call" }
  | { kind: "say"; text: string };

function withResult(
  request: readonly RequestChunk[],
  { view }: RequestAnalysis,
  result: CallResult,
): readonly RequestChunk[] {
  const item = findResult(view, result.call);
  const [key, value] = SURFACES[view.surface].getResultMember({ ...result, quirks: getQuirks(view.model) });
  return item
    ? spliceRequest(request, (text) => setValue(text, [...item.path, key], value), Number(item.path[1]))
    : request;
}

/** The ranking of `call`, if it is a search of the last reply and Deferlab answered it. */
function findRanking(results: readonly ResultSource[], view: RequestView, call: ToolCall): Ranking | undefined {
  const calls = view.items.flatMap((item) => (item.kind === "call" && item.call.kind !== "hosted" ? item.call : []));
  const source = results[calls.slice(-results.length).findIndex(({ id }) => id === call.id)];
  return source?.from === "search" ? source.ranking : undefined;
}

/** Adds a match to a search's result in rank order, or removes it, so that the opposite edit restores the request. */
function withMatch(
  { request, results = [] }: TurnAnalysis,
  { analysis, scope }: AnalyzedRequest,
  method: Method,
  { call, name, returned }: MatchEdit,
): readonly RequestChunk[] {
  const { view } = analysis;
  const result = findResult(view, call);
  if (!result) return request;
  const entries: ToolReference[] = [...result.references, ...result.definitions];
  const inlineTools = analysis.inlineTools.get(result) ?? [];
  const loads: ToolReference[] = [...entries, ...inlineTools];
  const removed = loads.find((load) => (load.name ?? load.misnamed?.name) === name);
  const tool = returned && !removed && !analysis.returned.has(name) ? scope.findable.get(name) : undefined;
  if (returned ? !tool : !removed) return request;
  const added = tool ? [tool] : [];
  const quirks = getQuirks(view.model);
  const ranking = findRanking(results, view, call);
  const rankedNames = ranking?.matches.map((match) => match.name) ?? [];
  const getRank = (toolName = name): number => rankedNames.indexOf(toolName) + 1 || Infinity;
  const next = loads.find((load) => getRank(load.name) > getRank(name));

  // The other entries, which may have been edited, are left alone. An empty result has a form of its own.
  if (entries.length > (returned ? 0 : 1)) {
    const [key, value] = SURFACES[view.surface].getResultMember({ ...method.answerSearch(call, added, []), quirks });
    const insertIndex = Number(next?.path[result.path.length + 1] ?? Infinity);
    const applyChange = (text: string): string =>
      removed ? removeValue(text, removed.path) : insertItems(text, [...result.path, key], asArray(value), insertIndex);
    return spliceRequest(request, applyChange, Number(result.path[1]));
  }

  const tools: ToolDefinition[] = inlineTools.flatMap((inline) =>
    inline === removed ? [] : inline === next ? [...added, inline] : inline,
  );
  if (!next) tools.push(...added);
  const found = (ranking ? getFoundNames(ranking) : []).filter((each) => each !== name && analysis.returned.has(each));
  const edited = withResult(request, analysis, method.answerSearch(call, tools, found));
  if (removed)
    return method
      .selectAddedTools([removed])
      .reduce((chunks, { path }) => spliceTools(chunks, (text) => removeValue(text, path.slice(1))), edited);
  const laterResults = view.items.slice(view.items.indexOf(result) + 1).filter((item) => item.kind === "result");
  const following = next ?? laterResults.flatMap((item) => analysis.inlineTools.get(item) ?? [])[0];
  return withTools(
    edited,
    view.surface,
    method.selectAddedTools(added),
    quirks,
    following && Number(following.path[1]),
  );
}

function withUpFront(
  request: readonly RequestChunk[],
  { analysis: { view }, scope }: AnalyzedRequest,
  name: string,
): readonly RequestChunk[] {
  const tool = scope.findable.get(name);
  if (!tool) return request;
  const fullText = joinChunks(request);
  const path = view.tools.find((declared) => declared.name === name)?.path;
  return splitRequest(
    path
      ? removeValue(removeValue(fullText, [...path, "defer_loading"]), [...path, "function", "defer_loading"])
      : insertItems(
          fullText,
          ["tools"],
          [withQuirks(SURFACES[view.surface], getQuirks(view.model)).declareTool(tool, false)],
        ),
  );
}

/** Each edit is a splice, so the rest of a hand-edited request stays as it is. Text that is not JSON is left alone. */
export function editRequest(step: TurnAnalysis, method: Method, edit: RequestEdit): readonly RequestChunk[] {
  const { request, read } = step;
  if (!read) return request;
  const { surface, items } = read.analysis.view;
  switch (edit.kind) {
    case "match":
      return withMatch(step, read, method, edit);
    case "result":
      return withResult(request, read.analysis, { call: edit.call, tools: [], text: edit.text });
    case "up-front":
      return withUpFront(request, read, edit.name);
    case "output-cap":
      return spliceRequest(request, (text) => replaceOutputCap(surface, text, edit.cap));
    case "require-call":
      return spliceRequest(request, (text) => requireCall(surface, text));
    case "say": {
      const last = items.at(-1);
      if (last?.kind === "user" && last.text === edit.text) return request;
      const path = [SURFACES[surface].keys.conversation];
      return spliceRequest(request, (text) => insertItems(text, path, [{ role: "user", content: edit.text }]));
    }
  }
}
