import type { JsonPath } from "@/lib/core/json/value";
import { getClientLoading, getInlineTools } from "@/lib/core/methods/client-loading";
import type { Target } from "@/lib/core/providers/target";
import { pairCalls, type HistorySpan } from "@/lib/core/surfaces/pair-calls";
import {
  getLeadingSystemItems,
  getLoaders,
  isLoader,
  type ConversationItem,
  type DeclaredTool,
  type RequestView,
} from "@/lib/core/surfaces/request-view";
import { splitToolIndex } from "@/lib/core/surfaces/tool-index";
import { hashText } from "@/lib/core/util/ids";
import { createWeakMemo } from "@/lib/core/util/memo";
import { sumValues } from "@/lib/core/util/numbers";
import type { Counter } from "./counter";
import {
  buildBuiltInBlocks,
  buildHostedSearchBlocks,
  buildOutputFormatBlocks,
  getToolPreambleTokens,
  type PromptBlock,
} from "./provider-blocks";
import type { Segment, SegmentTokens } from "./segments";
import { countAttachmentTokens, formatAttachmentName, listUncountedContent } from "./uncounted";
import { computeVisibility, type Visibility } from "./visibility";

/** A reconstruction of what the model is given, in order. */
export interface Prompt extends Visibility {
  blocks: PromptBlock[];
  segments: SegmentTokens;
  total: number;
  /** Labels of the prompt content that has no token estimate and is therefore missing from `total`. */
  uncounted: string[];
}

const promptMemo = createWeakMemo<Prompt>();
const toolBlockMemo = createWeakMemo<PromptBlock[]>();
const spanBlockMemo = createWeakMemo<PromptBlock[]>();
const itemBlockMemo = createWeakMemo<PromptBlock[]>();

function createTemplateBlock(segment: Segment, tokens: number, hash: string, path: JsonPath): PromptBlock {
  return { segment, kind: "template", tokens, hash, path };
}

function createToolBlock(segment: Segment, tool: DeclaredTool, counter: Counter): PromptBlock {
  const { tokens, hash } = counter.tool(tool);
  const { extras, path } = tool;
  const measure = extras ? { tokens: tokens + counter.text(extras), hash: hashText(hash + extras) } : { tokens, hash };
  return { segment, kind: "tool", tool, ...measure, path };
}

function buildUpFrontBlocks(
  view: RequestView,
  visibility: Visibility,
  counter: Counter,
  target: Target,
): PromptBlock[] {
  const { upFront } = visibility;
  const hosted = buildBuiltInBlocks(view, target).concat(buildHostedSearchBlocks(view, visibility, counter));
  if (upFront.length + hosted.length === 0) return [];
  const { deferring = 0 } = counter.template.frame;
  const deferralTokens = deferring > 0 && view.tools.some(({ deferred }) => deferred) ? deferring : 0;
  const preamble = createTemplateBlock(
    "upFront",
    getToolPreambleTokens(target, counter, view.toolChoice) + deferralTokens,
    "tools",
    ["tools"],
  );
  const tools = toolBlockMemo(upFront, [counter], () =>
    upFront.map((tool) => createToolBlock("upFront", tool, counter)),
  );
  return [preamble].concat(tools, hosted);
}

function buildTextBlocks(
  item: ConversationItem,
  unavailable: readonly string[],
  counter: Counter,
  model: string,
): PromptBlock[] {
  const { frame, estimateEncryptedTokens } = counter.template;
  const createBlock = (segment: Segment, text: string, extra: number): PromptBlock => ({
    segment,
    kind: item.kind,
    text,
    tokens: counter.text(text) + extra,
    hash: hashText(`${item.kind}:${text}`),
    path: item.path,
  });
  if (item.kind === "call")
    return [createBlock("conversation", `${item.call.name} ${item.call.arguments}`, frame.call)];
  if (item.kind === "result") {
    const lines = [item.text, ...unavailable.map((name) => `Tool ${name} is not available.`)];
    return [createBlock("conversation", lines.filter(Boolean).join("\n"), frame.result)];
  }
  if (item.kind === "addition") return [];
  if (item.kind === "reasoning" && item.encryptedLength && estimateEncryptedTokens)
    return [{ ...createBlock("conversation", item.text, 0), tokens: estimateEncryptedTokens(item.encryptedLength) }];
  if (item.kind === "attachment") {
    const tokens = countAttachmentTokens(item, counter, model);
    const title = formatAttachmentName(item) + (tokens === undefined ? ", not counted" : "");
    return [{ ...createBlock("conversation", item.text, 0), tokens: tokens ?? 0, hash: item.hash, title }];
  }
  if (item.kind !== "system") return [createBlock("conversation", item.text, frame.message)];
  return splitToolIndex(item.text)
    .map((text, part): [Segment, string] => [part === 1 ? "index" : "system", text])
    .filter(([, text]) => text !== "")
    .map(([segment, text], index) => createBlock(segment, text, index === 0 ? frame.message : 0));
}

