import type { Cost } from "@/lib/core/cost/cost";
import type { EditedPrices } from "@/lib/core/cost/cost-settings";
import { computeChargesCost, formatPriceSources, type Charge } from "@/lib/core/cost/pricing";
import { sumUsage, type UsageTotals } from "@/lib/core/cost/usage-totals";
import { getLeastReliableSource, type Source } from "@/lib/core/prompt/segments";
import { isBilled, type RunView } from "@/lib/core/run/run-view";
import { createWeakMemo } from "@/lib/core/util/memo";

/** The usage of a run's sent turns, and of the same conversation with every tool up front. */
export interface RunTotals {
  run: UsageTotals;
  everyTool: UsageTotals;
  /** The requests that were sent, including those that failed. */
  sentCount: number;
  /** Where the run's prompt tokens come from. */
  source: Source;
  /** The every-tool side is derived from the run, so it is an estimate until a baseline has been measured. */
  measured?: boolean;
  /** Whether anything is deferred, and whether the model went on to call a tool that it could see. */
  defers: boolean;
  reachedTool: boolean;
  /** With a partial catalog the every-tool usage cannot be counted, so `defers` is false and nothing is compared. */
  partialCatalog?: boolean;
  /** The run's requests, each with its own model and prices. */
  charges: Charge[];
  /** Absent if no turn's model has prices. */
  costs?: Record<RunTotalsKey, Cost>;
  pricesFrom: string;
}

export const PARTIAL_CATALOG_MESSAGE =
  "the traffic holds only the tools that were found. Attach the catalog on the Record page, and open this again";

export type RunTotalsKey = "run" | "everyTool";

type TotaledView = Pick<RunView, "steps" | "defers" | "partialCatalog">;

export function getRunTokenSource({ steps }: Pick<RunView, "steps">): Source {
  return getLeastReliableSource(steps.filter(isBilled).flatMap(({ tokens }) => tokens?.source ?? []));
}

const memoizeTotals = createWeakMemo<RunTotals>();

/** Totals the turns that received a reply. `edits` are the user's price overrides. */
export function getRunTotals(view: TotaledView, edits?: readonly EditedPrices[]): RunTotals {
  return memoizeTotals(view, [edits], () => computeRunTotals(view, edits));
}

function computeRunTotals({ steps, defers, partialCatalog }: TotaledView, edits?: readonly EditedPrices[]): RunTotals {
  const answered = steps.filter(isBilled);
  const charges = answered.flatMap(({ target, tokens }) => (tokens ? { target, usage: tokens } : []));
  const everyToolCharges = charges.flatMap(({ target, usage }) =>
    usage.everyTool ? { target, usage: usage.everyTool } : [],
  );
  const [tokens, baselines] = [charges.map(({ usage }) => usage), everyToolCharges.map(({ usage }) => usage)];
  const costs = { run: computeChargesCost(charges, edits), everyTool: computeChargesCost(everyToolCharges, edits) };
  const isUnpriced = costs.run.items.length === 0 && costs.run.unpricedModels.length > 0;
  return {
    run: sumUsage(tokens),
    everyTool: sumUsage(baselines),
    sentCount: steps.filter(({ state }) => state === "sent").length,
    charges,
    costs: isUnpriced ? undefined : costs,
    pricesFrom: formatPriceSources(charges, edits),
    source: getRunTokenSource({ steps }),
    measured: baselines.length > 0 && baselines.every(({ measured }) => measured),
    defers: defers && !partialCatalog,
    partialCatalog,
    reachedTool: answered.some(
      ({ calls, outcome }) => outcome?.kind !== "not-loaded" && calls.some(({ kind }) => kind === "tool"),
    ),
  };
}
