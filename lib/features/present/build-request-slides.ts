import { computeSharedPrefix } from "@/lib/core/cache/shared-prefix";
import { findCacheLossProblem } from "@/lib/core/diagnostics/problem";
import { computeMinimalEdit } from "@/lib/core/json/splice";
import type { JsonValue } from "@/lib/core/json/value";
import { detectMethod } from "@/lib/core/methods/methods";
import { native } from "@/lib/core/methods/native";
import type { PromptBlock } from "@/lib/core/prompt/provider-blocks";
import type { RequestAnalysis } from "@/lib/core/prompt/request-analysis";
import { getModelName } from "@/lib/core/providers/providers";
import type { Target } from "@/lib/core/providers/target";
import { buildEveryToolPrompt } from "@/lib/core/run/turn-analysis";
import { getReturnedToolNames } from "@/lib/core/surfaces/pair-calls";
import type { ResultItem, ToolCall } from "@/lib/core/surfaces/request-view";
import { isSearch } from "@/lib/core/surfaces/search-tool";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import { formatCount, formatPlural } from "@/lib/core/util/numbers";
import { buildSentence, formatNames, formatQuote } from "@/lib/core/util/sentence";
import { countToolsOutsidePrompt, sumToolTokens } from "./build-diagram";
import { buildClientLoadingSlide, describeSearchMechanism } from "./build-method-slides";
import type { SlideContent, SlideRequest, SlideTurn } from "./read-slide-turn";
import { writeExcerpt } from "./write-excerpt";

const IGNORED_FLAG_CAUSES: Record<Target["supportFrom"], string> = {
  table: "this endpoint ignores it for this model",
  probe: "a probe found that this endpoint ignores it for this model",
  usage: "this endpoint's count shows that it ignores it for this model",
};

const formatSchemaCount = (count: number): string => formatPlural(count, "schema");

function buildDeferralSlide(request: SlideRequest): SlideContent {
  const { analysis, scope, prompt, counter, getRequestValue } = request;
  const { view, searchTool, target } = analysis;
  const outside = countToolsOutsidePrompt(prompt, scope.findable, counter);
  const flagged = view.tools.find(({ deferred, nestedFlag }) => deferred || nestedFlag);
  const excerptTool = flagged ?? searchTool ?? view.tools[0];
  const excerpt = excerptTool
    ? writeExcerpt("Request 1, in tools", [getRequestValue(excerptTool.path)], /"defer_loading"|"tool_search"/)
    : writeExcerpt("Request 1", [getRequestValue([SURFACES[view.surface].keys.conversation])]);

  if (scope.findable.size === 0) {
    const sentence =
      prompt.upFront.length === 0
        ? buildSentence`This request has no tools, so there is nothing to defer.`
        : buildSentence`No tool is deferred, so the model reads ${formatSchemaCount(prompt.upFront.length)} with every request, needed or not.`;
    return { title: "Nothing is deferred", sentence, excerpt };
  }
  if (outside.tools === 0 && prompt.segments.loaded === 0) {
    const cause = flagged?.deferred ? IGNORED_FLAG_CAUSES[target.supportFrom] : "inside function it is ignored";
    const sentence = buildSentence`The request sets ${formatNames(["defer_loading"])} on ${formatPlural(scope.findable.size, "tool")}, but ${cause}, so every schema is still in the prompt.`;
    return { title: "The flag is ignored", sentence, isProblem: true, excerpt };
  }
  const deferredSummary = `${formatSchemaCount(outside.tools)} (${formatPlural(outside.tokens, "token")})`;
  const search = describeSearchMechanism(request);
  const { noSearchReason } = detectMethod(view) ?? native;
  const rest = search ? `the model gets ${search} instead` : noSearchReason;
  const noSavingSuffix =
    prompt.total >= buildEveryToolPrompt(request, counter).total ? ", which here leaves the prompt no smaller" : "";
  const sentence = buildSentence`Deferring keeps ${deferredSummary} out of the prompt, and ${rest}${noSavingSuffix}.`;
  return { title: "Defer the schemas", sentence, isProblem: !search, excerpt };
}

/** The results that this request adds, for searches or with tools in them. */
function getNewSearchResults({ previous }: SlideTurn, { view, exchanges, searchTool }: RequestAnalysis): ResultItem[] {
  const previousResultCount =
    previous?.request?.analysis.view.items.filter(({ kind }) => kind === "result").length ?? 0;
  const isSearchCall = (call: ToolCall | undefined): boolean => call !== undefined && isSearch(call, searchTool);
  return view.items
    .filter((item) => item.kind === "result")
    .slice(previousResultCount)
    .filter(
      (result) =>
        !result.hosted &&
        (isSearchCall(exchanges.find((each) => each.result === result)?.call) ||
          getReturnedToolNames(result).length > 0),
    );
}

