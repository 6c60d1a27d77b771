import type { ToolDefinition } from "@/lib/core/catalog/tool";
import type { Prompt } from "@/lib/core/prompt/build-prompt";
import type { Counter } from "@/lib/core/prompt/counter";
import type { PromptBlock } from "@/lib/core/prompt/provider-blocks";
import { SEGMENTS, type Segment } from "@/lib/core/prompt/segments";
import { createWeakMemo } from "@/lib/core/util/memo";
import { truncateLine } from "@/lib/core/util/sentence";
import type { Diagram, DiagramRow, Focus } from "./presentation";

/** The tools that the diagram's groups represent, by name. */
export type GroupedTools = ReadonlyMap<string, ToolDefinition>;

/** A diagram before the set of drawn tools is known, which depends on the entire run. */
export interface DiagramDraft extends Omit<Diagram, "movedTools"> {
  /** The tools that are in the prompt, and so are removed from their groups. */
  upFront: ReadonlySet<string>;
  loaded: string[];
}

/** About two lines of tool names, including the padding of each tile. */
const MAX_ROW_CHARACTERS = 70;
const TILE_PADDING_CHARACTERS = 4;
const MAX_ROW_LINES = 4;
const MAX_INDEX_LINES = 16;
const MAX_LINE_LENGTH = 90;
const ROLE_LABELS: Partial<Record<PromptBlock["kind"], string>> = {
  user: "User",
  assistant: "Model",
  call: "Model",
  result: "Result",
};

function getSegmentLines(segment: Segment, blocks: PromptBlock[]): string[] {
  if (segment === "index") return blocks[0]?.text?.split("\n", MAX_INDEX_LINES) ?? [];
  if (segment !== "conversation") return blocks.flatMap(({ text }) => text ?? []).slice(0, 1);
  const messageBlocks = blocks.filter(({ kind, text }) => ROLE_LABELS[kind] && text);
  const formatLines = (selectedBlocks: PromptBlock[]): string[] =>
    selectedBlocks.map(({ kind, text }) => `${ROLE_LABELS[kind]}: ${text?.slice(0, MAX_LINE_LENGTH * 8)}`);
  if (messageBlocks.length <= MAX_ROW_LINES) return formatLines(messageBlocks);
  return [...formatLines(messageBlocks.slice(0, 1)), "…", ...formatLines(messageBlocks.slice(2 - MAX_ROW_LINES))];
}

/** The first `names` that fit in a row; always at least one. */
function selectFittingNames(names: readonly string[]): Set<string> {
  const selectedNames = new Set<string>();
  let remainingCharacters = MAX_ROW_CHARACTERS;
  for (const name of new Set(names)) {
    remainingCharacters -= name.length + TILE_PADDING_CHARACTERS;
    if (remainingCharacters < 0 && selectedNames.size > 0) break;
    selectedNames.add(name);
  }
  return selectedNames;
}

export function sumToolTokens(tools: readonly ToolDefinition[], counter: Counter): number {
  return tools.reduce((sum, tool) => sum + counter.tool(tool).tokens, 0);
}

/** How a prompt's up-front tools divide between its up-front row and the groups. */
interface ToolPartition {
  upFront: ReadonlySet<string>;
  enclosed: boolean;
  outside: Diagram["groupTotals"];
  /**
   * The index of each tool in the up-front row. `enclosedTokens` counts the tools that are drawn in the groups instead.
   */
  rowIndexes: ReadonlyMap<string, number>;
  enclosedTokens: number;
}

const memoizePartition = createWeakMemo<ToolPartition>();

/** Memoized across the requests that share `prompt.upFront`. */
function partitionTools(prompt: Prompt, groupedTools: GroupedTools, counter: Counter): ToolPartition {
  return memoizePartition(prompt.upFront, [groupedTools, counter], () => {
    const tools = prompt.upFront.filter(({ name }) => prompt.getPlacement(name) !== "loaded");
    const upFront = new Set(tools.map(({ name }) => name));
    const outside = [...groupedTools.values()].filter(({ name }) => !upFront.has(name));
    const enclosed = groupedTools.size > 0 && outside.length === 0;
    const isInGroup = ({ name }: ToolDefinition): boolean => enclosed && groupedTools.has(name);
    return {
      upFront,
      enclosed,
      outside: { tools: outside.length, tokens: sumToolTokens(outside, counter) },
      rowIndexes: new Map(tools.filter((tool) => !isInGroup(tool)).map(({ name }, index) => [name, index])),
      enclosedTokens: sumToolTokens(tools.filter(isInGroup), counter),
    };
  });
}

