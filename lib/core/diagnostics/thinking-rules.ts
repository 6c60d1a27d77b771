import { isStrippedSystemText } from "@/lib/core/cache/cache-prompt";
import { asArray, asObject, getValueAtPath } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import type { RequestAnalysis } from "@/lib/core/prompt/request-analysis";
import { hasRestriction } from "@/lib/core/providers/providers";
import { getLeadingSystemItems } from "@/lib/core/surfaces/request-view";
import { checkHistoryChanged } from "./prompt-changes";
import type { CheckContext, DetectedProblem } from "./rules";

const THINKING_TYPES: unknown[] = ["thinking", "redacted_thinking"];

/** The previous reply ran a hosted tool between two thinking blocks, and its replay has those blocks side by side. */
function* findStrippedBlocks({ body }: CheckContext, previous: RequestAnalysis): Generator<DetectedProblem> {
  if ((previous.delivery?.passCount ?? 1) === 1) return;
  const path = ["messages", asArray(asObject(previous.body)?.messages).length, "content"];
  const types = asArray(getValueAtPath(body, path)).map((block) => asObject(block)?.type);
  const index = types.findIndex(
    (type, each) => THINKING_TYPES.includes(type) && THINKING_TYPES.includes(types[each - 1]),
  );
  if (index < 0 || types.includes("server_tool_use") || types.includes("mcp_tool_use")) return;
  const message = "The server's tool call and its result were removed from between two signed thinking blocks.";
  yield { rule: "stripped-blocks", path: [...path, index], message };
}

/** The server compares tools as a set, and ignores deferred ones. */
function serializeUpFrontTools({ view }: RequestAnalysis): string {
  return view.tools
    .filter(({ deferred }) => !deferred)
    .map(({ name, description, parameters }) => toCompactJson([name, description, parameters]))
    .sort()
    .join();
}

function serializeSystemPrompt({ view, target }: RequestAnalysis): string {
  const texts = getLeadingSystemItems(view).map(({ text }) => text.trim());
  return texts.filter((text) => !isStrippedSystemText(text, target.cache)).join("\n");
}

function findPrefixEdit(current: RequestAnalysis, previous: RequestAnalysis): DetectedProblem | undefined {
  const rule = "edited-prefix";
  if (serializeUpFrontTools(current) !== serializeUpFrontTools(previous))
    return { rule, path: ["tools"], message: "The tools changed before a replayed thinking block." };
  if (serializeSystemPrompt(current) !== serializeSystemPrompt(previous))
    return { rule, path: ["system"], message: "The system prompt changed before a replayed thinking block." };
  const path = checkHistoryChanged(current.view, previous.view)?.path;
  return path && { rule, path, message: "The history changed before a replayed thinking block." };
}

function* findEditedPrefix(checked: CheckContext, previous: RequestAnalysis): Generator<DetectedProblem> {
  const { body, view, target, delivery } = checked;
  // A request that was accepted has no such edit, so the comparison is skipped for nearly every turn of a log.
  if (delivery?.failed === false || view.stored.length > 0) return;
  if (!hasRestriction(target.model, "edited-prefix") || previous.target.model !== target.model) return;
  if (getValueAtPath(body, ["thinking", "block_binding", "prefix_mismatch_behavior"]) === "drop_block") return;
  const lastThinking = view.items.findLast(({ kind }) => kind === "reasoning");
  const edit = lastThinking && findPrefixEdit(checked, previous);
  if (edit && Number(edit.path[1] ?? -1) < Number(lastThinking.path[1])) yield edit;
}

/** A thinking block's signature covers what precedes it, so these rules compare a request with the previous one. */
export function* findThinkingProblems(checked: CheckContext): Generator<DetectedProblem> {
  const previous = checked.previous?.analysis;
  if (!previous || checked.view.surface !== "messages") return;
  yield* findStrippedBlocks(checked, previous);
  yield* findEditedPrefix(checked, previous);
}
