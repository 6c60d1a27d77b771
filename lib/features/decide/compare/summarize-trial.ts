import type { Charge } from "@/lib/core/cost/pricing";
import type { UsageTotals } from "@/lib/core/cost/usage-totals";
import type { Source } from "@/lib/core/prompt/segments";
import type { Target } from "@/lib/core/providers/target";
import type { Run } from "@/lib/core/run/run";
import {
  getCalledToolNames,
  getReturnedMatchNames,
  hasPendingSearch,
  isBilled,
  type RunView,
  type StepView,
} from "@/lib/core/run/run-view";
import { SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import { sumValues } from "@/lib/core/util/numbers";
import { truncateLine } from "@/lib/core/util/sentence";
import { getRunTotals } from "@/lib/features/decide/run-totals";

export interface TrialSummary {
  /** What happened in each turn. */
  steps: string[];
  /** The tool names called in each reply, excluding searches and replies without calls. */
  called: string[][];
  /** The target of the last turn. */
  target: Target;
  usage: UsageTotals;
  charges: Charge[];
  source: Source;
  /** Cached token count. Absent unless every reply reported it. */
  cached?: number;
  /** Endpoint latency, excluding rate-limit waits. Absent on the simulator. */
  milliseconds?: number;
  /** The last request or search failed or its response was truncated, so the trial says nothing about the model. */
  failed: boolean;
  /** The trial was stopped, or the page was closed, with a request in flight. */
  interrupted: boolean;
  problem?: { title: string; detail: string };
}

const quoteText = (text: string): string => `“${truncateLine(text, 140)}”`;

function describeStep({ reply, calls, hosted }: StepView): string {
  if (reply?.stop !== "end") return reply?.stop === "failed" ? "Fails" : "Stops short";
  if (calls.length === 0) return `Answers ${quoteText(reply.text)}`;
  const actions = calls.map((call) => {
    if (call.kind === "tool") return `Calls ${call.call.name}`;
    if (call.pending) return `Searches ${quoteText(call.query.text)}`;
    return `Searches ${quoteText(call.query.text)}, loads ${getReturnedMatchNames(call).length}`;
  });
  const searches = hosted.map(({ query, found }) => `The endpoint searches ${quoteText(query)}, loads ${found.length}`);
  return [...searches, ...actions].join(". ");
}

export function summarizeTrial({ turns }: Run, view: RunView): TrialSummary {
  const { run: usage, charges, source } = getRunTotals(view);
  const sent = view.steps.filter(({ state }) => state === "sent");
  const cached = sent.filter(isBilled).map(({ reply }) => reply?.usage.cached);
  const live = turns.some(({ endpoint }) => endpoint !== SIMULATOR_ID);
  const last = sent.at(-1);
  const outcome = last?.outcome ?? sent.findLast((step) => step.outcome)?.outcome;
  return {
    steps: sent.map(describeStep),
    called: sent.map(getCalledToolNames).filter((names) => names.length > 0),
    target: (last ?? view).target,
    usage,
    charges,
    source,
    cached: cached.every((count) => count !== undefined) ? sumValues(cached) : undefined,
    milliseconds: live ? sumValues(turns.map(({ response }) => response.milliseconds)) : undefined,
    failed:
      !last || last.reply?.stop === "failed" || last.reply?.stop === "cut" || (!last.outcome && hasPendingSearch(last)),
    interrupted: turns.at(-1)?.response.interrupted !== undefined,
    problem: outcome && { title: outcome.title, detail: outcome.detail },
  };
}

/**
 * Whether the first non-search calls are all in `gold`. Undefined if `gold` is absent or the trial failed before any
 * call.
 */
export function isCorrectSelection({ called, failed }: TrialSummary, gold?: readonly string[]): boolean | undefined {
  const [first] = called;
  if (!gold || (failed && !first)) return undefined;
  return first ? first.every((name) => gold.includes(name)) : gold.length === 0;
}
