import type { HistorySpan } from "@/lib/core/surfaces/pair-calls";
import { changesTools, getLeadingSystemItems } from "@/lib/core/surfaces/request-view";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import { hasSameInputs } from "@/lib/core/util/memo";
import type { CheckContext, DetectedProblem } from "./rules";

// Each request repeats its parent's history, so checking all of it on each turn would take quadratic time.

interface CheckedSpan {
  /** The previous span, and the parts of the request outside the history on which the result depends. */
  inputs: unknown[];
  /** All of the span if it has a problem; otherwise the items that load tools, and their calls. */
  retained: HistorySpan;
}

/** Rules compare the last entries with the request's settings, so the spans that may hold them are always checked. */
const RECENT_SPAN_COUNT = 2;

const checkedSpans = new WeakMap<HistorySpan, CheckedSpan>();

function retainLoaders({ items, exchanges: allExchanges }: HistorySpan): HistorySpan {
  const exchanges = allExchanges.filter(
    ({ call, result }) => call.kind === "hosted" || (result && changesTools(result)),
  );
  const paths = new Set(exchanges.flatMap(({ path, result }) => [path, result?.path]));
  return { items: items.filter((item) => changesTools(item) || paths.has(item.path)), exchanges, orphanResults: [] };
}

/**
 * Runs `checks` on `context`, omitting from `view.items` and `exchanges` the spans in which a previous request with the
 * same tools and target had no problem. A check that finds a problem in the history is run again on all of it.
 */
export function runChecks(
  checks: readonly ((context: CheckContext) => Iterable<DetectedProblem>)[],
  context: CheckContext,
): DetectedProblem[] {
  const { view, spans, target, searchTool, catalog } = context;
  const historyKey = SURFACES[view.surface].keys.conversation;
  const isInHistory = ({ path }: DetectedProblem): boolean => path[0] === historyKey;
  const settings = [
    view.tools.length > 0 && view.tools,
    view.model,
    view.stored.length,
    target.provider,
    target.support,
    searchTool,
    catalog,
  ];
  const getInputs = (index: number): unknown[] => [spans[index - 1], ...settings];

  const oldSpans = spans.slice(0, -RECENT_SPAN_COUNT);
  let isPrefixUnchanged = true;
  const remainingSpans = spans.map((span, index) => {
    const checked = index < oldSpans.length ? checkedSpans.get(span) : undefined;
    isPrefixUnchanged &&= checked !== undefined && hasSameInputs(checked.inputs, getInputs(index));
    return checked && isPrefixUnchanged && index > 0 ? checked.retained : span;
  });
  const abridged = remainingSpans.some((span, index) => span !== spans[index]) && {
    ...context,
    view: { ...view, items: [...getLeadingSystemItems(view), ...remainingSpans.flatMap(({ items }) => items)] },
    exchanges: remainingSpans.flatMap(({ exchanges }) => exchanges),
  };
  const problems = checks.flatMap((check) => {
    const found = [...check(abridged || context)];
    return abridged && found.some(isInHistory) ? [...check(context)] : found;
  });

  const problemIndexes = problems.filter(isInHistory).map(({ path }) => Number(path[1]));
  for (const [index, span] of oldSpans.entries()) {
    if (remainingSpans[index] !== span) continue;
    const [first, last] = [span.items[0], span.items.at(-1)].map((item) => Number(item?.path[1])) as [number, number];
    const hasProblem = problemIndexes.some((entryIndex) => entryIndex >= first && entryIndex <= last);
    checkedSpans.set(span, { inputs: getInputs(index), retained: hasProblem ? { ...span } : retainLoaders(span) });
  }
  return problems;
}
