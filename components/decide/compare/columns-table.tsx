import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import type { Cost } from "@/lib/core/cost/cost";
import type { Comparison } from "@/lib/core/document/comparison";
import { METHODS } from "@/lib/core/methods/methods";
import { SOURCE_LABELS } from "@/lib/core/prompt/segments";
import { getModelName } from "@/lib/core/providers/providers";
import { SURFACE_NAMES } from "@/lib/core/surfaces/surface-ids";
import { formatCount, formatDollars, formatDuration } from "@/lib/core/util/numbers";
import type { ColumnResult, TrialMetrics } from "@/lib/features/decide/compare/column-results";
import { describeEvidence } from "@/lib/features/decide/recommendation";
import { CONVERSATION_COUNT } from "@/lib/features/decide/scenario";
import { useOpenTrial, WideTable } from "./table-parts";

type MetricRow = [label: string, cell: (tally: ColumnResult) => ReactNode];

const oneDecimalFormat = new Intl.NumberFormat("en-US", { maximumFractionDigits: 1 });
const formatBulkCost = (cost?: Cost): string | undefined => cost && formatDollars(CONVERSATION_COUNT * cost.total);

function createMetricRow(label: string, formatMetric: (figures: TrialMetrics) => string | undefined): MetricRow {
  return [label, ({ mean }) => (mean ? (formatMetric(mean) ?? "unknown") : "–")];
}

const METRIC_ROWS: MetricRow[] = [
  createMetricRow("Requests", ({ usage }) => oneDecimalFormat.format(usage.requests)),
  createMetricRow("Prompt tokens", ({ usage }) => formatCount(usage.prompt)),
  createMetricRow("Cached tokens", ({ cached }) => (cached === undefined ? cached : formatCount(cached))),
  createMetricRow("Output tokens", ({ usage }) => formatCount(usage.output)),
  createMetricRow("Cost of 1,000 runs", ({ cost }) => formatBulkCost(cost)),
  createMetricRow("Estimated cost with a warm cache", ({ warmCost }) => formatBulkCost(warmCost)),
];
const LATENCY_ROW = createMetricRow("Latency without rate-limit waits", ({ milliseconds }) =>
  milliseconds === undefined ? milliseconds : formatDuration(milliseconds),
);
const SOURCE_ROW = createMetricRow("Source", ({ source }) => SOURCE_LABELS[source]);

function ColumnProblem({ trials }: ColumnResult): ReactNode {
  const { problem, failed } = (trials.findLast(({ summary }) => summary.failed) ?? trials[0])?.summary ?? {};
  if (!problem) return undefined;
  return (
    <p className={`mt-1 max-h-40 overflow-hidden text-sm ${failed ? "text-bad" : "text-warn"}`}>
      {problem.title}. {problem.detail}
    </p>
  );
}

const PROMPT_ROWS: MetricRow[] = [
  [
    "Steps",
    (tally) => (
      <>
        <ol className="flex list-decimal flex-col gap-1 pl-4 text-sm marker:text-muted">
          {tally.trials[0]?.summary.steps.map((step, index) => (
            <li key={index}>{step}</li>
          ))}
        </ol>
        {tally.trials.length === 0 ? <span className="text-muted">Not run</span> : <ColumnProblem {...tally} />}
      </>
    ),
  ],
  [
    "Last tool called",
    ({ trials: [first] }) =>
      first?.summary.called.length ? (
        <code className="text-sm">{first.summary.called.at(-1)?.join(", ")}</code>
      ) : first ? (
        "None"
      ) : (
        "–"
      ),
  ],
];

const SCORE_ROW: MetricRow = [
  "Right tool",
  ({ correctCount, scoredCount }) =>
    scoredCount > 0 ? (
      <b className="font-semibold">{`${formatCount(correctCount)} of ${formatCount(scoredCount)}`}</b>
    ) : (
      "–"
    ),
];

const LIST_ROWS: MetricRow[] = [
  [
    "Runs",
    (tally) => (
      <>
        {formatCount(tally.trials.length)}
        {tally.failed > 0 && (
          <>
            , of which {formatCount(tally.failed)} failed and are left out <ColumnProblem {...tally} />
          </>
        )}
      </>
    ),
  ],
];

function ColumnHeading({ column: { label, setup }, trials }: ColumnResult): ReactNode {
  const target = trials.findLast(({ summary }) => !summary.failed)?.summary.target ?? trials[0]?.summary.target;
  const unsupportedReason = target && METHODS[setup.method].getUnsupportedReason(target);
  const subtitleParts = [getModelName(setup.model), SURFACE_NAMES[setup.surface]].filter((part) => part !== label);
  return (
    <>
      <span className="mr-1.5 font-semibold">{label}</span>
      {unsupportedReason && (
        <Badge tone="warn" title={[unsupportedReason.effect, describeEvidence(target)].join(" ").trim()}>
          {unsupportedReason.label}
        </Badge>
      )}
      <span className="block text-xs font-normal text-muted">{subtitleParts.join(" · ")}</span>
    </>
  );
}

/** The comparison's columns side by side. For a prompt list, each metric is the mean per run. */
export function ColumnsTable({ comparison, tallies }: { comparison: Comparison; tallies: ColumnResult[] }): ReactNode {
  const openInPlayground = useOpenTrial(comparison);
  const hasLatency = tallies.some(({ mean }) => mean?.milliseconds !== undefined);
  const openButtonRow: MetricRow = [
    "In the playground",
    ({ column }) => {
      const [trial] = column.trials;
      return (
        trial && (
          <Button
            small
            aria-label={`Open in the playground: ${column.label}`}
            onClick={() => openInPlayground(column, trial)}
          >
            Open
          </Button>
        )
      );
    },
  ];
  const rows = [
    ...(tallies.some(({ scoredCount }) => scoredCount > 0) ? [SCORE_ROW] : []),
    ...(comparison.kind === "list" ? LIST_ROWS : PROMPT_ROWS),
    ...METRIC_ROWS,
    ...(hasLatency ? [LATENCY_ROW] : []),
    SOURCE_ROW,
    openButtonRow,
  ];
  return (
    <WideTable
      label="Columns"
      columns={tallies.length}
      className="min-w-[calc(96px+var(--columns)*128px)] [&_tr>*]:py-1.5 [&_tr>*]:align-top"
    >
      <thead>
        <tr className="bg-sunken">
          <th scope="col" className="w-24 text-sm font-normal text-muted lg:w-44">
            {comparison.kind === "list" ? "Mean of one run" : "One run"}
          </th>
          {tallies.map((tally, index) => (
            <th key={index} scope="col" className="border-l">
              <ColumnHeading {...tally} />
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(([label, renderCell]) => (
          <tr key={label} className="border-t">
            <th scope="row" className="font-normal text-muted">
              {label}
            </th>
            {tallies.map((tally, index) => (
              <td key={index} className="border-l">
                {renderCell(tally)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </WideTable>
  );
}
