import { quoteShellArgument } from "@/lib/core/catalog/mcp/command-options";
import type { ImportWarning } from "@/lib/core/catalog/problems/problem";
import type { ToolDefinition } from "@/lib/core/catalog/tool";
import { describeTextError, type TextError } from "@/lib/core/json/parse-json";
import { asObject, asString, isObject, type JsonValue } from "@/lib/core/json/value";
import { toPrettyJson } from "@/lib/core/json/write-json";
import { LIMITS } from "@/lib/core/util/limits";
import { formatCount } from "@/lib/core/util/numbers";
import { fail, ok, type Result } from "@/lib/core/util/result";
import { findEntries, isRequest, type CatalogEntry } from "./find-entries";
import { readToolEntry, type ParsedTool } from "./read-tool";
import { readValues, type TextValues } from "./read-values";
import { getConfiguredServers, isTomlConfig } from "./server-config";

export interface CatalogSource {
  text: string;
  /** JSON that is already parsed. It is read instead of `text`. */
  value?: JsonValue;
  /** A file name or path, used as the default server name. */
  name?: string;
  /** The default server name. It overrides the one derived from `name`. */
  server?: string;
  /** Its config says `alwaysLoad`. */
  upFront?: boolean;
  /** The text came from a tools/list request to the server. */
  listed?: boolean;
}

export interface CatalogError {
  /** The full error message, with the file name, line and column if available. */
  message: string;
  position?: TextError;
  /** A suggested CLI command for this input. */
  command?: string;
  /** The text is a saved playground, regardless of its file name. */
  playground?: boolean;
}

export interface PastedRequest {
  /** Exactly as given where it was JSON, alone or in a curl command; otherwise written out as JSON. */
  body: string;
  /** The path that a curl command posts to. Its host and headers are dropped. */
  path?: string;
  /** The function that the request declares to search its deferred tools. It is not a catalog tool. */
  searchTool?: ToolDefinition;
}

export interface ParsedSource {
  parsedTools: ParsedTool[];
  recognized: string;
  notices: ImportWarning[];
  request?: PastedRequest;
  requestCount: number;
}

