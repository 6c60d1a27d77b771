import { asObject, isObject, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { toSortedJson } from "@/lib/core/json/write-json";

/** Codex keeps its servers in TOML. */
export function isTomlConfig(text: string): boolean {
  return /^[ \t]*(?:\[[ \t]*mcp_servers[ \t]*[.\]]|mcp_servers[ \t]*[.=])/m.test(text);
}

function isServerEntry(server: JsonValue | undefined): boolean {
  return isObject(server) && ["command", "url", "serverUrl", "httpUrl"].some((key) => key in server);
}

/** Claude Code also stores servers per project directory. A duplicate server name gets its directory as a suffix. */
function mergeProjectServers(root: JsonObject, topLevelServers: JsonObject): JsonObject {
  const servers = new Map(Object.entries(topLevelServers));
  for (const [directory, project] of Object.entries(asObject(root.projects) ?? {})) {
    for (const [name, server] of Object.entries(asObject(asObject(project)?.mcpServers) ?? {})) {
      const [entry, existing] = [asObject(server) ?? {}, asObject(servers.get(name))];
      if (existing && toSortedJson({ ...existing, project: null }) === toSortedJson({ ...entry, project: null }))
        continue;
      servers.set(existing ? `${name} (${directory})` : name, { ...entry, project: directory });
    }
  }
  return Object.fromEntries(servers);
}

/** The servers of an `mcpServers` file, of VS Code's `servers` or of Codex's `mcp_servers`. */
export function getConfiguredServers(value: JsonValue | undefined): JsonObject | undefined {
  const root = asObject(value) ?? {};
  const lists = [root.mcpServers, root.servers, asObject(root.mcp)?.servers, root.mcp_servers];
  const servers = mergeProjectServers(root, lists.find(isObject) ?? {});
  const hasToolLists = Object.values(servers).some((server) => Array.isArray(server));
  return Object.values(servers).some(isServerEntry) || (root.mcpServers && !hasToolLists) ? servers : undefined;
}
