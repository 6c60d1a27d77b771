import { createRemoveSplice, createSplice } from "@/lib/core/json/rewrites";
import { insertItems } from "@/lib/core/json/splice";
import type { JsonPath } from "@/lib/core/json/value";
import { unwrapDispatchedCall } from "@/lib/core/methods/dispatcher";
import { isProviderTool } from "@/lib/core/surfaces/read-tools";
import { getResultItems, isBuiltInCall } from "@/lib/core/surfaces/request-view";
import { isHostedSearch, isSearch } from "@/lib/core/surfaces/search-tool";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import type { CheckContext, DetectedProblem, Fix } from "./rules";
import { SURFACE_CHECKS } from "./wire/surface-checks";
import { createDeclareSplice, findDeclaredFunction, findToolDefinition, getDeferFlagPath } from "./wire/tool-entries";

/** A gateway's own search, such as `openrouter:tool_search`, loads tools in a form that Deferlab does not read. */
function hasGatewaySearch({ tools }: CheckContext["view"]): boolean {
  return tools.some((tool) => isHostedSearch(tool) && tool.type?.includes(":"));
}

/** Loads the tool through `list`, the match list of the last search before the call, or else sends it up front. */
function createLoadFix(name: string, list: JsonPath | undefined, checked: CheckContext): Fix | undefined {
  const { declareTool, loadsBy } = SURFACES[checked.view.surface];
  const [definition, declared] = [findToolDefinition(name, checked), findDeclaredFunction(name, checked.view)];
  if (!definition) return undefined;
  if (list && (declared || loadsBy === "definition")) {
    const entry = SURFACE_CHECKS[checked.view.surface].createLoadEntry(definition);
    return {
      label: "Load it in the search before",
      splice: createSplice(list, (text) => insertItems(text, [], [entry])),
    };
  }
  // OpenAI rejects its hosted search tool once nothing is deferred.
  const onlyDeferred =
    declared && loadsBy === "definition" && !checked.view.tools.some((tool) => tool.deferred && tool !== declared);
  if (onlyDeferred && checked.view.tools.some(isHostedSearch)) return undefined;
  const splice = declared
    ? createRemoveSplice(getDeferFlagPath(declared))
    : createDeclareSplice(declareTool(definition, false));
  return { label: "Send it up front", splice };
}

/** Finds forced and called tools whose schemas are not in the prompt. */
export function* findLoadingProblems(checked: CheckContext): Generator<DetectedProblem> {
  const { body, view, visibility, returned, searchTool } = checked;
  const { paths, findLoadListPath } = SURFACE_CHECKS[view.surface];
  // If `tools` is unreadable or the server stores previous turns, the loaded tools are unknown.
  if (view.stored.length > 0 || view.unreadable.some(({ path }) => path[0] === "tools")) return;
  // A reference that loads nothing, a deferred search tool and a call with no name are problems of their own.
  const misnamed = getResultItems(view).flatMap(({ references }) => references.map((each) => each.misnamed?.name));
  const reported = new Set([...misnamed, searchTool?.name, ""]);
  const isUnloaded = (name: string): boolean =>
    !visibility.getPlacement(name) && !returned.has(name) && !reported.has(name) && !isProviderTool(name, view);

  const forced = typeof view.toolChoice === "object" ? view.toolChoice.name : undefined;
  if (forced && isUnloaded(forced)) {
    const message = `tool_choice forces ${forced}, which is neither up front nor loaded.`;
    const fix = createLoadFix(forced, undefined, checked) ?? {
      label: "Remove tool_choice",
      splice: createRemoveSplice(["tool_choice"]),
    };
    yield { rule: "forced-unloaded", tool: forced, path: ["tool_choice"], message, fix };
  }
  // OpenAI accepts a replayed hosted search call without its output, and the tools that it loaded are then unknown.
  if (checked.exchanges.some(({ call, result }) => call.kind === "hosted" && isSearch(call, undefined) && !result))
    return;
  if (hasGatewaySearch(view)) return;
  // A call is checked against the request that it answered: a fix may have deferred its tool since.
  const previous = checked.previous?.analysis;
  let list: JsonPath | undefined;
  for (const item of view.items) {
    if (item.kind === "result" && !item.hosted) list = findLoadListPath(item, body) ?? list;
    if (item.kind !== "call" || item.call.kind !== "function") continue;
    const { name, namespace } = item.call;
    // Another namespace's tool of this name may be loaded, while this one is not.
    const isDeferredInNamespace =
      namespace !== undefined && visibility.unloaded.some((tool) => tool.name === name && tool.namespace === namespace);
    if (!(isUnloaded(name) || (isDeferredInNamespace && !reported.has(name)))) continue;
    // A built-in tool has no schema to load. With no search, a tool that is not declared now was up front when called.
    if (isBuiltInCall(item.call) || !(searchTool || findDeclaredFunction(name, view))) continue;
    if (
      previous?.exchanges.some(({ call }) => call.id === item.call.id) ||
      (previous?.visibility.getPlacement(name) && !isDeferredInNamespace)
    )
      continue;
    reported.add(name);
    yield {
      rule: "unloaded-call",
      tool: name,
      path: [...item.path, ...paths.callName],
      message: `The model called ${name}, which was never loaded.`,
      // A tool is loaded by its name alone, which would lose its namespace.
      fix: namespace === undefined ? createLoadFix(name, list, checked) : undefined,
    };
  }
}

/** The reply's calls to tools whose schemas were not in the prompt. */
export function* findUnloadedCalls({
  view,
  visibility,
  searchTool,
  dispatch,
  reply,
}: CheckContext): Generator<DetectedProblem> {
  // If the server stores previous turns, the loaded tools are unknown.
  if (!reply || view.stored.length > 0 || hasGatewaySearch(view)) return;
  for (const rawCall of reply.calls.filter((call) => !isSearch(call, searchTool))) {
    const call = unwrapDispatchedCall(rawCall, dispatch);
    const { name } = call;
    if (
      visibility.getPlacement(name) ||
      reply.loaded?.includes(name) ||
      isBuiltInCall(call) ||
      isProviderTool(name, view)
    )
      continue;
    if (view.tools.some((tool) => tool.name === name && !tool.deferred)) continue;
    yield { rule: "unloaded-call", tool: name, path: [], message: `The reply calls ${name}, which was never loaded.` };
  }
}
