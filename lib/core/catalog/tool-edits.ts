import { getValueAtPath, isObject, toPointer, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import { hashText } from "@/lib/core/util/ids";
import type { Tool } from "./tool";

// `Tool.edits` maps each edited field to the hash of its imported value. It holds only hashes, so that text which the
// user removed is not shared with the catalog.

const EDITABLE_FIELDS = [
  "name",
  "server",
  "description",
  "parameters",
  "outputSchema",
  "annotations",
  "settings",
] as const;

const hashValue = (value: JsonValue | undefined): string => hashText(value === undefined ? "" : toCompactJson(value));

/** The key in `Tool.edits` for the value at `path`. */
const getEditKey = (path: string[]): string => (path.length === 1 ? String(path[0]) : hashText(toPointer(path)));

const getKeyUnion = (first: JsonObject, second: JsonObject): string[] => Object.keys({ ...first, ...second });

/** The hash of the name or server that `tool` was imported with. */
export function getImportedHash(
  tool: Partial<Pick<Tool, "name" | "server" | "edits">>,
  field: "name" | "server",
): string {
  return tool.edits?.[field] ?? hashValue(tool[field]);
}

/** Identifies `tool` across imports and renames. `serverTool` is any catalog tool of its server. */
export function getToolKey(tool: Tool, serverTool = tool): string {
  return hashText(`${serverTool.serverId ?? getImportedHash(serverTool, "server")} ${getImportedHash(tool, "name")}`);
}

/** Returns `after`, the user's edit of `before`, with the `serverId` of `before` and an updated `edits`. */
export function recordEdits(before: Tool, after: Tool): Tool {
  if (before === after || !(before.server || before.serverId || before.edits)) return after;
  const edits = { ...before.edits };
  function compareValues(previous: JsonValue | undefined, next: JsonValue | undefined, path: string[]): void {
    if (previous === next) return;
    if (isObject(previous) && isObject(next)) {
      for (const key of getKeyUnion(previous, next))
        compareValues(getValueAtPath(previous, [key]), getValueAtPath(next, [key]), [...path, key]);
      return;
    }
    const key = getEditKey(path);
    edits[key] ??= hashValue(previous);
    if (edits[key] === hashValue(next)) delete edits[key];
  }
  for (const field of EDITABLE_FIELDS) compareValues(before[field], after[field], [field]);
  return { ...after, serverId: before.serverId, edits: Object.keys(edits).length > 0 ? edits : undefined };
}

/** Returns `imported`, a newer version of `current`, with the name, server, hints and edited values of `current`. */
export function reapplyEdits(current: Tool, imported: Tool): Tool {
  const { name, server, edits } = current;
  function mergeValues(
    edited: JsonValue | undefined,
    next: JsonValue | undefined,
    path: string[],
  ): JsonValue | undefined {
    if (!edits) return next;
    if (edits[getEditKey(path)]) return edited;
    if (!isObject(edited) || !isObject(next)) return next;
    const members = getKeyUnion(edited, next).map((key) => [
      key,
      mergeValues(getValueAtPath(edited, [key]), getValueAtPath(next, [key]), [...path, key]),
    ]);
    return Object.fromEntries(members.filter(([, value]) => value !== undefined)) as JsonObject;
  }
  const fields = EDITABLE_FIELDS.map((field) => [field, mergeValues(current[field], imported[field], [field])]);
  const hints = [...new Set([...(current.hints ?? []), ...(imported.hints ?? [])])];
  const serverId = current.serverId ?? imported.serverId;
  return { ...(Object.fromEntries(fields) as Tool), name, server, serverId, hints, edits };
}
