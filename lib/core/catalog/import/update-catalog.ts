import { toCatalogEntry } from "@/lib/core/catalog/catalog-text";
import type { ImportWarning } from "@/lib/core/catalog/problems/problem";
import type { Tool } from "@/lib/core/catalog/tool";
import { getImportedHash, getToolKey, reapplyEdits, recordEdits } from "@/lib/core/catalog/tool-edits";
import { addServerPrefix, createUniqueServerName } from "@/lib/core/catalog/tool-names";
import { toCompactJson } from "@/lib/core/json/write-json";
import { getContentKey, mergeTools } from "./merge-tools";
import type { ParsedCatalog } from "./read-catalog";

export interface CatalogUpdate {
  tools: Tool[];
  /** The imported tools that are new and not deferred. */
  upFront: string[];
  /** The existing tools that were prefixed because a new tool has the same name. */
  renames: Map<string, string>;
  counts: { added: number; updated: number; removed: number; matched: number };
  notices: ImportWarning[];
}

type ServerTools = [Tool, ...Tool[]];

function groupByServer(tools: readonly Tool[]): ServerTools[] {
  const groups = Map.groupBy(tools, ({ server, serverId, edits }) => serverId ?? `${edits?.server} ${server}`);
  return [...groups.values()] as ServerTools[];
}

/** Maps each tool of `imported` to its earlier version in `serverTools`, if there is one. */
function matchTools(serverTools: readonly Tool[], imported: readonly Tool[]): Map<Tool, Tool> {
  const byName = new Map(serverTools.map((tool) => [getImportedHash(tool, "name"), tool]));
  const findByName = (name: string): Tool | undefined => byName.get(getImportedHash({ name }, "name"));
  const matches = new Map<Tool, Tool>();
  const matched = new Set<Tool>();
  // An import of several servers prefixes the names that they share, so either version may have the prefix.
  const finders = [
    (tool: Tool) => byName.get(getImportedHash(tool, "name")),
    ({ server = "", name }: Tool) =>
      findByName(addServerPrefix(server, name)) ?? findByName(addServerPrefix(serverTools[0]?.server ?? "", name)),
    ({ server = "", name }: Tool) => findByName(name.replace(addServerPrefix(server, ""), "")),
  ];
  for (const findMatch of serverTools.length > 0 ? finders : []) {
    for (const tool of imported) {
      const match = matches.has(tool) ? undefined : findMatch(tool);
      if (!match || matched.has(match)) continue;
      matches.set(tool, match);
      matched.add(match);
    }
  }
  return matches;
}

/** Two lists are versions of one server if most of the shorter one is in both. A single shared name proves nothing. */
function isSameServer(serverTools: readonly Tool[], imported: readonly Tool[]): boolean {
  const matches = [...matchTools(serverTools, imported)];
  if (matches.length * 2 <= Math.min(serverTools.length, imported.length)) return false;
  return matches.length > 1 || matches.some(([tool, match]) => getContentKey(tool) === getContentKey(match));
}

/**
 * The existing tools that came from the same server as `imported`. A `serverId` or an explicit name identifies a
 * server. A name taken from a file, or reported by a server at a new address, does so only if the tools agree.
 */
function findServerTools(existingServers: readonly ServerTools[], imported: ServerTools, isFileName: boolean): Tool[] {
  const { server, serverId } = imported[0];
  const sameId = existingServers.filter(([tool]) => serverId && tool.serverId === serverId);
  if (!server || sameId.length > 0) return sameId.flat();
  const serverHash = getImportedHash({ server }, "server");
  const candidates = existingServers.filter(([tool]) => !(serverId && tool.serverId));
  const hasSameName = ([tool]: ServerTools): boolean => tool.server === server || tool.edits?.server === serverHash;
  if (!isFileName && !serverId) return candidates.filter(hasSameName).flat();
  // The second file of one name was given a numeric suffix.
  const similar = candidates.filter((tools) => hasSameName(tools) || tools[0].server?.replace(/-\d+$/, "") === server);
  return similar.find((tools) => isSameServer(tools, imported)) ?? [];
}

