import type { Tool } from "@/lib/core/catalog/tool";
import { extractRuns, normalizeWord } from "./words";

type NamedTool = Pick<Tool, "name" | "server">;

/** How agents name an MCP server's tools: `mcp__github__get_me`, or `github__get_me`. */
const PREFIXED = /^(?:mcp__)?(.+?)__(.+)$/;

/** Normalizes `name` to a key that ignores letter case and separator style. */
export function getNameKey(name: string): string {
  return normalizeWord(extractRuns(name).join(""));
}

/** A tool's name without the prefix that an agent gave it, and the server that the prefix or the catalog names. */
export function splitPrefix({ name, server }: NamedTool): NamedTool {
  const [, prefix, bare] = PREFIXED.exec(name) ?? [];
  return bare ? { name: bare, server: server && server !== prefix ? `${server} ${prefix}` : prefix } : { name, server };
}

/** A tool's other names: without its server's prefix, and with it. */
function getAliases(tool: NamedTool): string[] {
  const [, prefix, rest] = PREFIXED.exec(tool.name) ?? [];
  const server = prefix ?? tool.server;
  if (!server) return [];
  const [words, serverWords] = [extractRuns(tool.name), extractRuns(server)];
  const startsWithServer =
    words.length > serverWords.length && getNameKey(words.slice(0, serverWords.length).join("")) === getNameKey(server);
  const bare = rest ?? (startsWithServer ? words.slice(serverWords.length).join("_") : tool.name);
  return [bare, `${server}_${bare}`, `mcp_${server}_${bare}`];
}

export interface NameLookup {
  /**
   * The indexes of the tools that `name` resolves to. A tool's real name takes precedence over another tool's alias.
   */
  findTools(name: string, isAllowed?: (toolIndex: number) => boolean): number[];
  /** Fast membership test of a `getNameKey` result, for the many word spans of a long query. */
  hasKey(key: string): boolean;
}

function indexByNameKey(tools: readonly NamedTool[], getNames: (tool: NamedTool) => string[]): Map<string, number[]> {
  const table = new Map<string, number[]>();
  for (const [toolIndex, tool] of tools.entries()) {
    for (const key of new Set(getNames(tool).map(getNameKey))) {
      if (key && !table.get(key)?.push(toolIndex)) table.set(key, [toolIndex]);
    }
  }
  return table;
}

export function createNameLookup(tools: readonly NamedTool[]): NameLookup {
  const exact = new Map(tools.map(({ name }, toolIndex) => [name, [toolIndex]]));
  const [indexesByKey, aliases] = [indexByNameKey(tools, ({ name }) => [name]), indexByNameKey(tools, getAliases)];
  /** A catalog often lacks its servers, or calls one "github-mcp" where the agent says "github". */
  function findUnprefixed(name: string): number[] | undefined {
    const [, prefix = "", bare = ""] = PREFIXED.exec(name) ?? [];
    return indexesByKey.get(getNameKey(bare))?.filter((toolIndex) => {
      const [server, requestedServer] = [getNameKey(tools[toolIndex]?.server ?? ""), getNameKey(prefix)];
      return server.includes(requestedServer) || requestedServer.includes(server);
    });
  }
  const findTools: NameLookup["findTools"] = (name, isAllowed = () => true) => {
    const key = getNameKey(name);
    const groups = [
      exact.get(name),
      indexesByKey.get(key),
      aliases.get(key),
      name.includes("__") ? findUnprefixed(name) : [],
    ];
    return groups.map((group) => group?.filter(isAllowed) ?? []).find(({ length }) => length > 0) ?? [];
  };
  return { findTools, hasKey: (key) => indexesByKey.has(key) || aliases.has(key) };
}
