import type { CheckContext, DetectedProblem } from "@/lib/core/diagnostics/rules";
import { createSplice } from "@/lib/core/json/rewrites";
import { locateEntry } from "@/lib/core/json/scan";
import { setValue } from "@/lib/core/json/splice";
import { asObject } from "@/lib/core/json/value";
import { formatCount } from "@/lib/core/util/numbers";
import { findReferenceProblems } from "./reference-rules";
import { findSearchToolProblems } from "./search-tool-rules";
import { createMoveFlagSplice } from "./tool-entries";

const MAX_OPENAI_TOOLS = 128;

const addType = (entry: string): string =>
  setValue(entry, ["type"], locateEntry(entry, ["function"]) ? "function" : "custom");

function* findChatToolProblems({ view }: CheckContext): Generator<DetectedProblem> {
  for (const tool of view.tools) {
    const { kind, shape, type, nestedFlag, deferred, name, path } = tool;
    if (kind === "function" && shape === "chat" && type === undefined) {
      const fix = { label: "Add it", splice: createSplice(path, addType) };
      yield { rule: "missing-type", tool: name, path, message: "The tool has no type.", fix };
    }
    if (!nestedFlag || deferred) continue;
    yield {
      rule: "nested-flag",
      tool: name,
      undeferredTool: tool,
      path: [...path, "function", "defer_loading"],
      message: "defer_loading is inside function, and belongs beside it.",
      fix: { label: "Move it beside function", splice: createMoveFlagSplice(tool, ["function", "defer_loading"]) },
    };
  }
  if (view.tools.length > MAX_OPENAI_TOOLS) {
    const message = `There are ${formatCount(view.tools.length)} tools, and OpenAI takes ${MAX_OPENAI_TOOLS}.`;
    yield { rule: "too-many-tools", path: ["tools"], message };
  }
}

export function* findChatProblems(request: CheckContext): Generator<DetectedProblem> {
  yield* findChatToolProblems(request);
  yield* findSearchToolProblems(request);
  yield* findReferenceProblems(request, {
    isResult: (entry) => asObject(entry)?.role === "tool",
    writeText: (content) => ({ role: "user", content }),
  });
}
