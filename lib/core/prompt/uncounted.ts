import { getServingProvider } from "@/lib/core/providers/providers";
import type { Target } from "@/lib/core/providers/target";
import { isProviderTool } from "@/lib/core/surfaces/read-tools";
import type { AttachmentItem, RequestView } from "@/lib/core/surfaces/request-view";
import { formatPlural } from "@/lib/core/util/numbers";
import type { Counter } from "./counter";
import { buildBuiltInBlocks } from "./provider-blocks";
import type { Visibility } from "./visibility";

/** A text document's count, or the provider's estimate for an image of known size. Anything else has none. */
export function countAttachmentTokens(item: AttachmentItem, counter: Counter, model: string): number | undefined {
  const { media, text, width, height, detail } = item;
  if (text) return counter.text(text);
  if (media !== "image" || !width || !height) return undefined;
  return getServingProvider(model).estimateImageTokens?.(model, { width, height, detail });
}

export function formatAttachmentName({ media, width, height }: AttachmentItem): string {
  return media.charAt(0).toUpperCase() + media.slice(1) + (width && height ? `, ${width} × ${height}` : "");
}

/** The tools that are loaded by name from a toolset or an MCP server, whose schemas only the provider has. */
function countUnlistedLoads(view: RequestView, { loadings, getPlacement }: Visibility): number {
  const names = Array.from(loadings.keys(), ({ references, definitions }) => [
    ...references.flatMap(({ name }) => (name && !getPlacement(name) && isProviderTool(name, view) ? name : [])),
    ...definitions.flatMap(({ kind, name, type = "" }) => (kind === "hosted" ? name || type : [])),
  ]);
  return new Set(names.flat()).size;
}

/** Prompt content whose text is not in the request, as phrases for use in a sentence. */
export function listUncountedContent(
  view: RequestView,
  visibility: Visibility,
  counter: Counter,
  target: Target,
): string[] {
  const { items, stored, legacyToolsField } = view;
  const media = new Map<string, number>();
  for (const item of items) {
    if (item.kind === "attachment" && !item.text && countAttachmentTokens(item, counter, target.model) === undefined)
      media.set(item.media, (media.get(item.media) ?? 0) + 1);
  }
  const unsized = buildBuiltInBlocks(view, target).filter(({ tokens }) => tokens === 0);
  const encoded = items.filter((item) =>
    item.kind === "reasoning"
      ? item.encryptedLength && !counter.template.estimateEncryptedTokens
      : item.kind === "unknown" && item.encoded,
  ).length;
  const unlisted = countUnlistedLoads(view, visibility);
  return [
    ...Array.from(media, ([name, count]) => formatPlural(count, name === "audio" ? "audio clip" : name)),
    ...new Set(unsized.map(({ title = "" }) => title.replace("The", "the"))),
    ...(unlisted > 0 ? [`${formatPlural(unlisted, "tool")} loaded from the provider`] : []),
    ...(legacyToolsField ? [`the tools of ${legacyToolsField}`] : []),
    ...(encoded > 0 ? [formatPlural(encoded, "encoded part")] : []),
    ...stored.map((path) => `what ${path.findLast((key) => typeof key === "string")} stands for on the server`),
  ];
}

/** Empty where everything is counted. */
export function describeUncounted(uncounted: readonly string[] = []): string {
  return uncounted.length > 0 ? `Not counted: ${uncounted.join(", ")}.` : "";
}
