import { writeCatalogText } from "@/lib/core/catalog/catalog-text";
import type { Tool, ToolDefinition } from "@/lib/core/catalog/tool";
import { joinChunks, type RequestChunk } from "@/lib/core/json/chunks";
import { toCompactJson } from "@/lib/core/json/write-json";
import { declareTools } from "@/lib/core/run/declare-tools";
import { parseRequest } from "@/lib/core/run/parse-request";
import { getToolsChunk } from "@/lib/core/run/request-chunks";
import type { Run } from "@/lib/core/run/run";
import { createSetup, type Setup } from "@/lib/core/run/setup";
import { getResultItems, type RequestView } from "@/lib/core/surfaces/request-view";
import { findSearchTool } from "@/lib/core/surfaces/search-tool";
import { getInitialSystemPrompt } from "@/lib/core/surfaces/tool-index";
import { addText, getRequestChunks, type AllFieldsListed, type SetupContext } from "./share-context";

// A setup only generates the first request, so it still contains text that later request edits have replaced.

interface SetupContent extends Pick<Setup, "prompt" | "system" | "searchTool"> {
  tools: readonly Tool[];
}

/** These name tools that the catalog lacks, so they are never shared. */
export const NO_IMPORT_HISTORY = { removedTools: undefined, skippedTools: undefined };

const escapeJsonString = (text: string): string => JSON.stringify(text).slice(1, -1);

const isSameDefinition = (a: ToolDefinition, b: ToolDefinition): boolean =>
  a.description === b.description &&
  (a.parameters === b.parameters || toCompactJson(a.parameters) === toCompactJson(b.parameters));

/** The catalog's tools as the request defines them. A tool that `setup` declares but the request lacks is omitted. */
function getRequestTools(
  { contentStore }: SetupContext,
  setup: Setup,
  request: RequestChunk[],
  view: RequestView,
): readonly Tool[] {
  const sent = new Map<string, ToolDefinition[]>();
  for (const tool of [...view.tools, ...getResultItems(view).flatMap(({ definitions }) => definitions)]) {
    if (tool.kind !== "unreadable") sent.set(tool.name, [...(sent.get(tool.name) ?? []), tool]);
  }
  const declared = declareTools(contentStore, setup).tools;
  const names = new Set((declared?.text ?? "").match(/(?<="name": ?")[^"]+/g));
  const mentioned = new Set(getToolsChunk(request)?.text.match(/(?<="name": ?")[^"]+/g));
  return contentStore.getCatalog(setup.catalog).tools.flatMap((tool) => {
    const [first, ...duplicates] = sent.get(tool.name) ?? [];
    if (!first) return names.has(tool.name) && !mentioned.has(tool.name) ? [] : tool;
    if ([first, ...duplicates].some((other) => isSameDefinition(tool, other))) return tool;
    return { ...tool, description: first.description, parameters: first.parameters };
  });
}

function getRequestContent(
  setupContext: SetupContext,
  setup: Setup,
  request: RequestChunk[],
  view: RequestView,
): SetupContent {
  const userTexts = view.items.flatMap((item) => (item.kind === "user" ? item.text : []));
  const system = getInitialSystemPrompt(view);
  const search = findSearchTool(view);
  const declared = getToolsChunk(request)?.id === declareTools(setupContext.contentStore, setup).tools?.id;
  return {
    prompt: userTexts.some((text) => text.includes(setup.prompt.trim())) ? setup.prompt : (userTexts[0] ?? ""),
    system: system.includes(setup.system.trim()) ? setup.system : system,
    searchTool:
      search?.description && !declared
        ? { name: search.name, description: search.description, parameters: toCompactJson(search.parameters) }
        : setup.searchTool,
    tools: getRequestTools(setupContext, setup, request, view),
  };
}

/** For a request that cannot be parsed: retains only the setup content that `text` still contains. */
function getRemainingContent({ contentStore }: SetupContext, setup: Setup, text: string): SetupContent {
  const getIfPresent = (setupText: string): string =>
    text.includes(escapeJsonString(setupText.trim())) ? setupText : "";
  const declared = declareTools(contentStore, setup).tools?.text ?? "";
  const intact = text.includes(declared);
  return {
    prompt: getIfPresent(setup.prompt),
    system: getIfPresent(setup.system),
    searchTool: intact ? setup.searchTool : createSetup("").searchTool,
    tools: intact ? contentStore.getCatalog(setup.catalog).tools : [],
  };
}

/** Returns `run.setup` with its text taken from the last request of the displayed branch. */
export function buildSharedSetup(setupContext: SetupContext, run: Run): AllFieldsListed<Setup> {
  const { contentStore } = setupContext;
  const { setup } = run;
  const before = contentStore.getCatalog(setup.catalog).tools;
  const request = getRequestChunks(contentStore, run, run.leaf);
  let content: SetupContent = { ...setup, tools: before };
  if (request.length > 0) {
    const parsed = parseRequest(setup.surface, request);
    content = parsed.ok
      ? getRequestContent(setupContext, setup, request, parsed.value.view)
      : getRemainingContent(setupContext, setup, joinChunks(request));
  }
  const { prompt, system, searchTool, tools } = content;
  const unchanged = tools.length === before.length && tools.every((tool, index) => tool === before[index]);
  const catalog = unchanged ? setup.catalog : addText(setupContext, writeCatalogText(tools)).id;
  const names = new Set(tools.map(({ name }) => name));
  const upFront = setup.upFront.filter((name) => names.has(name));

  const { surface, model, method, index, outputCap, effort, stream } = setup;
  return {
    catalog,
    upFront,
    surface,
    model,
    method,
    prompt,
    system,
    searchTool,
    index,
    outputCap,
    effort,
    stream,
    ...NO_IMPORT_HISTORY,
  };
}

const TEXT_SETUP_KEYS = ["prompt", "system", "catalog", "searchTool"] as const;

/** A run without requests copied its setup from a previous run, so this applies that run's edits to it. */
export function withEarlierEdits(setupContext: SetupContext, run: Run, runs: readonly Run[]): Run {
  if (run.leaf !== null) return run;
  let { setup } = run;
  for (const other of runs.slice(0, runs.indexOf(run))) {
    const edited = buildSharedSetup(setupContext, other);
    for (const key of TEXT_SETUP_KEYS) {
      const matchesRunValue = (each: Setup): boolean => JSON.stringify(each[key]) === JSON.stringify(run.setup[key]);
      if (matchesRunValue(other.setup) && !matchesRunValue(edited)) setup = { ...setup, [key]: edited[key] };
    }
  }
  return { ...run, setup };
}