function buildLoadingSlide(slideTurn: SlideTurn, request: SlideRequest): SlideContent | undefined {
  const { analysis, scope, prompt, counter, getRequestValue } = request;
  const results = getNewSearchResults(slideTurn, analysis);
  if (results.length === 0) return undefined;
  const clientLoadingSlide = buildClientLoadingSlide(slideTurn, request, results);
  if (clientLoadingSlide) return clientLoadingSlide;
  const { view, target } = analysis;
  const loaded = results.flatMap((result) => prompt.loadings.get(result)?.tools ?? []);
  const returned = results.flatMap(getReturnedToolNames);
  const values = results.map(({ path }) => getRequestValue(path));
  const excerpt = writeExcerpt(`Request ${slideTurn.number}, the search's result`, values, /"tool_reference"|"name":/);
  const tools = loaded.map(({ name }) => name);
  const buildLoadFailureSlide = (title: string, sentence: SlideContent["sentence"]): SlideContent => ({
    title,
    sentence,
    isProblem: true,
    excerpt,
    focus: { kind: "stuck", tools: returned },
  });

  if (loaded.length > 0 && target.support === "not-callable") {
    const sentence = buildSentence`The app returns ${formatNames(tools)}, but with this model a returned definition does not become a tool that it can call.`;
    return buildLoadFailureSlide("Returned, but not callable", sentence);
  }
  if (loaded.length > 0) {
    const outside = countToolsOutsidePrompt(prompt, scope.findable, counter);
    const one = loaded.length === 1;
    const verb = SURFACES[view.surface].loadsBy === "reference" ? "references" : "returns";
    const size = formatPlural(sumToolTokens(loaded, counter), "token");
    const rest =
      outside.tools > 0
        ? ` while the other ${outside.tools === 1 ? "one stays" : `${formatCount(outside.tools)} stay`} out`
        : "";
    const sentence = buildSentence`The app ${verb} ${formatNames(tools)}, so ${one ? "its schema moves" : "their schemas move"} into the prompt (${size})${rest}.`;
    return {
      title: one ? "The schema moves in" : "The schemas move in",
      sentence,
      excerpt,
      focus: { kind: "loaded", tools },
    };
  }
  const unavailable = results.flatMap((result) => prompt.loadings.get(result)?.unavailable ?? []);
  if (unavailable.length > 0) {
    const declared = unavailable.some((name) => view.tools.some((tool) => tool.name === name));
    const cause = declared
      ? "with this model a reference never restores a schema"
      : "the request declares no such tool";
    return buildLoadFailureSlide(
      "Nothing moves in",
      buildSentence`The app references ${formatNames(unavailable)}, but ${cause}.`,
    );
  }
  if (results.some(({ references }) => references.some(({ name }) => name === undefined))) {
    return buildLoadFailureSlide(
      "Nothing moves in",
      buildSentence`A reference must name its tool in ${formatNames(["tool_name"])}, and this one does not.`,
    );
  }
  const sentence =
    returned.length > 0
      ? buildSentence`The app returns ${formatNames(returned)}, which the prompt already has, so nothing new is loaded.`
      : buildSentence`The search returns no new tool, so no schema is loaded.`;
  return { title: "Nothing moves in", sentence, excerpt };
}

function buildFollowUpSlide(
  { number, step }: SlideTurn,
  { analysis: { view }, getRequestValue }: SlideRequest,
): SlideContent | undefined {
  const userText = step.said.at(-1);
  if (number === 1 || userText === undefined) return undefined;
  const path = view.items.findLast(({ kind }) => kind === "user")?.path ?? [];
  const retainedSuffix = step.loaded.length > 0 ? ", and what was loaded before stays in the prompt" : "";
  const excerpt = writeExcerpt(`Request ${number}, the new message`, [getRequestValue(path)]);
  return {
    title: "The user goes on",
    sentence: buildSentence`The user adds ${formatQuote(userText)}${retainedSuffix}.`,
    excerpt,
  };
}

function describePromptPart(block: PromptBlock | undefined): string {
  if (block?.kind === "system") return "the system prompt";
  if (block?.segment === "upFront") return "the tool list";
  return block?.kind === "template" ? "the reasoning effort" : "an earlier message";
}

