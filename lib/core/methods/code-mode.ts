import { tryParseJson } from "@/lib/core/json/parse-json";
import { asObject, asString, getValueAtPath, type JsonObject } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import type { DeclaredTool, RequestView, ToolCall } from "@/lib/core/surfaces/request-view";
import { createWeakMemo } from "@/lib/core/util/memo";

// In code mode, one tool runs JavaScript that calls the others as members of `tools`. Deferlab detects it in traffic,
// and the scripted model can use it, but the playground does not offer it.

const CODE_TOOL_PATTERN = /^exec(ute)?$/;
/** Matches `tools.name(`, `tools.server.name(` and `tools.server["name"](`. */
const CALL_PATTERN = /(?<![\w$.])tools((?:\.[\w$]+|\[["'][\w$.-]+["']\]){1,4})\s*\(/g;

const takesCodeParameter = ({ parameters }: DeclaredTool): boolean =>
  getValueAtPath(parameters, ["properties", "code"]) !== undefined;

const codeToolMemo = createWeakMemo<DeclaredTool | undefined>();

export function findCodeTool({ tools }: Pick<RequestView, "tools">): DeclaredTool | undefined {
  return codeToolMemo(tools, [], () =>
    tools.find(({ name, description }) => CODE_TOOL_PATTERN.test(name) && description.includes("await tools.")),
  );
}

/**
 * The tool of each call in `code`. A nested member is named `SERVER_TOOL`, as it is outside code mode. The runtime's
 * own members, which start with `$`, and computed names are omitted.
 */
export function findCodeCalls(code: string): string[] {
  return Array.from(
    code.matchAll(CALL_PATTERN),
    ([, members = ""]) => members.match(/[\w$-]+/g)?.join("_") ?? "",
  ).filter((name) => !name.startsWith("$"));
}

/** The code that `call` runs, or undefined if it is not a call of `codeTool`. */
export function getCode(call: ToolCall, codeTool: DeclaredTool | undefined): string | undefined {
  if (call.name !== codeTool?.name) return undefined;
  return takesCodeParameter(codeTool) ? asString(asObject(tryParseJson(call.arguments))?.code) : call.arguments;
}

/** A call of `codeTool` whose code calls the tool `name` with `values`, and outputs its result. */
export function wrapCodeCall(
  name: string,
  values: JsonObject,
  codeTool: DeclaredTool,
): Pick<ToolCall, "name" | "namespace" | "arguments" | "type"> {
  const servers = Array.from(codeTool.description.matchAll(/\btools\.(\w+)\./g), ([, server]) => server);
  const server = servers.find((each) => name.startsWith(`${each}_`));
  const members = server ? [server, name.slice(server.length + 1)] : [name];
  const expression = `await tools${members.map((member) => `["${member}"]`).join("")}(${toCompactJson(values)})`;
  const callee = { name: codeTool.name, namespace: codeTool.namespace };
  return takesCodeParameter(codeTool)
    ? { ...callee, arguments: toCompactJson({ code: `return ${expression};` }) }
    : { ...callee, arguments: `text(${expression});`, type: "custom_tool_call" };
}

/** The inverse of `wrapCodeCall`. Returns `call` if its code does not call exactly one tool. */
export function unwrapCodeCall(call: ToolCall, codeTool: DeclaredTool | undefined): ToolCall {
  const code = getCode(call, codeTool) ?? "";
  const [name, ...others] = findCodeCalls(code);
  if (!name || others.length > 0) return call;
  return { ...call, name, arguments: code.slice(code.indexOf("{"), code.lastIndexOf("}") + 1) };
}
