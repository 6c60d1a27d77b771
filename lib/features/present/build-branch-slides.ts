import { loadCounter, type Counter } from "@/lib/core/prompt/counter";
import type { Branch } from "@/lib/core/run/read-branch";
import type { RunView } from "@/lib/core/run/run-view";
import { buildEveryToolPrompt } from "@/lib/core/run/turn-analysis";
import { createMemo } from "@/lib/core/util/create-memo";
import { createDiagramDraft, type DiagramDraft, type GroupedTools } from "./build-diagram";
import { buildHostedSearchSlides, buildReplySlide } from "./build-reply-slides";
import { buildRequestSlides } from "./build-request-slides";
import type { Slide } from "./presentation";
import { readSlideTurn, type SlideContent, type SlideTurn } from "./read-slide-turn";
import { writeExcerpt } from "./write-excerpt";

/** The slides of one turn. It holds no `RequestAnalysis`, so it can be cached for an entire run. */
export interface TurnSlides {
  slides: (Omit<Slide, "diagram" | "count"> & { diagramDraft: DiagramDraft })[];
  /** The estimate with every tool up front; absent where nothing is deferred. */
  everyTool?: number;
}

/** Each turn's slides by step key, for the most recent runs, so that sending a request builds only the new slides. */
const memoizeTurnSlides = createMemo<Map<string, TurnSlides>>(2);

/** The new errors and warnings of a turn whose slides show none. The loading slide explains model support. */
function buildProblemSlides({ number, step, request }: SlideTurn): SlideContent[] {
  return step.problems
    .filter(({ lasting, severity, rule }) => !lasting && severity !== "info" && rule !== "model-support")
    .map(({ title = "", message, path }) => ({
      title,
      sentence: [{ kind: "message", text: message }],
      isProblem: true,
      excerpt: writeExcerpt(`Request ${number}`, [
        path.length > 0 ? request?.getRequestValue(path.slice(0, 2)) : message,
      ]),
    }));
}

function buildTurnSlides(slideTurn: SlideTurn, groupedTools: GroupedTools, fallback: Counter): TurnSlides {
  const { request, sent } = slideTurn;
  const slideContents = [
    ...buildRequestSlides(slideTurn),
    ...(sent ? [...buildHostedSearchSlides(slideTurn, sent), buildReplySlide(slideTurn, sent)] : []),
  ];
  if (sent && !slideContents.some(({ isProblem }) => isProblem)) slideContents.push(...buildProblemSlides(slideTurn));
  return {
    slides: slideContents.map(({ focus, ...content }) => ({
      ...content,
      diagramDraft: createDiagramDraft(request?.prompt, groupedTools, request?.counter ?? fallback, focus),
    })),
    everyTool: request?.scope.findable.size ? buildEveryToolPrompt(request, request.counter).total : undefined,
  };
}

export async function buildBranchSlides(
  branch: Branch,
  view: RunView,
  groupedTools: GroupedTools,
): Promise<TurnSlides[]> {
  const cachedSlides = memoizeTurnSlides(branch.run.id, () => new Map());
  const counter = await loadCounter(view.target.family);
  const slidesByKey = new Map<string, TurnSlides>();
  // A request that is not JSON takes its tool groups from a later request, which its own key does not cover.
  const groupsKey = view.steps.find(({ tokens }) => tokens)?.key;
  for (const [turnIndex, step] of view.steps.entries()) {
    const key = `${groupsKey} ${step.key}`;
    const buildSlides = async (): Promise<TurnSlides> => {
      const previous = turnIndex > 0 ? await readSlideTurn(branch, view, turnIndex - 1) : undefined;
      return buildTurnSlides({ ...(await readSlideTurn(branch, view, turnIndex)), previous }, groupedTools, counter);
    };
    slidesByKey.set(key, cachedSlides.get(key) ?? (await buildSlides()));
  }
  cachedSlides.clear();
  for (const [key, each] of slidesByKey) cachedSlides.set(key, each);
  return Array.from(slidesByKey.values(), (each) => (view.partialCatalog ? { ...each, everyTool: undefined } : each));
}