/** Moves client-loaded schemas, which are `tools` entries or result text, to the "loaded" segment. */
function markInlineTools(blocks: PromptBlock[], view: RequestView): PromptBlock[] {
  const paths = new Set(getInlineTools(getClientLoading(view)).map(({ path }) => path));
  if (paths.size === 0) return blocks;
  return blocks.map((block) => (paths.has(block.path) ? { ...block, segment: "loaded" } : block));
}

/**
 * Memoized: an item or a tool list shared with previous requests is not counted again. `knownVisibility` is that of
 * `view` and `target`, if the caller has it.
 */
export function buildPrompt(view: RequestView, counter: Counter, target: Target, knownVisibility?: Visibility): Prompt {
  return promptMemo(view, [counter, target], () => {
    const visibility = knownVisibility ?? computeVisibility(view, target);
    const { frame, toolsFirst } = counter.template;

    function buildItemBlocks(item: ConversationItem): PromptBlock[] {
      const { tools = [], unavailable = [] } = (isLoader(item) && visibility.loadings.get(item)) || {};
      const contentBlocks = itemBlockMemo(item, [counter, target.model, unavailable.join()], () =>
        buildTextBlocks(item, unavailable, counter, target.model),
      );
      if (tools.length === 0) return contentBlocks;
      const loadPrefixBlocks = frame.load ? [createTemplateBlock("loaded", frame.load, "load", item.path)] : [];
      return [...contentBlocks, ...loadPrefixBlocks, ...tools.map((tool) => createToolBlock("loaded", tool, counter))];
    }

    function buildSpanBlocks(span: HistorySpan): PromptBlock[] {
      const loadings = getLoaders(span).flatMap((item) => {
        const { tools = [], unavailable = [] } = visibility.loadings.get(item) ?? {};
        return [tools.length, unavailable.join(), ...tools];
      });
      return spanBlockMemo(span, [counter, target.model, ...loadings], () => span.items.flatMap(buildItemBlocks));
    }

    const leading = getLeadingSystemItems(view);
    const system = leading.flatMap(buildItemBlocks);
    const tools = buildUpFrontBlocks(view, visibility, counter, target);
    const unmarkedBlocks = [
      // Templates write the reasoning effort first, so changing it loses the whole cache.
      createTemplateBlock("conversation", frame.prompt, `effort:${view.effort ?? ""}`, []),
    ].concat(
      toolsFirst ? tools : system,
      toolsFirst ? system : tools,
      buildOutputFormatBlocks(view, counter),
      ...pairCalls(view).spans.map(buildSpanBlocks),
    );
    const blocks = markInlineTools(unmarkedBlocks, view);

    const segments: SegmentTokens = { upFront: 0, system: 0, index: 0, conversation: 0, loaded: 0 };
    for (const { segment, tokens } of blocks) {
      // Nearly all blocks take the first branch, which avoids a slow computed property access.
      if (segment === "conversation") segments.conversation += tokens;
      else segments[segment] += tokens;
    }
    const uncounted = listUncountedContent(view, visibility, counter, target);
    return { ...visibility, blocks, segments, total: sumValues(Object.values(segments)), uncounted };
  });
}

const TITLES = {
  system: "System prompt",
  user: "User message",
  assistant: "Model's message",
  reasoning: "Model's reasoning",
  call: "Tool call",
  result: "Tool result",
  addition: "Added tools",
  attachment: "Attachment",
  unknown: "Unknown entry",
};

export function getBlockTitle({ kind, segment, tool, title }: PromptBlock): string {
  if (title) return title;
  if (kind === "tool") return tool?.name ?? "";
  if (kind === "template") return segment === "conversation" ? "Template's opening" : "Template's tool instructions";
  return segment === "index" ? "Tool index" : TITLES[kind];
}
