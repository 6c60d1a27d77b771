import type { Tool } from "@/lib/core/catalog/tool";
import type { EditedPrices } from "@/lib/core/cost/cost-settings";
import { getModelName } from "@/lib/core/providers/providers";
import { getBranch } from "@/lib/core/run/branches";
import { buildBranchView } from "@/lib/core/run/build-run-view";
import type { Catalog, ContentStore } from "@/lib/core/run/content-store";
import { readBranch, type RunContext } from "@/lib/core/run/read-branch";
import { isTurn, type Run, type Turn } from "@/lib/core/run/run";
import { hasPendingSearch, type StepView } from "@/lib/core/run/run-view";
import { buildEveryToolPrompt } from "@/lib/core/run/turn-analysis";
import { SURFACE_NAMES } from "@/lib/core/surfaces/surface-ids";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import { LOCAL_MODEL_ID, SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import { formatPlural, sumValues } from "@/lib/core/util/numbers";
import { buildSentence } from "@/lib/core/util/sentence";
import { getRunTotals } from "@/lib/features/decide/run-totals";
import { arrangeToolGroups } from "./arrange-tool-groups";
import { buildBranchSlides, type TurnSlides } from "./build-branch-slides";
import { buildDiagram, createDiagramDraft, type GroupedTools } from "./build-diagram";
import { buildRunSummary } from "./build-run-summary";
import type { Presentation, Slide, SlideTokenCount } from "./presentation";
import { readSlideTurn, type SlideRequest } from "./read-slide-turn";
import { writeExcerpt } from "./write-excerpt";

/** `correction` is the every-tool token count that "Measure baseline" measured, minus the estimate. */
function buildTokenCount(
  { state, reply, tokens }: StepView,
  turnIndex: number,
  { everyTool }: TurnSlides,
  correction: number,
): SlideTokenCount | undefined {
  if (!tokens) return undefined;
  const { prompt, source, estimated: segments, cached } = tokens;
  const statusSuffix = state !== "sent" ? ", not sent yet" : reply?.stop === "failed" ? ", which fails" : "";
  return {
    label: `Request ${turnIndex + 1}${statusSuffix}`,
    prompt,
    source,
    segments,
    remainder: prompt - sumValues(Object.values(segments)),
    cached,
    everyTool: everyTool === undefined ? undefined : (tokens.everyTool?.prompt ?? everyTool + correction),
  };
}

/** The baseline that deferral is compared with. The run never sent this request. */
function buildEveryToolSlide(
  request: SlideRequest,
  groupedTools: GroupedTools,
  drawn: ReadonlySet<string>,
  correction: number,
): Slide[] {
  const [tool] = request.scope.findable.values();
  if (!tool) return [];
  const { surface, contextTokens = Infinity } = request.analysis.target;
  const everyTool = buildEveryToolPrompt(request, request.counter);
  const { segments, upFront } = everyTool;
  const total = everyTool.total + correction;
  const fit = total > contextTokens ? ", more than this model can take" : "";
  return [
    {
      title: "Without deferring",
      sentence: buildSentence`Normally a model reads the schema of every tool with every request, needed or not, and with ${formatPlural(upFront.length, "tool")} that makes a prompt of ${formatPlural(total, "token")}${fit}.`,
      diagram: buildDiagram(createDiagramDraft(everyTool, groupedTools, request.counter), drawn),
      excerpt: writeExcerpt("One tool, as it is usually sent", [SURFACES[surface].declareTool(tool, false)]),
      count: { label: "Every tool sent", prompt: total, source: "estimated", segments, remainder: correction },
    },
  ];
}

function describeOrigin(turns: Turn[]): string {
  if (turns.length === 0) return "Not run yet";
  const kinds = turns.map(({ endpoint, recorded, chosen }) => {
    if (chosen) return "Simulated: a call chosen by hand";
    if (recorded === "history") return "Pasted history";
    if (endpoint === LOCAL_MODEL_ID) return "Local model: simulated server and usage";
    return endpoint === SIMULATOR_ID ? "Simulated: scripted model" : "Live endpoint";
  });
  const elsewhere = turns.some(({ recorded }) => recorded === "elsewhere") ? ["Recorded elsewhere"] : [];
  return [...new Set(kinds), ...elsewhere].join(" · ");
}

/** The tools that a search could find or, if nothing is deferred, the tools that are sent. */
function getGroupedTools(request: SlideRequest | undefined, { byName }: Catalog): ReadonlyMap<string, Tool> {
  if (request?.scope.findable.size) return request.scope.findable;
  return new Map(request?.prompt.upFront.map((tool) => [tool.name, { ...byName.get(tool.name), ...tool }]));
}

/**
 * Converts the displayed branch to slides. Sending its next request only appends slides, so slide numbers are stable.
 * `edits` are the user's price overrides.
 */
export async function buildPresentation(
  contentStore: ContentStore,
  run: Run,
  context: RunContext,
  edits?: readonly EditedPrices[],
): Promise<Presentation> {
  const branch = await readBranch(contentStore, run, context);
  const view = await buildBranchView(contentStore, branch);
  const { steps } = view;
  const firstRead = steps.findIndex(({ tokens }) => tokens);
  const { request: first } = await readSlideTurn(branch, view, Math.max(0, firstRead));
  const groupedTools = getGroupedTools(first, contentStore.getCatalog(run.setup.catalog));
  const turnSlides = await buildBranchSlides(branch, view, groupedTools);

  const usedNames = turnSlides.flatMap(({ slides }) =>
    slides.flatMap(({ diagramDraft }) => diagramDraft.focus?.tools ?? []),
  );
  const toolGroups = arrangeToolGroups(groupedTools.values(), new Set(usedNames));
  const drawn = new Set(toolGroups.flatMap(({ tools }) => tools));
  const { baseline } = run;
  const measured = baseline && steps.some(({ tokens }) => tokens?.everyTool?.measured);
  const correction = measured ? baseline.prompt - baseline.estimate : 0;
  const models = [...new Set(steps.flatMap(({ target, invalid }) => (invalid ? [] : target.model)))];
  const slides = [
    ...(first && firstRead === 0 && !view.partialCatalog
      ? buildEveryToolSlide(first, groupedTools, drawn, correction)
      : []),
    ...turnSlides.flatMap((each, turnIndex) => {
      const step = steps[turnIndex] as StepView;
      const counted = buildTokenCount(step, turnIndex, each, correction);
      const count = counted && models.length > 1 ? { ...counted, model: getModelName(step.target.model) } : counted;
      return each.slides.map(({ diagramDraft, ...content }) => ({
        ...content,
        diagram: buildDiagram(diagramDraft, drawn),
        count,
        step: turnIndex,
      }));
    }),
  ];
  const turns = getBranch(run).filter(isTurn);
  return {
    model: (models.length > 0 ? models : [run.setup.model]).map(getModelName).join(" and "),
    surface: SURFACE_NAMES[run.setup.surface],
    origin: describeOrigin(turns),
    userPrompt: steps[firstRead]?.said.at(-1),
    toolGroups,
    slides,
    scale: Math.max(1, ...slides.flatMap(({ count }) => (count ? [count.prompt, count.everyTool ?? 0] : []))),
    summary: buildRunSummary(getRunTotals(view, edits), turns.length > 0),
    unsent: steps.at(-1)?.state !== "sent" || steps.slice(-1).some(hasPendingSearch),
  };
}
