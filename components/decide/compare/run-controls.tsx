import type { ReactNode } from "react";
import { TaskProgressIndicator, useInlineTaskProgress } from "@/components/shell/task-progress-bar";
import { Callout } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { getReadiness, getSelectedEndpoint, useEndpoints } from "@/lib/browser/backend/endpoint-store";
import { formatCount, formatDollars, formatDuration, formatPlural } from "@/lib/core/util/numbers";
import { isSimulatedServer } from "@/lib/core/transport/endpoints";
import { COMPARING, startComparison } from "@/lib/features/decide/compare/compare-store";
import type { Forecast } from "@/lib/features/decide/compare/forecast";
import { countTrials } from "@/lib/features/decide/compare/play-comparison";
import { useForecast, type ComparisonSpec } from "./use-forecast";

function describeForecast({ requests, maxRequests, tokens, cost, milliseconds }: Forecast, endpoint: string): string {
  const price =
    cost === undefined
      ? "an unknown cost, since a model has no prices"
      : `about ${formatDollars(cost)} with a cold cache`;
  return (
    `About ${formatPlural(requests, "live request")} to ${endpoint} (${formatCount(maxRequests)} at most) and ${formatPlural(tokens, "token")}, ` +
    `for ${price}. It takes about ${formatDuration(milliseconds)} within the rate limits.`
  );
}

/** `planError` explains why `plan` is undefined. */
export function RunControls({ plan, planError }: { plan?: ComparisonSpec; planError?: string }): ReactNode {
  const running = useInlineTaskProgress(COMPARING);
  const endpoint = useEndpoints(getSelectedEndpoint);
  const ready = useEndpoints((state) => ["ready", "rejected"].includes(getReadiness(state, endpoint)));
  const live = !isSimulatedServer(endpoint.id);
  const forecast = useForecast(live ? plan : undefined);
  const blockedReason =
    planError ?? (ready ? undefined : `${endpoint.name} is not ready. The note under the endpoint says what to do.`);
  const runnable = plan && !blockedReason && (!live || forecast);
  function onClick(): void {
    if (running) running.stop();
    else if (plan) void startComparison(plan);
  }
  return (
    <div className="flex flex-col items-start gap-2">
      {live && !blockedReason && !running && (
        <Callout tone="info">
          {forecast ? [describeForecast(forecast, endpoint.name), ...forecast.notes].join(" ") : "Estimating the cost…"}
        </Callout>
      )}
      {/* The same button element serves every state, so that it keeps the focus. */}
      <Button once disabled={!running && !runnable} onClick={onClick}>
        {running ? "Cancel" : live ? "Run live comparison" : "Run comparison"}
      </Button>
      {running ? (
        <div className="flex flex-wrap items-center gap-2 text-sm">
          <TaskProgressIndicator task={running} label="Runs finished" />
        </div>
      ) : (
        <p className="text-sm text-muted">
          {blockedReason ??
            (plan && `${formatPlural(countTrials(plan), "run")}${live ? "" : " on the simulator, at no cost"}.`)}
        </p>
      )}
    </div>
  );
}