/** Counts the tools in `groupedTools` that are not in `prompt`, and their tokens. */
export function countToolsOutsidePrompt(
  prompt: Prompt,
  groupedTools: GroupedTools,
  counter: Counter,
): Diagram["groupTotals"] {
  const { outside } = partitionTools(prompt, groupedTools, counter);
  const loaded = prompt.loaded.flatMap(({ name }) => groupedTools.get(name) ?? []);
  return { tools: outside.tools - loaded.length, tokens: outside.tokens - sumToolTokens(loaded, counter) };
}

/** The names that fit, in their original order. Those in `focus` take priority. */
function selectTiles(
  indexes: ReadonlyMap<string, number>,
  focus: Focus | undefined,
): Pick<DiagramRow, "tools" | "more"> {
  const candidates = focus?.tools.filter((name) => indexes.has(name)) ?? [];
  for (const name of indexes.keys()) if (candidates.push(name) > MAX_ROW_CHARACTERS) break;
  const tools = [...selectFittingNames(candidates)].sort((a, b) => (indexes.get(a) ?? 0) - (indexes.get(b) ?? 0));
  return { tools, more: indexes.size - tools.length };
}

/** Without `prompt`, every tool is in its group. */
export function createDiagramDraft(
  prompt: Prompt | undefined,
  groupedTools: GroupedTools,
  counter: Counter,
  focus?: Focus,
): DiagramDraft {
  if (!prompt) {
    const all = { tools: groupedTools.size, tokens: sumToolTokens([...groupedTools.values()], counter) };
    return { rows: [], enclosed: false, groupTotals: all, focus, upFront: new Set(), loaded: [] };
  }
  const { upFront, enclosed, rowIndexes, enclosedTokens } = partitionTools(prompt, groupedTools, counter);
  const loaded = prompt.loaded.map(({ name }) => name);
  const texts = prompt.blocks.filter(({ text }) => text !== undefined);
  const indexes: Partial<Record<Segment, ToolPartition["rowIndexes"]>> = {
    upFront: rowIndexes,
    loaded: new Map(loaded.map((name, index) => [name, index])),
  };
  // Tools that were added to the `tools` list are drawn next to it, not at the end.
  const joined = prompt.upFront.some((tool) => tool === prompt.loaded[0]);
  const order = joined ? [...new Set<Segment>(["upFront", "loaded", ...SEGMENTS])] : SEGMENTS;
  const rows = order.flatMap((segment): DiagramRow[] => {
    const tokens = prompt.segments[segment] - (segment === "upFront" ? enclosedTokens : 0);
    const segmentBlocks = texts.filter((block) => block.segment === segment);
    const lines = getSegmentLines(segment, segmentBlocks).map((line) => truncateLine(line, MAX_LINE_LENGTH));
    return tokens > 0 ? [{ segment, tokens, ...selectTiles(indexes[segment] ?? new Map(), focus), lines }] : [];
  });
  const groupTotals = enclosed
    ? { tools: groupedTools.size, tokens: enclosedTokens }
    : countToolsOutsidePrompt(prompt, groupedTools, counter);
  return { rows, enclosed, groupTotals, focus, upFront, loaded };
}

/** `drawn` are the tools that fit in the groups. */
export function buildDiagram(
  { upFront, loaded, focus, ...diagram }: DiagramDraft,
  drawn: ReadonlySet<string>,
): Diagram {
  const moved = new Set(loaded);
  const isVisible = (name: string): boolean =>
    drawn.has(name) || diagram.rows.some(({ tools }) => tools.includes(name));
  return {
    ...diagram,
    movedTools: diagram.enclosed ? [] : [...drawn].filter((name) => upFront.has(name) || moved.has(name)),
    focus: focus && { ...focus, tools: focus.tools.filter(isVisible) },
  };
}
