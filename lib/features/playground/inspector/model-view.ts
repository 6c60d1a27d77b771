import { countChunkBytes, type RequestChunk } from "@/lib/core/json/chunks";
import { getRootSpan, scanEntries } from "@/lib/core/json/scan";
import { getBlockTitle, type Prompt } from "@/lib/core/prompt/build-prompt";
import type { Counter } from "@/lib/core/prompt/counter";
import { getPrompt } from "@/lib/core/prompt/request-analysis";
import type { Segment, SegmentTokens } from "@/lib/core/prompt/segments";
import type { ContentStore } from "@/lib/core/run/content-store";
import { getToolsChunk } from "@/lib/core/run/request-chunks";
import type { AnalyzedRequest } from "@/lib/core/run/turn-analysis";
import type { DeclaredTool } from "@/lib/core/surfaces/request-view";
import { getByteLength } from "@/lib/core/util/limits";
import { sumValues } from "@/lib/core/util/numbers";
import { readInspectedTurn, type InspectedTurn } from "./inspected-turn";

export interface BlockView {
  /** Index into the prompt's blocks, for `getBlockText`. */
  index: number;
  title: string;
  segment: Segment;
  isTool: boolean;
  tokens: number;
  /** The tokens before it. */
  start: number;
  /** Absent for the template's own text, of which only the size is known. */
  preview?: string;
}

export interface ModelView {
  blocks: BlockView[];
  segments: SegmentTokens;
  total: number;
  /** The tools that the model is not shown. `sent` says whether they are in the request all the same. */
  unloaded: { sent: boolean; tokens: number; tools: { name: string; tokens: number }[] };
  /** Loaded definitions are in the prompt, but this model cannot call them. */
  notCallable: boolean;
  bytes: { total: number; unloaded: number };
}

const PREVIEW_CHARACTERS = 160;

async function readTokenizedRequest(
  contentStore: ContentStore,
  inspected: InspectedTurn,
): Promise<(AnalyzedRequest & { prompt: Prompt; counter: Counter; request: readonly RequestChunk[] }) | undefined> {
  const { read, counter, request } = await readInspectedTurn(contentStore, { ...inspected, counting: true });
  return read && counter && { ...read, prompt: getPrompt(read.analysis, counter), counter, request };
}

function countToolBytes(toolsText: string, tools: readonly DeclaredTool[]): number {
  const toolIndexes = new Set(tools.map(({ path }) => path[1]));
  const entries = tools.length > 0 ? scanEntries(toolsText, getRootSpan(toolsText)) : [];
  return getByteLength(
    entries.flatMap(({ key, value }) => (toolIndexes.has(key) ? toolsText.slice(value.start, value.end) : [])).join(""),
  );
}

/** A reconstruction of what the model is given for a request. It is undefined where that is not JSON. */
export async function buildModelView(
  contentStore: ContentStore,
  inspected: InspectedTurn,
): Promise<ModelView | undefined> {
  const built = await readTokenizedRequest(contentStore, inspected);
  if (!built) return undefined;
  const { prompt, counter, scope, request } = built;
  let start = 0;
  const blocks = prompt.blocks.map((block, index): BlockView => {
    const { segment, tokens, tool } = block;
    const preview = (tool?.description ?? block.text)?.slice(0, PREVIEW_CHARACTERS);
    return {
      index,
      title: getBlockTitle(block),
      segment,
      isTool: !!tool,
      tokens,
      start: (start += tokens) - tokens,
      preview,
    };
  });

  const sent = !scope.withheld || prompt.unloaded.length > 0;
  const visibleNames = new Set(prompt.blocks.map(({ tool }) => tool?.name));
  const hiddenTools = sent ? prompt.unloaded : (scope.withheld ?? []).filter(({ name }) => !visibleNames.has(name));
  const tools = hiddenTools.map((tool) => ({ name: tool.name, tokens: counter.tool(tool).tokens }));
  return {
    blocks,
    segments: prompt.segments,
    total: prompt.total,
    unloaded: { sent, tools, tokens: sumValues(tools.map(({ tokens }) => tokens)) },
    notCallable: prompt.segments.loaded > 0 && prompt.callable.length === prompt.upFront.length,
    bytes: {
      total: countChunkBytes(request),
      unloaded: countToolBytes(getToolsChunk(request)?.text ?? "", prompt.unloaded),
    },
  };
}

/** Returns one block's full text. Blocks are fetched one at a time, since they may total megabytes. */
export async function getBlockText(
  contentStore: ContentStore,
  inspected: InspectedTurn,
  index: number,
): Promise<string> {
  const built = await readTokenizedRequest(contentStore, inspected);
  const block = built?.prompt.blocks[index];
  return (block?.tool ? built?.counter.template.writeTool(block.tool) : block?.text) ?? "";
}
