import type { CheckContext, DetectedProblem, Fix } from "@/lib/core/diagnostics/rules";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { createRemoveSplice, createSetSplice, createSplice } from "@/lib/core/json/rewrites";
import { setValue } from "@/lib/core/json/splice";
import { asObject, asString, getValueAtPath, isObject, type JsonValue } from "@/lib/core/json/value";
import {
  getConversationTools,
  getResultItems,
  type CallItem,
  type DeclaredTool,
  type ResultItem,
  type ToolCall,
  type ToolReference,
} from "@/lib/core/surfaces/request-view";
import { responses } from "@/lib/core/surfaces/responses/responses";
import { DEFAULT_SEARCH_TOOL } from "@/lib/core/surfaces/search-tool";
import { createDeclareSplice, createMoveFieldFix, createReshapeSplice, findToolDefinition } from "./tool-entries";

const { declareTool, createResultEntries } = responses;

const getIntendedName = ({ name, misnamed }: ToolReference): string | undefined => name ?? misnamed?.name;

function toArgumentsObject(value: JsonValue | undefined): JsonValue {
  const text = asString(value)?.trim();
  return text ? (asObject(tryParseJson(text)) ?? { query: text }) : {};
}

function* findSearchDeclarationProblems({ view, catalog }: CheckContext): Generator<DetectedProblem> {
  const hasSearchTool = view.tools.some(({ type }) => type?.includes("tool_search"));
  const deferredTool = view.tools.find(({ deferred }) => deferred);
  if (deferredTool && !hasSearchTool) {
    yield {
      rule: "flag-without-search",
      tool: deferredTool.name || undefined,
      path: [...deferredTool.path, "defer_loading"],
      message: "Tools have defer_loading, and no tool_search is declared.",
      fix: { label: "Declare the hosted search", splice: createDeclareSplice({ type: "tool_search" }, 0) },
    };
  }
  for (const declared of view.tools) {
    const { kind, type, name: tool, description, parameters, deferred, path } = declared;
    if (deferred) {
      // Only a tool that the client's search can return may be removed from the request. Removing the flag would defer
      // nothing.
      const fix =
        hasSearchTool && kind === "function" && !declared.namespace && catalog?.has(tool)
          ? { label: "Leave the tool for tool_search_output to load", splice: createRemoveSplice(path) }
          : undefined;
      const message = "A tool has defer_loading, which this endpoint does not use on Responses.";
      yield { rule: "responses-flag", tool, path: [...path, "defer_loading"], message, fix, undeferredTool: declared };
    }
    if (type !== "tool_search") continue;
    const missingKeys = [
      ...(description === "" ? (["description"] as const) : []),
      ...(Object.keys(parameters).length === 0 ? (["parameters"] as const) : []),
    ];
    const addMissingKeys = (text: string): string =>
      missingKeys.reduce((currentText, key) => setValue(currentText, [key], DEFAULT_SEARCH_TOOL[key]), text);
    if (kind === "hosted") {
      if (
        !view.tools.some((each) => each.deferred || each.mistakenFlag) &&
        !view.items.some((item) => item.kind === "addition" && item.definitions.some((each) => each.deferred))
      ) {
        const message = "The hosted tool_search is declared, and no tool has defer_loading.";
        yield { rule: "search-without-deferred", tool, path, message };
      }
      const fix = {
        label: 'Set execution to "client"',
        splice: createSplice(path, (text) => addMissingKeys(setValue(text, ["execution"], "client"))),
      };
      const message = 'tool_search lacks "execution": "client".';
      yield { rule: "search-execution", tool, path: [...path, "execution"], message, fix };
    } else if (missingKeys.length > 0) {
      const fix = {
        label: missingKeys.length > 1 ? "Add both" : `Add the ${missingKeys.join()}`,
        splice: createSplice(path, addMissingKeys),
      };
      yield { rule: "bare-search", tool, path, message: `tool_search has no ${missingKeys.join(" or ")}.`, fix };
    }
  }
}

/** A function output cannot hold definitions, so the call and its output are converted to a search call and output. */
function createSearchConversionFix(
  result: ResultItem,
  callItem: CallItem | undefined,
  request: CheckContext,
): Fix | undefined {
  const tools = result.references.flatMap((each) => findToolDefinition(getIntendedName(each) ?? "", request) ?? []);
  if (!callItem || result.text !== "" || tools.length < result.references.length) return undefined;
  const call: ToolCall = { ...callItem.call, kind: "search" };
  const item = {
    type: "tool_search_call",
    call_id: call.id,
    execution: "client",
    arguments: toArgumentsObject(call.arguments),
  };
  const [output = null] = createResultEntries([{ call, tools, text: "" }]);
  const convertToSearch = (text: string): string => setValue(setValue(text, callItem.path, item), result.path, output);
  return { label: "Answer with tool_search_output", splice: createSplice([], convertToSearch) };
}

function createReferenceProblem(
  reference: ToolReference,
  conversionFix: Fix | undefined,
  request: CheckContext,
): DetectedProblem {
  const { path } = reference;
  const tool = getIntendedName(reference);
  const definition = findToolDefinition(tool ?? "", request);
  const replacementFix = definition && {
    label: "Send its definition",
    splice: createSetSplice(path, declareTool(definition, false)),
  };
  return {
    rule: "responses-reference",
    tool,
    path,
    message: "Responses loads a tool from its whole definition in tool_search_output, not from a tool_reference.",
    fix: (path.at(-2) === "tools" ? replacementFix : conversionFix) ?? {
      label: "Drop the reference",
      splice: createRemoveSplice(path),
    },
  };
}