function buildCacheMissSlide(
  { number, previous, step }: SlideTurn,
  currentRequest: SlideRequest,
): SlideContent | undefined {
  const { prompt, counter, tokens: counted } = currentRequest;
  const previousPrompt = previous?.request?.prompt;
  if (counted.intact) return undefined;
  if (previousPrompt && previous.step.target.model !== step.target.model) {
    const [previousModel, currentModel] = [previous.step.target.model, step.target.model];
    const sentence = buildSentence`This request goes to ${formatNames([getModelName(currentModel)])} in place of ${formatNames([getModelName(previousModel)])}, and two models share no cache.`;
    const excerpt = writeExcerpt(
      `Request ${number - 1}, then request ${number}, the model`,
      [previousModel, currentModel],
      /^"/,
    );
    return { title: "The model changes", sentence, excerpt };
  }
  const breaksAt = previousPrompt && computeSharedPrefix(previousPrompt.blocks, prompt.blocks, counter).breaksAt;
  if (!previousPrompt || breaksAt === undefined) return undefined;
  const [before, after] = [previousPrompt.blocks[breaksAt], prompt.blocks[breaksAt]];
  const changed = before?.segment === "upFront" ? before : (after ?? before);
  const offset = Math.max(0, computeMinimalEdit(before?.text ?? "", after?.text ?? "").start - 30);
  const caption = `Request ${number - 1}, then request ${number}, where they differ`;
  // Starts at `offset`, because a long text would otherwise be truncated before the difference.
  const getExcerptValue = (block: PromptBlock | undefined, request?: SlideRequest): JsonValue | undefined => {
    if (block?.text) return offset > 0 ? `…${block.text.slice(offset)}` : block.text;
    if (block?.tool) return request?.getRequestValue(block.path);
    return block?.segment === "conversation" ? (request?.analysis.view.effort ?? null) : undefined;
  };
  const lost = findCacheLossProblem(step.problems)?.tokens;
  if (!lost) return undefined;
  const amount = `about ${formatPlural(lost, "token")}`;
  if (step.joined.length > 0 && after?.segment === "loaded" && after.tool) {
    const sentence = buildSentence`All that follows the new ${step.joined.length === 1 ? "tool" : "tools"} has moved, so ${amount} of the last prompt can no longer come from the cache. Native loading adds schemas at the end, and keeps it all.`;
    const excerpt = writeExcerpt(
      `Request ${number}, where it first differs`,
      [getExcerptValue(after, currentRequest)],
      /"name":/,
    );
    return { title: "The cache is lost", sentence, isProblem: true, excerpt };
  }
  const sentence = buildSentence`This request changes ${describePromptPart(changed)}, so ${amount} of the last prompt can no longer come from the cache.`;
  const excerpt = writeExcerpt(
    caption,
    [getExcerptValue(before, previous?.request), getExcerptValue(after, currentRequest)],
    /"name":|^"/,
  );
  return { title: "The cache breaks", sentence, isProblem: true, excerpt };
}

/** The slide for a cache loss with a cause outside the prompt, such as an expiry. */
function buildCacheLossSlide({ number, step, sent, previous }: SlideTurn): SlideContent | undefined {
  const { rule, title, message = "" } = findCacheLossProblem(step.problems) ?? {};
  if (!title || (rule?.endsWith("-changed") && rule !== "affinity-changed")) return undefined;
  // One slide explains a cause that recurs in consecutive turns.
  if (rule !== "cache-expired" && rule === findCacheLossProblem(previous?.step.problems ?? [])?.rule) return undefined;
  const excerpt = writeExcerpt(`Reply ${number}, its usage`, [sent?.body?.usage], /cache/);
  return { title, sentence: [{ kind: "message", text: message }], isProblem: true, excerpt };
}

/** Builds the slides that show how a request changes the prompt. A request that only adds a tool result gets none. */
export function buildRequestSlides(slideTurn: SlideTurn): SlideContent[] {
  const { number, step, request } = slideTurn;
  if (!request) {
    const excerpt = writeExcerpt(`Request ${number}`, [step.invalid?.message]);
    const sentence = buildSentence`Request ${String(number)} is not valid JSON, so no prompt can be made from it.`;
    return [{ title: "The request is not JSON", sentence, isProblem: true, excerpt }];
  }
  const slideContents = [
    number === 1 && buildDeferralSlide(request),
    buildLoadingSlide(slideTurn, request),
    buildFollowUpSlide(slideTurn, request),
    buildCacheLossSlide(slideTurn) ?? buildCacheMissSlide(slideTurn, request),
  ];
  return slideContents.flatMap((slideContent) => slideContent || []);
}