/**
 * Adds `parsed` to `existing`. A server that is already there is updated: its tools keep the user's edits, and those
 * whose `getToolKey` is in `removedKeys` stay removed.
 */
export function updateCatalog(
  existing: readonly Tool[],
  parsed: Pick<ParsedCatalog, "tools" | "upFront" | "fileServers" | "isServerListing">,
  removedKeys: readonly string[] = [],
): CatalogUpdate {
  const removedKeySet = new Set(removedKeys);
  const existingByName = new Map(existing.map((tool) => [tool.name, tool]));
  const isInCatalog = (tool: Tool): boolean => {
    const other = existingByName.get(tool.name);
    return other !== undefined && getContentKey(other) === getContentKey(tool);
  };
  const existingServers = groupByServer(existing);
  const serverNames = new Set(existing.map(({ server }) => server));
  const [updates, unlisted, added] = [new Map<Tool, Tool>(), new Set<Tool>(), [] as Tool[]];
  const notices: ImportWarning[] = [];
  let matchedCount = 0;

  for (const imported of groupByServer(parsed.tools)) {
    const { server, serverId } = imported[0];
    const isFileName = server !== undefined && parsed.fileServers.has(server);
    const serverTools = findServerTools(existingServers, imported, isFileName);
    // An export in a provider's shape names no server, so it would otherwise be added as a new one.
    if (isFileName && serverTools.length === 0 && imported.every(isInCatalog)) {
      matchedCount += imported.length;
      continue;
    }
    const matches = matchTools(serverTools, imported);
    matchedCount += matches.size;
    const [sibling] = matches.size > 0 ? matches.values() : serverTools;
    const isNameAmbiguous = server !== undefined && (isFileName || serverId !== undefined);
    const serverName = sibling
      ? sibling.server
      : isNameAmbiguous
        ? createUniqueServerName(server, [...serverNames])
        : server;
    serverNames.add(serverName);
    for (const tool of imported) {
      const match = matches.get(tool);
      if (match) updates.set(match, reapplyEdits(match, tool));
      else if (sibling && matches.size > 0 && removedKeySet.has(getToolKey(tool, sibling))) {
        const message = "You removed this tool, so it stays removed.";
        notices.push({ rule: "removed-tool", severity: "info", tool: tool.name, message });
      } else added.push(serverName === server ? tool : recordEdits(tool, { ...tool, server: serverName }));
    }
    for (const tool of parsed.isServerListing ? serverTools : []) {
      if (updates.has(tool) || tool.serverId !== serverId) continue;
      unlisted.add(tool);
      const message = "The server no longer lists this tool, so it was removed.";
      notices.push({ rule: "unlisted-tool", severity: "warning", tool: tool.name, message });
    }
  }

  const serialize = (tool: Tool): string => toCompactJson(toCatalogEntry(tool));
  const changed = new Map([...updates].filter(([tool, update]) => serialize(tool) !== serialize(update)));
  const retained = existing.flatMap((tool) => (unlisted.has(tool) ? [] : (changed.get(tool) ?? tool)));
  const merged = mergeTools(retained, added, recordEdits);
  const upFront = new Set(parsed.upFront);
  const renames = retained.map(({ name }, index) => [name, merged.names[index] ?? name] as const);
  return {
    tools: merged.tools,
    upFront: added.flatMap(({ name }, index) => (upFront.has(name) && merged.names[retained.length + index]) || []),
    renames: new Map(renames.filter(([from, to]) => from !== to)),
    counts: {
      added: merged.tools.length - retained.length,
      updated: changed.size,
      removed: unlisted.size,
      matched: matchedCount,
    },
    notices: [...notices, ...merged.notices],
  };
}