export const TOO_MANY_TOOLS = `more than the limit of ${formatCount(LIMITS.tools)} tools`;
const SEARCH_NAME = /^(?:tool[_-]?search(?:[_-]?tool)?|(?:search|find|discover)[_-]?tools?)$/i;
/** A key, a list item or a block scalar's header with nothing after it. */
const YAML_MISSING_VALUE = /^\s*(?:- +)?(?:-|[\w$"'-]+:(?: [|>][+-]?)?)$/;
const NO_TOOLS =
  "No tools were found. Give a list of tools, a tools/list reply, a request or an OpenAPI 3 description.";

function readEntries(entries: CatalogEntry[], fileServer: string | undefined, notices: ImportWarning[]): ParsedTool[] {
  const parsedTools: ParsedTool[] = [];
  const counts = new Map<string | undefined, number>();
  const declared = new Set<string>();
  for (const { value, server, deferred, loaded } of entries) {
    counts.set(server, (counts.get(server) ?? 0) + 1);
    const result = readToolEntry(value);
    if (result.ok) {
      const { tool } = result.value;
      const toolServer = tool.server ?? server ?? (result.value.serverless ? undefined : fileServer);
      if (toolServer) tool.server = toolServer;
      if (!loaded || !declared.has(`${toolServer} ${tool.name}`)) {
        parsedTools.push({ ...result.value, deferred: result.value.deferred ?? deferred });
      }
      declared.add(`${toolServer} ${tool.name}`);
    } else if (!asString(asObject(value)?.type)?.startsWith("tool_search")) {
      const { name, reason, builtIn } = result.error;
      const entryLabel = `Entry ${counts.get(server)}${server ? ` of ${server}` : ""}${name ? ` (${name})` : ""}`;
      const severity = builtIn ? "warning" : "error";
      notices.push({ rule: "set-aside", severity, tool: name, message: `${entryLabel} was set aside: ${reason}.` });
    } else notices.push({ rule: "search-tool", severity: "info", message: "The search tool is not a catalog tool." });
  }
  return parsedTools;
}

/**
 * Removes the search tool from `parsedTools`. In a request, or up front beside deferred tools, it is not a catalog
 * tool.
 */
function extractSearchTool(
  parsedTools: ParsedTool[],
  inRequest: boolean,
  notices: ImportWarning[],
): ToolDefinition | undefined {
  const hasDeferredTools = parsedTools.some(({ deferred }) => deferred);
  let index = parsedTools.findIndex(
    ({ tool, deferred, shape }) =>
      tool.name === "tool_search" && (inRequest || (hasDeferredTools && !deferred && shape !== "MCP")),
  );
  // Matching other names is a heuristic, so it applies only if a request has no other way to load its deferred tools.
  if (index < 0 && inRequest && hasDeferredTools && !notices.some(({ rule }) => rule === "search-tool")) {
    index = parsedTools.findIndex(({ tool, deferred }) => !deferred && SEARCH_NAME.test(tool.name));
  }
  const tool = index < 0 ? undefined : parsedTools.splice(index, 1)[0]?.tool;
  if (!tool) return undefined;
  notices.push({
    rule: "search-tool",
    severity: "info",
    message: `The search tool, ${tool.name}, is not a catalog tool.`,
  });
  return { name: tool.name, description: tool.description, parameters: tool.parameters };
}

async function expandOpenApi(values: JsonValue[], notices: ImportWarning[]): Promise<Result<JsonValue[]>> {
  const expanded: JsonValue[] = [];
  for (const value of values) {
    if (isObject(value) && value.swagger && value.paths) {
      return fail("This is a Swagger 2 description. Convert it to OpenAPI 3 first, for example with swagger2openapi.");
    }
    if (isOpenApi(value)) {
      const result = (await import("./read-openapi")).readOpenApi(asObject(value) ?? {});
      if (!result.ok) return result;
      expanded.push(result.value.entries);
      for (const warning of result.value.notices) notices.push(warning);
    } else expanded.push(value);
  }
  return ok(expanded);
}

function isPlayground(value: JsonValue): boolean {
  return isObject(value) && typeof value.version === "number" && Array.isArray(value.runs) && isObject(value.texts);
}

function isOpenApi(value: JsonValue): boolean {
  return isObject(value) && value.openapi != null && !Array.isArray(value.openapi) && !isObject(value.openapi);
}

/** Parses the tools in `source`. Errors and warnings do not include the file name. */
export async function readSource(source: CatalogSource): Promise<Result<ParsedSource, CatalogError>> {
  const text = source.text.replace(/^\uFEFF/, "");
  if (text.trim() === "" && !source.value) return fail({ message: "It is empty." });
  if (text.includes("\0")) return fail({ message: "It is not UTF-8 text. Save it as UTF-8." });
  const configError = {
    message: "This config says how to start MCP servers, and holds no tools. Nothing of it was kept.",
    command: `deferlab import --config ${quoteShellArgument(source.name ?? (isTomlConfig(text) ? "config.toml" : "mcp.json"))} --open`,
  };
  const result = source.value ? ok<TextValues>({ values: [source.value], spelling: "JSON" }) : await readValues(text);
  if (!result.ok)
    return fail(
      isTomlConfig(text) ? configError : { message: `${describeTextError(result.error)}.`, position: result.error },
    );
  const { values, spelling, json, path } = result.value;
  if (values.some(getConfiguredServers)) return fail(configError);
  if (values.some(isPlayground))
    return fail({
      message: "This is a saved playground, not a catalog. Drop its file on the page by itself to open it.",
      playground: true,
    });

  const notices: ImportWarning[] = [];
  const expanded = await expandOpenApi(values, notices);
  if (!expanded.ok) return fail({ message: expanded.error });
  const { entries, containers, partial, errors } = findEntries(expanded.value);
  // One more than the limit, since a request's search tool does not count.
  if (entries.length > LIMITS.tools + 1) return fail({ message: `It lists ${TOO_MANY_TOOLS}.` });
  const parsedTools = readEntries(entries, source.server, notices);
  const requests = values.filter(isRequest);
  const body = values.length === 1 ? requests[0] : undefined;
  const searchTool = extractSearchTool(parsedTools, requests.length > 0, notices);

  if (parsedTools.length === 0 && !body && !notices.some(({ tool }) => tool)) {
    const emptyList = entries.length === 0 && values.some((value) => !asObject(value)?.jsonrpc || containers.size > 0);
    if (errors[0] || !emptyList) return fail({ message: errors[0] ?? NO_TOOLS });
  }
  for (const message of errors) notices.push({ rule: "server-error", severity: "error", message });
  const remedy = source.listed
    ? "The server gave the same cursor twice."
    : "Add its other pages, or import from the server itself.";
  for (const server of partial) {
    const message = `The list${server && ` of ${server}`} is partial: it has a nextCursor. ${remedy}`;
    notices.push({ rule: "partial-list", severity: "warning", message });
  }

  // Unlike JSON, YAML is usually still valid when it is truncated. Pasted text need not end with a newline.
  const lastLine = text.trimEnd().split("\n").at(-1) ?? "";
  const lacksNewline = source.name !== undefined && !/[\r\n]$/.test(text) && !/["'\]}]$/.test(lastLine);
  const lacksValue = YAML_MISSING_VALUE.test(lastLine);
  if (spelling === "YAML" && (lacksNewline || lacksValue)) {
    const message = `The last line, “${lastLine.trim().slice(-60)}”, has no ${lacksValue ? "value" : "line break"}, so the text may be truncated.`;
    // Some editors save a whole file without a final line break, which must not fail a strict check.
    notices.push({ rule: "unfinished-line", severity: lacksValue ? "warning" : "info", message });
  }

  const shapes = [...new Set(parsedTools.flatMap(({ shape }) => shape ?? []))];
  const kind = values.some(isOpenApi) ? "OpenAPI operations" : `${shapes.join(", ")} tools`.replace(/^ t/, "T");
  const containerLabel = containers.size > 0 ? ` in ${[...containers].join(", ")}` : "";
  const recognized = `${kind.replace(/^f/, "F")}${containerLabel}, as ${spelling}`;
  const request = body && { body: json ?? toPrettyJson(body), path, searchTool };
  return ok({ parsedTools, recognized, notices, request, requestCount: requests.length });
}
