import { toValidName } from "@/lib/core/catalog/tool-names";
import { createRemoveSplice, createSetSplice } from "@/lib/core/json/rewrites";
import { toCompactJson } from "@/lib/core/json/write-json";
import { getQualifiedToolName } from "@/lib/core/surfaces/read-tools";
import type { DeclaredTool, RequestView } from "@/lib/core/surfaces/request-view";
import { SURFACE_NAMES, type SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { createWeakMemo } from "@/lib/core/util/memo";
import type { CheckContext, DetectedProblem } from "./rules";
import { SURFACE_CHECKS } from "./wire/surface-checks";
import { createMoveFlagSplice, createReshapeSplice, hasWrongShape, toToolEntryPath } from "./wire/tool-entries";

function formatShapeMessage({ shape }: DeclaredTool, surface: SurfaceId): string {
  const shapeName = shape && `the ${shape === "mcp" ? "MCP" : SURFACE_NAMES[shape]} shape`;
  return `The tool is ${shapeName ? `in ${shapeName}, ` : ""}not in the ${SURFACE_NAMES[surface]} shape.`;
}

const isCopy = (a: DeclaredTool, b: DeclaredTool): boolean =>
  a.description === b.description && toCompactJson(a.parameters) === toCompactJson(b.parameters);

/** The problems in one tool entry, whether it is in `tools` or is added in the conversation. */
function* findEntryProblems(tool: DeclaredTool, surface: SurfaceId): Generator<DetectedProblem> {
  const { kind, name, path, mistakenFlag } = tool;
  if (kind === "unreadable") {
    const fix = { label: "Remove it", splice: createRemoveSplice(path) };
    yield { rule: "malformed", path, message: `${path.join(".")} is not a tool with a name.`, fix };
  }
  if (mistakenFlag) {
    const fix = { label: 'Write "defer_loading": true', splice: createMoveFlagSplice(tool, mistakenFlag) };
    const message =
      mistakenFlag.at(-1) === "defer_loading"
        ? "defer_loading must be true itself, not a string or a number."
        : `${mistakenFlag.at(-1)} must be spelt defer_loading.`;
    yield {
      rule: "mistaken-flag",
      tool: name,
      path: [...path, ...mistakenFlag],
      message,
      fix,
      undeferredTool: tool,
    };
  }
  if (tool.parameters.defer_loading === true && !tool.deferred) {
    const flagPath = toToolEntryPath(tool, ["parameters", "defer_loading"]);
    const fix = { label: "Move it out of the schema", splice: createMoveFlagSplice(tool, flagPath) };
    const message = "defer_loading is inside the tool's schema, and belongs at the top of its entry.";
    yield { rule: "flag-in-schema", tool: name, path: [...path, ...flagPath], message, fix, undeferredTool: tool };
  }
  if (hasWrongShape(tool, surface)) {
    // A custom tool takes free text, which a function cannot.
    const fix =
      tool.type === "custom" && tool.shape !== "messages"
        ? undefined
        : {
            label: `Reshape it for ${SURFACE_NAMES[surface]}`,
            splice: createReshapeSplice(tool, surface, SURFACE_CHECKS[surface].toolSettings),
          };
    yield { rule: "tool-shape", tool: name, path, message: formatShapeMessage(tool, surface), fix };
  }
}

function* findToolProblems({ surface, tools }: RequestView): Generator<DetectedProblem> {
  const usedNames = new Set(tools.map(({ name }) => name));
  const firstByKey = new Map<string, DeclaredTool>();
  for (const tool of tools) {
    const { kind, name, path } = tool;
    yield* findEntryProblems(tool, surface);
    if (kind !== "function") continue;
    const key = getQualifiedToolName(tool);
    const original = firstByKey.get(key);
    if (!original) {
      firstByKey.set(key, tool);
      continue;
    }
    const namePath = [...path, ...toToolEntryPath(tool, ["name"])];
    let count = 2;
    while (usedNames.has(`${name}_${count}`)) count++;
    const renamed = toValidName(`${name}_${count}`, usedNames);
    usedNames.add(renamed);
    yield {
      rule: "duplicate-name",
      tool: name,
      path: namePath,
      message: `${original.path.join(".")} has this name too.`,
      fix: isCopy(tool, original)
        ? { label: "Remove the copy", splice: createRemoveSplice(path) }
        : { label: `Rename it to ${renamed}`, splice: createSetSplice(namePath, renamed) },
    };
  }
}

const toolProblemMemo = createWeakMemo<DetectedProblem[]>();

/** Many requests share one `tools`, so it is checked once for all of them. */
export function findDeclarationProblems({ view }: CheckContext): DetectedProblem[] {
  const added = view.items.flatMap((item) => (item.kind === "addition" ? item.definitions : []));
  return toolProblemMemo(view.tools, [view.surface], () => [...findToolProblems(view)]).concat(
    added.flatMap((tool) => [...findEntryProblems(tool, view.surface)]),
  );
}
