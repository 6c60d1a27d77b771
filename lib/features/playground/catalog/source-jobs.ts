import { contentStore } from "@/lib/browser/worker/shared-content-store";
import { readCatalogText, toCatalogEntry, writeCatalogExport, writeLines } from "@/lib/core/catalog/catalog-text";
import { findEntries } from "@/lib/core/catalog/import/find-entries";
import { revertToolChanges } from "@/lib/core/catalog/import/merge-tools";
import { readCatalog } from "@/lib/core/catalog/import/read-catalog";
import { findIgnoredFieldError } from "@/lib/core/catalog/import/read-tool";
import { readValues } from "@/lib/core/catalog/import/read-values";
import { PROVIDER_SETTINGS, type Tool } from "@/lib/core/catalog/tool";
import { getToolKey, recordEdits } from "@/lib/core/catalog/tool-edits";
import { asObject, type JsonObject } from "@/lib/core/json/value";
import { toCompactJson, toPrettyJson, toSortedJson } from "@/lib/core/json/write-json";
import { loadCounter } from "@/lib/core/prompt/counter";
import { computeToolParts, type ToolPart } from "@/lib/core/prompt/tool-parts";
import type { Family } from "@/lib/core/providers/provider";
import type { Setup } from "@/lib/core/run/setup";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import { LIMITS } from "@/lib/core/util/limits";
import { fail, type Result } from "@/lib/core/util/result";
import { revertChange } from "@/lib/core/util/revert-change";
import { computeRenames, createCatalogChange, type CatalogChange } from "./catalog-change";

/** A range of consecutive tools, as text for the editor. */
export interface SourcePage {
  catalog: string;
  start: number;
  count: number;
  /** Absent where one tool alone is too large for the editor. */
  text?: string;
  /** Set for a single tool's dialog, where any edit is treated as the same tool. */
  oneTool?: boolean;
  /** The text that the edit began from, where the catalog has changed since. Only the edit's own changes then apply. */
  base?: string;
}

const getEditableText = (text: string): string | undefined =>
  text.length <= 5 * LIMITS.editorCharacters ? text : undefined;

/** Omits the fields that Deferlab maintains. */
const toEditorEntry = (tool: Tool): JsonObject => toCatalogEntry({ ...tool, serverId: undefined, edits: undefined });

/** As many tools from `start` as fit in `LIMITS.editorCharacters`. */
export function getSourcePage(catalog: string, start: number): SourcePage {
  const entries: string[] = [];
  let length = 0;
  for (const tool of contentStore.getCatalog(catalog).tools.slice(start)) {
    const entry = `  ${toPrettyJson(toEditorEntry(tool), "  ")}`;
    if ((length += entry.length) > LIMITS.editorCharacters && entries.length > 0) break;
    entries.push(entry);
  }
  const text = entries.length > 0 ? `[\n${entries.join(",\n")}\n]` : "[]";
  return { catalog, start, count: entries.length, text: getEditableText(text) };
}

export function getToolPage(catalog: string, start: number): SourcePage | undefined {
  const tool = contentStore.getCatalog(catalog).tools[start];
  return tool && { catalog, start, count: 1, oneTool: true, text: getEditableText(toPrettyJson(toEditorEntry(tool))) };
}

export async function countToolParts(catalog: string, toolIndex: number, family: Family): Promise<ToolPart[]> {
  const tool = contentStore.getCatalog(catalog).tools[toolIndex];
  return tool ? computeToolParts(tool, await loadCounter(family)) : [];
}

function hasSameArguments(before: Tool, after: Tool): boolean {
  const sameSchema = toCompactJson(before.parameters) === toCompactJson(after.parameters);
  const hasArguments = Object.keys(asObject(before.parameters.properties) ?? {}).length > 0;
  return sameSchema && (hasArguments || before.description === after.description);
}

/** The tools of `tools` whose names `others` lacks, each with the name of the nearest tool before it that both have. */
function findUnmatchedTools(tools: readonly Tool[], others: readonly Tool[]): Map<Tool, string> {
  const otherNames = new Set(others.map(({ name }) => name));
  const unmatched = new Map<Tool, string>();
  let previousName = "";
  for (const tool of tools) {
    if (otherNames.has(tool.name)) previousName = tool.name;
    else unmatched.set(tool, previousName);
  }
  return unmatched;
}

/**
 * The name that each tool of `before` has in `after`. A tool was renamed if a new tool has its description, or has its
 * position and its arguments.
 */
function findSuccessorNames(before: readonly Tool[], after: readonly Tool[], oneTool = false): string[] {
  const [removed, added] = [findUnmatchedTools(before, after), findUnmatchedTools(after, before)];
  const isSamePosition = (tool: Tool, other: Tool): boolean => removed.get(tool) === added.get(other);
  const hasSameDescription = (tool: Tool, other: Tool): boolean =>
    tool.description !== "" && tool.description === other.description;
  const criteria: (typeof isSamePosition)[] = [
    (tool, other) => hasSameDescription(tool, other) && isSamePosition(tool, other),
    hasSameDescription,
    (tool, other) => isSamePosition(tool, other) && ((oneTool && added.size === 1) || hasSameArguments(tool, other)),
  ];
  const newNames = new Map<Tool, string>();
  for (const isSameTool of criteria) {
    for (const tool of removed.keys()) {
      const successor = added.keys().find((other) => isSameTool(tool, other));
      if (!successor) continue;
      newNames.set(tool, successor.name);
      removed.delete(tool);
      added.delete(successor);
    }
  }
  return before.map((tool) => newNames.get(tool) ?? tool.name);
}

