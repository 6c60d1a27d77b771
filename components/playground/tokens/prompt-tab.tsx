import type { ReactNode } from "react";
import { Callout } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { getSelectedEndpoint, SIMULATOR, useEndpoints } from "@/lib/browser/backend/endpoint-store";
import { useTaskProgress } from "@/lib/browser/notifications/task-store";
import { computeCost } from "@/lib/core/cost/cost";
import { describeUncounted } from "@/lib/core/prompt/uncounted";
import { getProvider } from "@/lib/core/providers/providers";
import { getBranch } from "@/lib/core/run/branches";
import { isTurn } from "@/lib/core/run/run";
import { formatCount, formatDollars } from "@/lib/core/util/numbers";
import { getPricedModel } from "@/lib/features/decide/cost-settings-store";
import { measureBaseline, MEASURING } from "@/lib/features/decide/decide-store";
import { buildHeadline } from "@/lib/features/decide/headline";
import { ChartGroup, TabHeadline } from "./chart-group";
import { buildCacheChart, buildCumulativeChart, buildPerTurnChart } from "./prompt-charts";
import type { TabProps } from "./tokens-tabs";

const percentFormat = new Intl.NumberFormat("en-US", { style: "percent", maximumSignificantDigits: 2 });

function Baseline({ run, view }: TabProps): ReactNode {
  const endpoint = getSelectedEndpoint(useEndpoints());
  const measuring = useTaskProgress(MEASURING);
  const firstBaseline = view.steps.find(({ tokens }) => tokens?.everyTool)?.tokens?.everyTool;
  // Hidden on a new user's first screen, where it is not useful.
  if (!firstBaseline || (endpoint === SIMULATOR && run.turns.length === 0 && !run.baseline)) return undefined;

  const target = getPricedModel(view.steps[0]?.target.model ?? run.setup.model);
  const { prices, provider, surface } = target;
  const price = prices
    ? `, about ${formatDollars(computeCost({ prompt: firstBaseline.prompt, cached: 0, output: 0 }, target).total)}`
    : "";
  const cost =
    endpoint === SIMULATOR
      ? ""
      : getProvider(provider).countsOn === surface
        ? ", which counts tokens at no charge"
        : price;
  // Token counts from different endpoints are not comparable.
  const countedBy = getBranch(run)
    .filter(isTurn)
    .findLast((_, index) => view.steps[index]?.reply?.usage.prompt !== undefined)?.endpoint;
  const isOtherEndpoint = countedBy !== undefined && countedBy !== endpoint.id;
  const measurementHint = isOtherEndpoint
    ? `To measure it, select the run's endpoint: ${countedBy}.`
    : `Measuring it sends one request to ${endpoint === SIMULATOR ? "the simulator" : endpoint.name}${cost}.`;
  return (
    <div className="flex items-center justify-between gap-3">
      <p>
        {firstBaseline.measured && run.baseline
          ? `The every-tool baseline was measured (${run.baseline.endpoint}) at ${formatCount(run.baseline.prompt)} tokens, against an estimate of ${formatCount(run.baseline.estimate)}.`
          : `The every-tool baseline is an estimate. ${measurementHint}`}
      </p>
      <Button
        small
        className="text-ink"
        disabled={isOtherEndpoint && !measuring}
        once
        onClick={measuring?.stop ?? measureBaseline}
      >
        {measuring ? "Cancel" : "Measure baseline"}
      </Button>
    </div>
  );
}

export function PromptTab(props: TabProps): ReactNode {
  const { view, totals, model, large } = props;
  const { contextTokens } = model;
  const { lead, rest, tokens } = buildHeadline(totals);
  const largest = Math.max(0, ...view.steps.map((step) => step.tokens?.prompt ?? 0));
  const everyTool = totals.defers ? Math.max(0, ...view.steps.map((step) => step.tokens?.everyTool?.prompt ?? 0)) : 0;
  const uncounted = view.steps.findLast((step) => step.tokens)?.tokens?.uncounted ?? [];
  const charts = [
    { label: "Per turn", buildData: () => buildPerTurnChart(view, totals, contextTokens) },
    { label: "Cumulative", buildData: () => buildCumulativeChart(view, totals) },
    { label: "Cached", buildData: () => buildCacheChart(view, totals) },
  ];
  return (
    <>
      <TabHeadline lead={lead} rest={rest} aside={tokens} />
      {contextTokens !== undefined && everyTool > contextTokens && (
        <Callout tone="warn">
          Every tool would not fit: {formatCount(everyTool)} tokens, in a context of {formatCount(contextTokens)}.
        </Callout>
      )}
      <ChartGroup charts={charts} large={large} />
      <div className="flex flex-col gap-1 text-sm text-muted">
        <p hidden={!large && view.steps[0]?.state !== "sent"}>
          {contextTokens === undefined
            ? "This model's context window is unknown."
            : `The largest prompt takes ${percentFormat.format(largest / contextTokens)} of the ${formatCount(contextTokens)}-token context window` +
              (everyTool > 0
                ? `. With every tool, it would take ${percentFormat.format(everyTool / contextTokens)}.`
                : ".")}
        </p>
        {uncounted.length > 0 && (
          <p>{describeUncounted(uncounted)} Only the total that the endpoint reports includes it.</p>
        )}
        {totals.defers && <Baseline {...props} />}
      </div>
    </>
  );
}
