import { detectMethod } from "@/lib/core/methods/methods";
import { native } from "@/lib/core/methods/native";
import type { ResultItem } from "@/lib/core/surfaces/request-view";
import { formatPlural } from "@/lib/core/util/numbers";
import { buildSentence, formatNames } from "@/lib/core/util/sentence";
import { sumToolTokens } from "./build-diagram";
import type { SlideContent, SlideRequest, SlideTurn } from "./read-slide-turn";
import { writeExcerpt } from "./write-excerpt";

/**
 * Describes what replaces the deferred schemas in the prompt. Returns undefined if the model has no way to find them.
 */
export function describeSearchMechanism({ analysis, prompt }: SlideRequest): string | undefined {
  const { view, target, searchTool } = analysis;
  const hasSearchTool = prompt.upFront.some(({ name }) => name === searchTool?.name);
  const parts = (detectMethod(view) ?? native).describeSearch(target, hasSearchTool);
  if (parts.length === 0) return undefined;
  const index = prompt.segments.index > 0 ? ["a short index of them"] : [];
  return new Intl.ListFormat("en-GB").format([...parts, ...index]);
}

/** Builds the slide for search `results` whose tools the client loads itself. */
export function buildClientLoadingSlide(
  { number }: SlideTurn,
  request: SlideRequest,
  results: ResultItem[],
): SlideContent | undefined {
  const { analysis, counter, getRequestValue } = request;
  const inlineSchemas = results.flatMap((result) => analysis.inlineTools.get(result) ?? []);
  if (inlineSchemas.length === 0) return undefined;
  const tools = inlineSchemas.map(({ name }) => name);
  const focus = { kind: "loaded", tools } as const;
  if (analysis.dispatch) {
    const excerpt = writeExcerpt(
      `Request ${number}, the search's result`,
      results.map(({ path }) => getRequestValue(path)),
      /tools/,
    );
    const sentence = buildSentence`The app returns ${inlineSchemas.length === 1 ? "the schema" : "the schemas"} of ${formatNames(tools)} as plain text, so the tool list stays as it was and the cache is kept.`;
    return {
      title: inlineSchemas.length === 1 ? "The schema arrives as text" : "The schemas arrive as text",
      sentence,
      excerpt,
      focus,
    };
  }
  const excerpt = writeExcerpt(
    `Request ${number}, new in tools`,
    inlineSchemas.map(({ path }) => getRequestValue(path)),
    /"name":/,
  );
  const sentence = buildSentence`The app adds ${formatNames(tools)} to the tool list (${formatPlural(sumToolTokens(inlineSchemas, counter), "token")}), which comes before the whole conversation.`;
  return { title: "The list grows", sentence, excerpt, focus };
}
