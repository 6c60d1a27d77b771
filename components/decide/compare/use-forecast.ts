import { useMemo } from "react";
import { useJob } from "@/components/ui/use-job";
import { useEndpointMetadata } from "@/lib/browser/backend/endpoint-store";
import { useRun } from "@/lib/browser/persistence/playground-store";
import { applyPriceEdits } from "@/lib/core/cost/pricing";
import type { Comparison } from "@/lib/core/document/comparison";
import type { Target } from "@/lib/core/providers/target";
import { getBranch } from "@/lib/core/run/branches";
import { isTurn } from "@/lib/core/run/run";
import type { RunSnapshot } from "@/lib/core/run/run-view";
import { computeForecast, type Forecast } from "@/lib/features/decide/compare/forecast";
import { getAccountLimits, useCostSettings } from "@/lib/features/decide/cost-settings-store";
import { getTrialForecast } from "@/lib/features/decide/decide-store";
import { describeEvidence } from "@/lib/features/decide/recommendation";
import { getRunContext, useRunSnapshot } from "@/lib/features/playground/run/run-snapshot-store";

export type ComparisonSpec = Pick<Comparison, "kind" | "prompts" | "repeats" | "columns">;

/**
 * The last target in the displayed run whose support on `endpoint` was derived from reported usage instead of the
 * provider's table.
 */
function findObservedTarget(endpoint: string, { run, view }: RunSnapshot): Target | undefined {
  const turns = getBranch(run).filter(isTurn);
  return view.steps.findLast(
    ({ target }, index) => turns[index]?.endpoint === endpoint && target.supportFrom === "usage",
  )?.target;
}

/** Undefined until the forecast for this exact `plan` is computed, so that the user never confirms a stale cost. */
export function useForecast(plan: ComparisonSpec | undefined): (Forecast & { notes: string[] }) | undefined {
  const costSettings = useCostSettings();
  const endpoint = useEndpointMetadata();
  const run = useRun((current) => current);
  const observedTarget = useRunSnapshot(({ snapshot }) => snapshot && findObservedTarget(endpoint.id, snapshot));
  const job = useMemo(() => {
    if (!plan) return undefined;
    const prompt = plan.prompts[0]?.query ?? "";
    const context = { ...getRunContext(), endpoint };
    return () =>
      Promise.all(
        plan.columns.map(({ setup }) => getTrialForecast({ ...setup, prompt }, plan.kind, context, observedTarget)),
      );
  }, [plan, endpoint, observedTarget]);
  const { value: trials, fresh } = useJob(job);
  if (!plan || !trials || !fresh) return undefined;
  const columns = trials.map(({ usage, target }) => ({
    usage,
    target: applyPriceEdits(target, costSettings.prices),
  }));
  return {
    ...computeForecast(columns, plan.prompts.length * plan.repeats, getAccountLimits(costSettings, run)),
    notes: [...new Set(trials.flatMap(({ target }) => describeEvidence(target) ?? []))],
  };
}
