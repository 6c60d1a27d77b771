import { getTextAtPath } from "@/lib/core/json/scan";
import { RawJson, removeValue, setValue } from "@/lib/core/json/splice";
import type { ContentStore } from "@/lib/core/run/content-store";
import { getToolsChunk } from "@/lib/core/run/request-chunks";
import type { EncodedRequest } from "@/lib/core/run/run";
import { readInspectedTurn, rewriteInspectedRequest, type InspectedTurn } from "./inspected-turn";

// A `tools` array that is too large for the editor is edited one entry at a time.

const MAX_LISTED_TOOLS = 100;

/** The first tools whose names contain `filter`, each with its index in `tools`. */
export async function findToolEntries(
  contentStore: ContentStore,
  inspected: InspectedTurn,
  filter: string,
): Promise<{ name: string; index: number }[]> {
  const { read } = await readInspectedTurn(contentStore, inspected);
  const normalizedFilter = filter.trim().toLowerCase();
  return (read?.analysis.view.tools ?? [])
    .filter(({ name }) => name.toLowerCase().includes(normalizedFilter))
    .slice(0, MAX_LISTED_TOOLS)
    .map(({ name, path }) => ({ name, index: Number(path[1]) }));
}

export async function getToolEntryText(
  contentStore: ContentStore,
  inspected: InspectedTurn,
  index: number,
): Promise<string> {
  const { request } = await readInspectedTurn(contentStore, inspected);
  return getTextAtPath(getToolsChunk(request)?.text ?? "[]", [index]) ?? "";
}

/** `entry` is JSON, or empty to remove the entry. */
export function replaceToolEntry(
  contentStore: ContentStore,
  inspected: InspectedTurn,
  index: number,
  entry: string,
): Promise<EncodedRequest | undefined> {
  const path = ["tools", index];
  return rewriteInspectedRequest(contentStore, inspected, (text) =>
    entry.trim() === "" ? removeValue(text, path) : setValue(text, path, new RawJson(entry.trim())),
  );
}
