import { asArray, asString, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { getQuirks } from "@/lib/core/providers/providers";
import { readTool } from "@/lib/core/surfaces/read-tools";
import type { Quirks } from "@/lib/core/surfaces/surface";
import { createWeakMemo } from "@/lib/core/util/memo";
import type { DeferralPlan } from "./deferral-plan";
import { appendToolIndex } from "./deferral-steps";
import { readSearchHistory } from "./read-history";

const NO_QUIRKS: Quirks = {};
const entriesMemo = createWeakMemo<JsonValue[]>();

/** The entries of `tools` that every request has. */
function getFixedEntries(plan: DeferralPlan, quirks: Quirks): JsonValue[] {
  const { surface, declareSearch, sent, deferredByName, providerEntries } = plan;
  return entriesMemo(plan, [quirks], () => [
    ...declareSearch(quirks),
    ...sent.map((tool) => surface.declareTool(tool, deferredByName.has(tool.name), quirks)),
    ...providerEntries,
  ]);
}

function getEntryKey(entry: JsonValue): string {
  const { name, kind } = readTool(entry, []);
  return name || (kind === "hosted" ? JSON.stringify(entry) : "");
}

/** The entries of `request.tools` that `plan` does not declare. */
export function getExtraEntries(plan: DeferralPlan, request: JsonObject): JsonValue[] {
  if (!request.tools) return [];
  const declaredKeys = new Set([...plan.searchEntries, ...plan.providerEntries].map(getEntryKey));
  return asArray(request.tools).filter((entry) => {
    const key = getEntryKey(entry);
    return !plan.toolsByName.has(key) && !declaredKeys.has(key);
  });
}

/** The entries for the loaded tools, if the method adds them to `tools`. */
function getAddedEntries(plan: DeferralPlan, request: JsonObject, quirks: Quirks): JsonValue[] {
  const { method, surface, deferredByName } = plan;
  if (!plan.addsLoadedTools) return [];
  if (request.previous_response_id || request.conversation)
    throw new TypeError(`${method.name} needs the whole history in input, not previous_response_id or conversation.`);
  const entries: JsonValue[] = [];
  for (const name of readSearchHistory(plan, asArray(request[surface.keys.conversation])).loadedNames) {
    const tool = deferredByName.get(name);
    if (tool) entries.push(surface.declareTool(tool, false, quirks));
  }
  return entries;
}

export function prepareRequest(plan: DeferralPlan, request: JsonObject, extraEntries: JsonValue[]): JsonObject {
  const { adapter, toolIndex } = plan;
  const quirks = getQuirks(asString(request.model)) ?? NO_QUIRKS;
  const tools = getFixedEntries(plan, quirks).concat(extraEntries, getAddedEntries(plan, request, quirks));
  // A caller may pass the previous prepared request, which has the index already.
  const addIndex = (system: string): string =>
    system.endsWith(toolIndex) ? system : appendToolIndex(system, toolIndex);
  const prepared = adapter.applyQuirks(toolIndex ? adapter.updateSystem(request, addIndex) : request, quirks);
  return { ...prepared, tools: tools.length > 0 ? tools : undefined };
}
