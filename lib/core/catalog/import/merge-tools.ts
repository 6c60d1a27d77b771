import type { ImportWarning } from "@/lib/core/catalog/problems/problem";
import type { Tool } from "@/lib/core/catalog/tool";
import { addServerPrefix } from "@/lib/core/catalog/tool-names";
import { toSortedJson } from "@/lib/core/json/write-json";
import { revertChange } from "@/lib/core/util/revert-change";

export interface MergedTools {
  tools: Tool[];
  /** The final name of each input tool, in input order. */
  names: string[];
  notices: ImportWarning[];
}

export const getContentKey = ({ description, parameters }: Tool): string => toSortedJson({ description, parameters });

/** The names that a previous merge prefixed, so that a third server's tool is prefixed like the first two. */
function findPrefixedNames(existing: readonly Tool[]): Set<string> {
  const [seenOnce, seenTwice] = [new Set<string>(), new Set<string>()];
  for (const { name, server } of existing) {
    const prefix = server && addServerPrefix(server, "");
    if (!prefix || !name.startsWith(prefix)) continue;
    const base = name.slice(prefix.length);
    (seenOnce.has(base) ? seenTwice : seenOnce).add(base);
  }
  return seenTwice;
}

/** Drops exact duplicates from `group`. A copy without a server is a duplicate of one with a server. */
function dropDuplicates(group: Tool[], originalByDuplicate: Map<Tool, Tool>): Tool[] {
  const seen = new Map<string, Tool>();
  const serversFirst = group.toSorted((a, b) => Number(!a.server) - Number(!b.server));
  for (const tool of serversFirst) {
    const content = getContentKey(tool);
    const key = `${tool.server ?? ""}\n${content}`;
    const first = seen.get(key);
    if (first) originalByDuplicate.set(tool, first);
    else seen.set(key, tool);
    if (!seen.has(`\n${content}`)) seen.set(`\n${content}`, tool);
  }
  return group.filter((tool) => !originalByDuplicate.has(tool));
}

/**
 * Merges into one catalog with unique names, dropping only exact duplicates. `names` covers `existing`, then `added`.
 * `onChange` receives each tool that was renamed or merged with a duplicate, and returns the tool to use.
 */
export function mergeTools(
  existing: readonly Tool[],
  added: readonly Tool[],
  onChange = (_before: Tool, after: Tool): Tool => after,
): MergedTools {
  const inputTools = [...existing, ...added.map((tool) => ({ ...tool }))];
  const prefixedNames = findPrefixedNames(existing);
  const inputNames = inputTools.map(({ name }) => name);
  if (prefixedNames.size === 0 && new Set(inputNames).size === inputNames.length)
    return { tools: inputTools, names: inputNames, notices: [] };

  const duplicates = new Map<Tool, Tool>();
  const renamed = new Map<Tool, string>();
  const getCurrentName = (tool: Tool): string => renamed.get(tool) ?? tool.name;
  const notices: ImportWarning[] = [];

  const existingTools = new Set(existing);
  for (const [name, group] of Map.groupBy(inputTools, getCurrentName)) {
    const tools = group.length > 1 ? dropDuplicates(group, duplicates) : group;
    const needsPrefix = prefixedNames.has(name) && !tools.some((tool) => existingTools.has(tool));
    if (!needsPrefix && tools.every((tool) => tool.server === tools[0]?.server)) continue;
    for (const tool of tools) if (tool.server) renamed.set(tool, addServerPrefix(tool.server, name));
  }

  const remaining = inputTools.filter((tool) => !duplicates.has(tool));
  const groups = Map.groupBy(remaining, getCurrentName);
  const numbered = new Set<Tool>();
  for (const [name, group] of groups) {
    if (group.length === 1) continue;
    let suffix = 2;
    const unchangedFirst = dropDuplicates(group, duplicates).toSorted(
      (a, b) => Number(renamed.has(a)) - Number(renamed.has(b)),
    );
    for (const tool of unchangedFirst.slice(1)) {
      while (groups.has(`${name}_${suffix}`)) suffix++;
      renamed.set(tool, `${name}_${suffix++}`);
      numbered.add(tool);
    }
  }

  const getRetainedTool = (tool: Tool): Tool =>
    duplicates.has(tool) ? getRetainedTool(duplicates.get(tool) ?? tool) : tool;
  const names = inputTools.map((tool) => getCurrentName(getRetainedTool(tool)));
  inputTools.forEach((tool, index) => {
    const addWarning = (rule: string, severity: ImportWarning["severity"], message: string): void =>
      void notices.push({ rule, severity, tool: names[index], message });
    if (duplicates.has(tool)) addWarning("repeated-tool", "info", "It is listed twice, so one copy was kept.");
    else if (numbered.has(tool)) {
      addWarning("same-name", "warning", `A different tool is also called ${tool.name}, so this one was numbered.`);
    } else if (renamed.has(tool)) {
      addWarning(
        "shared-name",
        "info",
        `Another server also has ${tool.name}, so the server name was added as a prefix.`,
      );
    }
  });
  // The retained tool inherits the hints of its duplicates, and any fields that it lacks.
  const mergedTools = new Map<Tool, Tool>();
  for (const duplicate of duplicates.keys()) {
    const retained = mergedTools.get(getRetainedTool(duplicate)) ?? getRetainedTool(duplicate);
    const hints = [...new Set([...(retained.hints ?? []), ...(duplicate.hints ?? [])])];
    mergedTools.set(getRetainedTool(duplicate), { ...duplicate, ...retained, ...(hints.length > 0 && { hints }) });
  }
  const tools = inputTools
    .filter((tool) => !duplicates.has(tool))
    .map((tool) =>
      renamed.has(tool) || mergedTools.has(tool)
        ? onChange(mergedTools.get(tool) ?? tool, { ...(mergedTools.get(tool) ?? tool), name: getCurrentName(tool) })
        : tool,
    );
  return { tools, names, notices };
}

/**
 * Returns `current` with the change from `before` to `after` reverted. `renames` lists the tools that the change
 * renamed.
 */
export function revertToolChanges(
  before: readonly Tool[],
  after: readonly Tool[],
  current: readonly Tool[],
  renames: ReadonlyMap<string, string>,
): Tool[] {
  const attachIds = (tools: readonly Tool[], names?: typeof renames): { id: string; tool: Tool }[] =>
    tools.map((tool) => ({ id: names?.get(tool.name) ?? tool.name, tool }));
  const reverted = revertChange(attachIds(before, renames), attachIds(after), attachIds(current));
  // A tool keeps its new name if a tool added later uses the old name.
  const taken = new Set(reverted.map(({ id }) => id));
  const freed = new Set(reverted.flatMap(({ id, tool }) => (tool.name === id ? [] : id)));
  return reverted.map(({ id, tool }) => (taken.has(tool.name) && !freed.has(tool.name) ? { ...tool, name: id } : tool));
}