/** Maps each tool name to its namespaces, with `undefined` for a tool outside any namespace. */
function groupNamespacesByName(tools: readonly DeclaredTool[]): Map<string, Set<string | undefined>> {
  const namespacesByName = new Map<string, Set<string | undefined>>();
  for (const { name, namespace } of tools) namespacesByName.getOrInsert(name, new Set()).add(namespace);
  return namespacesByName;
}

function* findCallProblems({ body, view }: CheckContext): Generator<DetectedProblem> {
  const declaredNamespaces = groupNamespacesByName([...view.tools, ...getConversationTools(view)]);
  const visibleNamespaces = groupNamespacesByName([
    ...view.tools.filter(({ deferred }) => !deferred),
    ...getConversationTools(view),
  ]);
  for (const item of view.items) {
    if (item.kind !== "call") continue;
    const { name: tool, kind, namespace } = item.call;
    const path = [...item.path, "arguments"];
    const callArguments = getValueAtPath(body, path);
    if (kind === "search" && !isObject(callArguments)) {
      const message = `The search call's arguments are ${callArguments === undefined ? "missing" : "not an object"}.`;
      const fix = { label: "Send an object", splice: createSetSplice(path, toArgumentsObject(callArguments)) };
      yield { rule: "search-arguments", tool, path, message, fix };
    }
    if (kind !== "function" || namespace !== undefined || declaredNamespaces.get(tool)?.has(undefined) !== false)
      continue;
    // Codex declares its top-level tools in the default namespace, which a call need not name.
    if (declaredNamespaces.get(tool)?.has("functions")) continue;
    const namespaces = [...(visibleNamespaces.get(tool) ?? declaredNamespaces.get(tool) ?? [])];
    const [firstNamespace = "", secondNamespace] = namespaces;
    const fix = secondNamespace
      ? undefined
      : { label: "Put the namespace back", splice: createSetSplice([...item.path, "namespace"], firstNamespace) };
    const message = `The replayed call has lost its namespace, ${namespaces.join(" or ")}.`;
    yield { rule: "lost-namespace", tool, path: [...item.path, "name"], message, fix };
  }
}

/** OpenAI puts a deferred function in a namespace of its own name, and keeps these for its built-in tools. */
const RESERVED_NAMESPACES = new Set([
  ...["browser", "computer", "file_search", "image_gen", "multi_tool_use"],
  ...["python", "terminal", "tool_search", "web"],
]);

function* findNamespaceProblems({ view }: CheckContext): Generator<DetectedProblem> {
  const reportedNamespaces = new Set<string>();
  for (const tool of [...view.tools, ...getConversationTools(view)]) {
    const { kind, name, deferred, namespace, path } = tool;
    if (namespace === undefined) {
      if (kind !== "function" || !deferred || !RESERVED_NAMESPACES.has(name)) continue;
      const message = `A deferred function cannot be named ${name}, which is reserved for a built-in tool.`;
      yield { rule: "reserved-name", tool: name, path: [...path, "name"], message };
    } else if (tool.namespaceDescription === "" && !reportedNamespaces.has(namespace)) {
      reportedNamespaces.add(namespace);
      const descriptionPath = [...path.slice(0, -2), "description"];
      const fix = {
        label: "Describe it by its name",
        splice: createSetSplice(descriptionPath, `The ${namespace} tools.`),
      };
      yield {
        rule: "empty-namespace",
        path: descriptionPath,
        message: `The namespace ${namespace} has an empty description.`,
        fix,
      };
    }
  }
}

function* findSearchIdProblems({ body, exchanges }: CheckContext): Generator<DetectedProblem> {
  for (const { path } of exchanges) {
    const { type, id } = asObject(getValueAtPath(body, path)) ?? {};
    if (type !== "tool_search_call" || typeof id !== "string" || id.startsWith("tsc_")) continue;
    const fix = { label: "Remove the id", splice: createRemoveSplice([...path, "id"]) };
    yield {
      rule: "search-id",
      path: [...path, "id"],
      message: `The search call's id, ${id}, lacks the prefix tsc_.`,
      fix,
    };
  }
}

function* findOutputCapProblems({ body }: CheckContext): Generator<DetectedProblem> {
  const { outputCap } = responses.keys;
  for (const key of ["max_tokens", "max_completion_tokens"]) {
    if (getValueAtPath(body, [key]) === undefined) continue;
    const message = `Responses takes ${outputCap}, not ${key}.`;
    yield { rule: "cap-field", path: [key], message, fix: createMoveFieldFix(body, key, outputCap) };
  }
}

export function* findResponsesProblems(request: CheckContext): Generator<DetectedProblem> {
  yield* findOutputCapProblems(request);
  yield* findSearchDeclarationProblems(request);
  yield* findNamespaceProblems(request);
  yield* findCallProblems(request);
  yield* findSearchIdProblems(request);
  const pairByResult = new Map(request.exchanges.map((exchange) => [exchange.result, exchange]));
  for (const result of getResultItems(request.view)) {
    const conversionFix =
      result.references.length > 0 ? createSearchConversionFix(result, pairByResult.get(result), request) : undefined;
    for (const reference of result.references) yield createReferenceProblem(reference, conversionFix, request);
    for (const tool of result.definitions) {
      if (tool.kind !== "function" || tool.shape === "responses") continue;
      yield {
        rule: "definition-shape",
        tool: tool.name,
        path: tool.path,
        message: 'A definition in tool_search_output must be flat: {"type": "function", "name", "parameters"}.',
        fix: {
          label: tool.shape === "chat" ? "Flatten it" : "Reshape it",
          splice: createReshapeSplice(tool, "responses", []),
        },
      };
    }
  }
}
