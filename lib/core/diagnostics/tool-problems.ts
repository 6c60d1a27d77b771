import { findProblemsByTool } from "@/lib/core/catalog/problems/catalog-problems";
import { createSplice } from "@/lib/core/json/rewrites";
import { removeValue, setValue } from "@/lib/core/json/splice";
import { asString, getValueAtPath, type JsonPath } from "@/lib/core/json/value";
import { getConversationTools, isLoader, type DeclaredTool } from "@/lib/core/surfaces/request-view";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { createWeakMemo } from "@/lib/core/util/memo";
import type { Problem } from "./problem";
import type { CheckContext } from "./rules";
import { SURFACE_CHECKS } from "./wire/surface-checks";
import { hasWrongShape, toToolEntryPath } from "./wire/tool-entries";

interface DeclaredToolProblem extends Problem {
  /** The name that its fix gives the tool. */
  renamed?: string;
}

function findProblemsInTools(declared: readonly DeclaredTool[], surface: SurfaceId): DeclaredToolProblem[] {
  const tools = declared.filter((tool) => tool.kind === "function" && !hasWrongShape(tool, surface));
  const problems = findProblemsByTool(tools);
  return tools.flatMap((tool, index) =>
    (problems[index] ?? []).flatMap(({ edits, ...problem }) => {
      // A function may leave its schema out.
      if (problem.path[0] === "parameters" && Object.keys(tool.parameters).length === 0) return [];
      const applyEdits = (text: string): string =>
        (edits ?? []).reduce(
          (updatedText, { path, value }) =>
            value === undefined
              ? removeValue(updatedText, toToolEntryPath(tool, path))
              : setValue(updatedText, toToolEntryPath(tool, path), value),
          text,
        );
      const path = [...tool.path, ...toToolEntryPath(tool, problem.path)];
      const renamed = asString(edits?.find((each) => each.path.join() === "name")?.value);
      return {
        ...problem,
        path,
        title: "A tool definition has a problem",
        inCatalog: true,
        splice: edits && createSplice(tool.path, applyEdits),
        renamed,
      };
    }),
  );
}

/** Where the request calls, loads or forces a tool, by name. */
function findToolNameUses({ body, view, exchanges }: CheckContext): [name: string | undefined, path: JsonPath][] {
  const references = view.items.flatMap((item) => (isLoader(item) ? item.references : []));
  const paths = [
    ...exchanges.map(({ path }) => [...path, ...SURFACE_CHECKS[view.surface].paths.callName]),
    ...references.flatMap(({ path }) => [
      [...path, "tool_name"],
      [...path, "name"],
    ]),
    ["tool_choice", "name"],
    ["tool_choice", "function", "name"],
  ];
  return paths.map((path) => [asString(getValueAtPath(body, path)), path]);
}

const toolProblemMemo = createWeakMemo<DeclaredToolProblem[]>();

/** The problems in the tools' own names, descriptions and schemas. */
export function findRequestCatalogProblems(checked: CheckContext): Problem[] {
  const { tools, surface } = checked.view;
  const loaded = getConversationTools(checked.view);
  const problems = toolProblemMemo(tools, [surface, loaded.length, ...loaded], () =>
    findProblemsInTools([...tools, ...loaded], surface),
  );
  const uses = problems.some(({ renamed }) => renamed) ? findToolNameUses(checked) : [];
  return problems.map(({ renamed, ...problem }) => {
    const paths = renamed ? uses.flatMap(([name, path]) => (name === problem.tool ? [path] : [])) : [];
    // Renaming only the declaration would leave the old name in calls and references.
    const renameAll = (text: string): string =>
      [problem.path, ...paths].reduce((updatedText, path) => setValue(updatedText, path, renamed ?? ""), text);
    const splice = paths.length > 0 ? createSplice([], renameAll) : problem.splice;
    return { ...problem, splice, splices: splice && [splice] };
  });
}