/** An empty name stands for no server. */
export function renameServer({ catalog, upFront }: Setup, from: string, to: string): Result<CatalogChange> {
  const tools = contentStore
    .getCatalog(catalog)
    .tools.map((tool) =>
      (tool.server ?? "") === from ? recordEdits(tool, { ...tool, server: to || undefined }) : tool,
    );
  return createCatalogChange(tools, upFront);
}

/**
 * Applies the change from `base` to `edited` to `current`, as a three-way merge. `conflicts` names the edited tools
 * that `current` lacks or has changed in the same field; for those, the edit wins.
 */
function mergeDraft(base: Tool[], edited: Tool[], current: readonly Tool[]): { tools: Tool[]; conflicts: string[] } {
  const indexByName = (tools: Tool[]): Map<string, Tool> => new Map(tools.map((tool) => [tool.name, tool]));
  const serialize = (tool?: Tool): string | undefined => tool && toSortedJson(toEditorEntry(tool));
  // Reverting the change from `edited` to `base` applies the edit, except where `current` has changed too.
  const merged = revertToolChanges(edited, base, current, new Map());
  const [baseByName, mergedByName] = [indexByName(base), indexByName(merged)];
  const conflicts = edited.flatMap((tool) => {
    const [baseTool, mergedTool] = [baseByName.get(tool.name), mergedByName.get(tool.name)];
    if (serialize(baseTool) === serialize(tool)) return [];
    const resolved = mergedTool && baseTool ? revertChange(mergedTool, baseTool, tool) : tool;
    return serialize(resolved) === serialize(mergedTool) ? [] : resolved;
  });
  const conflictByName = indexByName(conflicts);
  const tools = [
    ...merged.map((tool) => conflictByName.get(tool.name) ?? tool),
    ...conflicts.filter(({ name }) => !mergedByName.has(name)),
  ];
  return { tools, conflicts: [...conflictByName.keys()] };
}

/** Replaces the page's tools with those in `text`. Unlike an import, it fails instead of skipping an invalid tool. */
export async function applySourceEdit(
  setup: Setup,
  { catalog, start, count, oneTool, base }: SourcePage,
  text: string,
): Promise<Result<CatalogChange>> {
  if (catalog !== setup.catalog) return fail("The catalog has changed since this text was opened.");
  const parsed = await readCatalog([{ text }]);
  if (!parsed.ok) return fail(parsed.error.message);
  const { tools: edited, flags, notices } = parsed.value;
  const skippedWarning = notices.find(({ rule }) => rule === "set-aside");
  if (skippedWarning) return fail(skippedWarning.message.replace("was set aside", "cannot be read"));
  const parsedValues = await readValues(text);
  const unknownFieldError = findEntries(parsedValues.ok ? parsedValues.value.values : [])
    .entries.map(({ value }) => findIgnoredFieldError(value))
    .find(Boolean);
  if (unknownFieldError) return fail(unknownFieldError);

  const before = contentStore.getCatalog(catalog).tools;
  const { tools: nextTools, conflicts } =
    base === undefined
      ? { tools: before.toSpliced(start, count, ...edited), conflicts: [] }
      : mergeDraft(readCatalogText(base), edited, before);
  const names = new Set<string>();
  const repeated = nextTools.find(({ name }) => names.size === names.add(name).size);
  if (repeated) return fail(`Another tool is already called ${repeated.name}.`);
  const successors = findSuccessorNames(before, nextTools, oneTool);
  const renames = computeRenames(before, successors);
  const upFront = [
    ...setup.upFront.map((name) => renames.get(name) ?? name).filter((name) => !flags.get(name)),
    ...[...flags].flatMap(([name, deferred]) => (deferred ? [] : name)),
  ];
  const predecessors = new Map(before.map((tool, index) => [successors[index], tool]));
  const tools = nextTools.map((tool) => recordEdits(predecessors.get(tool.name) ?? tool, tool));
  const removedTools = before.flatMap((tool, index) => (names.has(successors[index] ?? "") ? [] : getToolKey(tool)));
  return createCatalogChange(tools, upFront, notices, renames, { removedTools, conflicts });
}

/** The tool settings that each surface accepts. */
const SURFACE_SETTINGS = { chat: ["strict"], responses: ["strict", "allowed_callers"], messages: PROVIDER_SETTINGS };

/** The catalog as a surface's `tools`, flagged as the setup defers them, or in MCP's shape with everything. */
export function exportCatalog(setup: Setup, shape: SurfaceId | "mcp"): Blob {
  const { tools } = contentStore.getCatalog(setup.catalog);
  if (shape === "mcp") return new Blob([writeCatalogExport(tools, setup.upFront), "\n"]);
  const surface = SURFACES[shape];
  const upFront = new Set(setup.upFront);
  // A list with no flag at all would be imported as deferred.
  const upFrontFlag = tools.every(({ name }) => upFront.has(name)) ? false : undefined;
  const entries = tools.map((tool) => {
    const entry = surface.declareTool(tool, false);
    const definition = asObject(entry.function) ?? entry;
    for (const key of SURFACE_SETTINGS[shape]) definition[key] = tool.settings?.[key];
    return { ...entry, defer_loading: !upFront.has(tool.name) || upFrontFlag };
  });
  return new Blob([writeLines(entries), "\n"]);
}
