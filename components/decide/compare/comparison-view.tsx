import { useCallback, type ReactNode } from "react";
import { ChartFrame } from "@/components/charts/chart-frame";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Select } from "@/components/ui/field";
import { downloadFile } from "@/components/ui/file-button";
import { useJob } from "@/components/ui/use-job";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import { formatPriceSources } from "@/lib/core/cost/pricing";
import type { Comparison } from "@/lib/core/document/comparison";
import { LOCAL_MODEL_ID, SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import { formatCount, formatPlural, formatTime } from "@/lib/core/util/numbers";
import { aggregateColumn, formatConclusion } from "@/lib/features/decide/compare/column-results";
import { deleteComparison, summarizeNextBatch, useCompare } from "@/lib/features/decide/compare/compare-store";
import { countTrials } from "@/lib/features/decide/compare/play-comparison";
import { useCostSettings } from "@/lib/features/decide/cost-settings-store";
import { ColumnsTable } from "./columns-table";
import { buildComparisonCharts } from "./comparison-charts";
import { PromptsTable } from "./prompts-table";

const SIMULATOR_NOTES = {
  prompt:
    "The simulator's model is a script, so this shows the protocol and the tokens, and not how a real model behaves.",
  list: "A score on the simulator would measure only its script. The Search lab scores the search.",
};

function formatComparisonName({ at: timestamp, columns }: Comparison): string {
  const time = formatTime(timestamp, "medium");
  return `${time} · ${columns.map(({ label }) => label).join(", ")}`;
}

export function ComparisonView({ comparison, all }: { comparison: Comparison; all: Comparison[] }): ReactNode {
  const { kind, prompts, repeats, columns, endpoint } = comparison;
  const summaries = useCompare((state) => state.summaries);
  const running = useCompare((state) => state.running === comparison.id);
  const priceOverrides = useCostSettings().prices;
  const tallies = columns.map((column) => aggregateColumn(comparison, column, summaries, priceOverrides));
  const trials = columns.flatMap((column) => column.trials);
  const isSummarizing = trials.some((trial) => !summaries.has(trial));
  const loadMoreSummaries = useCallback(() => summarizeNextBatch(comparison, summaries), [comparison, summaries]);
  useJob(isSummarizing ? loadMoreSummaries : undefined);
  const pricesFrom = formatPriceSources(
    trials.flatMap((trial) => summaries.get(trial)?.charges ?? []),
    priceOverrides,
  );

  async function exportCsv(): Promise<void> {
    const { writeCsv } = await import("@/lib/features/decide/compare/write-csv");
    downloadFile("comparison.csv", writeCsv(comparison, tallies), "text/csv");
  }
  return (
    <div className="flex flex-col gap-4">
      <div className="flex flex-wrap items-center gap-2">
        <Select
          aria-label="Comparison"
          className="max-w-[min(100%,28rem)]"
          value={comparison.id}
          onChange={(event) => useCompare.setState({ selectedId: event.target.value })}
        >
          {all.toReversed().map((other) => (
            <option key={other.id} value={other.id}>
              {formatComparisonName(other)}
            </option>
          ))}
        </Select>
        <Badge tone={endpoint === SIMULATOR_ID ? "warn" : "good"}>
          {endpoint === SIMULATOR_ID
            ? "Simulated"
            : endpoint === LOCAL_MODEL_ID
              ? "Local model: simulated server and usage"
              : `Live: ${endpoint}`}
        </Badge>
        {trials[0]?.turns[0]?.recorded && <Badge tone="info">Recorded elsewhere</Badge>}
        <Button
          once
          className="ml-auto"
          disabled={isSummarizing || trials.length === 0}
          onClick={() => exportCsv().catch(notifyError)}
        >
          Export CSV
        </Button>
        <Button once disabled={running} onClick={() => deleteComparison(comparison)}>
          Delete
        </Button>
      </div>
      <div className="wrap-anywhere">
        <h3 className="line-clamp-3 text-muted">
          {kind === "prompt"
            ? `“${prompts[0]?.query}”`
            : `Does it still pick the right tool? ${formatPlural(prompts.length, "prompt")}, ${repeats === 1 ? "once" : formatPlural(repeats, "time")} each`}
        </h3>
        <p role="status" className="text-[15px] leading-6 font-semibold">
          {running ? "Running…" : isSummarizing ? "Reading the runs…" : formatConclusion(comparison, tallies)}
        </p>
        <p className="text-sm text-muted">
          {!running &&
            trials.length < countTrials(comparison) &&
            `Only ${formatCount(trials.length)} of ${formatPlural(countTrials(comparison), "run")} were made, because the comparison was cancelled or a column kept failing. `}
          {endpoint === SIMULATOR_ID && SIMULATOR_NOTES[kind]} {pricesFrom && `Prices are from ${pricesFrom}.`}
        </p>
      </div>
      <ColumnsTable comparison={comparison} tallies={tallies} />
      {tallies.some(({ mean }) => mean) && (
        <div className="grid grid-cols-1 gap-x-8 gap-y-4 lg:grid-cols-2">
          {buildComparisonCharts(tallies).map((data) => (
            <ChartFrame key={data.title} data={data} />
          ))}
        </div>
      )}
      {kind === "list" && <PromptsTable comparison={comparison} tallies={tallies} />}
    </div>
  );
}
