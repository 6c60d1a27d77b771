import type { ToolDefinition } from "@/lib/core/catalog/tool";
import type { JsonPath } from "@/lib/core/json/value";
import { getServingProvider } from "@/lib/core/providers/providers";
import type { Target } from "@/lib/core/providers/target";
import { getHostedTools } from "@/lib/core/surfaces/read-tools";
import type { ConversationItem, DeclaredTool, RequestView, ToolChoice } from "@/lib/core/surfaces/request-view";
import { isHostedSearch } from "@/lib/core/surfaces/search-tool";
import { hashText } from "@/lib/core/util/ids";
import { createWeakMemo } from "@/lib/core/util/memo";
import type { Counter, TokenMeasurement } from "./counter";
import type { Segment } from "./segments";
import type { Visibility } from "./visibility";

export interface PromptBlock extends TokenMeasurement {
  segment: Segment;
  /** "template" is the chat template's own text, of which only the size is known. */
  kind: "template" | "tool" | ConversationItem["kind"];
  /** A tool's text is `counter.template.writeTool(tool)`; it is not stored, since there may be thousands of tools. */
  tool?: ToolDefinition;
  text?: string;
  /** Overrides the default title for `kind`. */
  title?: string;
  /** Where in the request it comes from. */
  path: JsonPath;
}

// What a provider writes into a prompt besides the request's own tools and messages.

/** The token count of the template's tool instructions, which appear once for any number of tools. */
export function getToolPreambleTokens(
  { model, surface }: Target,
  { template }: Counter,
  choice: ToolChoice = "auto",
): number {
  const forcesCall = choice !== "auto" && choice !== "none";
  return getServingProvider(model).getPreambleTokens?.(model, surface, forcesCall) ?? template.frame.tools;
}

/** The provider's other tools. One whose size is not known has no tokens. */
export function buildBuiltInBlocks(view: RequestView, { model }: Target): PromptBlock[] {
  // Only a model's maker defines tools of its own.
  const sizes = getServingProvider(model).builtInTokens;
  return getHostedTools(view).flatMap((tool): PromptBlock[] => {
    const { deferred, partlyDeferred, name, type = "", path } = tool;
    if (!sizes || (deferred && !partlyDeferred) || isHostedSearch(tool)) return [];
    const tokens = sizes.get(type.replace(/_\d{8}$/, "")) ?? 0;
    return [{ segment: "upFront", kind: "template", title: `The ${name || type} tool`, tokens, hash: type, path }];
  });
}

const searchBlockMemo = createWeakMemo<PromptBlock[]>();

/** A function's name and description, or only those of its namespace. */
export function formatDeferredList(
  tools: readonly Pick<DeclaredTool, "name" | "description" | "deferred" | "namespace" | "namespaceDescription">[],
): string {
  const lines = tools
    .filter(({ deferred }) => deferred)
    .map(({ name, description, namespace, namespaceDescription = "" }) =>
      namespace ? `- ${namespace}: ${namespaceDescription}` : `- ${name}: ${description}`,
    );
  return [...new Set(lines)].join("\n");
}

/** The provider's own search tool, and what it still shows of the tools that are deferred. */
export function buildHostedSearchBlocks(
  { tools }: RequestView,
  { unloaded }: Visibility,
  counter: Counter,
): PromptBlock[] {
  const { hostedSearch, listsDeferred } = counter.template;
  if (hostedSearch === undefined) return [];
  const blocks = searchBlockMemo(tools, [counter], (): PromptBlock[] => {
    const { path, type = "" } = tools.find(isHostedSearch) ?? {};
    if (!path) return [];
    const title = "The provider's search tool";
    const search: PromptBlock = { segment: "upFront", kind: "template", title, tokens: hostedSearch, hash: type, path };
    if (!listsDeferred) return [search];
    const text = formatDeferredList(tools);
    const list = { text, tokens: counter.text(text), hash: hashText(text), path: ["tools"] };
    return [search, { segment: "index", kind: "template", title: "Deferred names and descriptions", ...list }];
  });
  // Reported usage shows that these blocks are omitted once nothing is deferred. The cache effect is unknown, so the
  // hashes are unchanged.
  return listsDeferred && unloaded.length === 0 ? blocks.map((block) => ({ ...block, tokens: 0 })) : blocks;
}

/** The schema that a reply must follow. */
export function buildOutputFormatBlocks({ outputSchema }: RequestView, counter: Counter): PromptBlock[] {
  const { frame, writeFormat } = counter.template;
  if (!outputSchema || !writeFormat) return [];
  const text = writeFormat(outputSchema);
  const tokens = counter.text(text) + (frame.format ?? 0);
  return [
    { segment: "system", kind: "template", title: "Output format", text, tokens, hash: hashText(text), path: [] },
  ];
}
