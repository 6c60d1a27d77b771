import type { ImportWarning } from "@/lib/core/catalog/problems/problem";
import type { Tool } from "@/lib/core/catalog/tool";
import { createUniqueServerName } from "@/lib/core/catalog/tool-names";
import { exceedsBytes, LIMITS, SIZE_LIMIT_LABEL } from "@/lib/core/util/limits";
import { fail, ok, type Result } from "@/lib/core/util/result";
import { mergeTools } from "./merge-tools";
import { readSource, TOO_MANY_TOOLS, type CatalogError, type CatalogSource, type PastedRequest } from "./read-source";
import type { ParsedTool } from "./read-tool";

export type { CatalogError, CatalogSource, PastedRequest };

export interface ParsedCatalog {
  /** With unique names. */
  tools: Tool[];
  /**
   * In a source with `defer_loading` flags, the tools that are not deferred. A source without flags defers every tool.
   */
  upFront: string[];
  /** Each `defer_loading` flag that was given, by tool name. */
  flags: Map<string, boolean>;
  /** The detected format of each source, such as "MCP tools in a tools/list reply, as JSON". */
  recognized: { name?: string; description: string; tools: number }[];
  /** What was changed or skipped. */
  notices: ImportWarning[];
  /** Set if the only source was a request body or a curl command. */
  request?: PastedRequest;
  /** The number of request bodies in the sources. */
  requestCount: number;
  /** The server names that were taken from file names. */
  fileServers: Set<string>;
  /** Whether this is a server's whole current list, so that a tool missing from it no longer exists. */
  isServerListing?: boolean;
}

/** The file's base name, without the " (1)" that a browser adds to a repeated download. */
function getServerFromFileName(fileName: string | undefined): string | undefined {
  const base = fileName?.split(/[\\/]/).at(-1);
  return base?.replace(/(?<=.)(?: \(\d+\))?\.\w+$/, "");
}

/** Parses `sources` in any supported format into one catalog. It never throws, runs code or fetches. */
export async function readCatalog(sources: readonly CatalogSource[]): Promise<Result<ParsedCatalog, CatalogError>> {
  const texts = sources.map(({ text }) => text);
  if (exceedsBytes(texts, LIMITS.textBytes))
    return fail({ message: `This is larger than ${SIZE_LIMIT_LABEL} for a catalog.` });
  const parsedTools: (ParsedTool & { upFront: boolean })[] = [];
  const recognized: ParsedCatalog["recognized"] = [];
  const sourceWarnings: ImportWarning[] = [];
  let request: PastedRequest | undefined;
  let requestCount = 0;
  const fileServerByText = new Map<string, string>();
  for (const source of sources) {
    // Different files may have one name, such as tools.json in two directories.
    const fileServer = source.server ? undefined : getServerFromFileName(source.name);
    const server =
      fileServer &&
      fileServerByText.getOrInsertComputed(`${fileServer}\n${source.text}`, () =>
        createUniqueServerName(fileServer, [...fileServerByText.values()]),
      );
    const prefixSourceName = (message: string): string => (source.name ? `${source.name}: ${message}` : message);
    const result = await readSource({ ...source, server: source.server || server });
    if (!result.ok) return fail({ ...result.error, message: prefixSourceName(result.error.message) });
    const hasDeferFlags = result.value.parsedTools.some(({ deferred }) => deferred !== undefined);
    for (const parsedTool of result.value.parsedTools) {
      parsedTools.push({
        ...parsedTool,
        upFront: source.upFront || parsedTool.alwaysLoad || (hasDeferFlags && !parsedTool.deferred),
      });
    }
    for (const warning of result.value.notices) {
      sourceWarnings.push(sources.length > 1 ? { ...warning, message: prefixSourceName(warning.message) } : warning);
    }
    recognized.push({
      name: source.name,
      description: result.value.recognized,
      tools: result.value.parsedTools.length,
    });
    requestCount += result.value.requestCount;
    if (sources.length === 1) request = result.value.request;
  }

  const inputTools = parsedTools.map(({ tool }) => tool);
  const { tools, names, notices: mergeWarnings } = mergeTools([], inputTools);
  if (tools.length > LIMITS.tools) return fail({ message: `This is ${TOO_MANY_TOOLS}.` });
  const upFront = new Set<string>();
  const flags = new Map<string, boolean>();
  const toolWarnings = parsedTools.flatMap((parsedTool, index) => {
    const name = names[index] ?? parsedTool.tool.name;
    if (parsedTool.upFront) upFront.add(name);
    if (parsedTool.deferred !== undefined) flags.set(name, parsedTool.deferred);
    return parsedTool.notices.map((warning) => ({ ...warning, tool: name }));
  });
  const notices = [...sourceWarnings, ...mergeWarnings, ...toolWarnings];
  return ok({
    tools,
    upFront: [...upFront],
    flags,
    recognized,
    notices,
    request,
    requestCount,
    fileServers: new Set(fileServerByText.values()),
  });
}
