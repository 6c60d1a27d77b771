import { useState, type ReactNode } from "react";
import { DataTable, PagedTable } from "@/components/charts/data-table";
import { Button } from "@/components/ui/button";
import { buildComparisonTables, describeComparison, type TrafficComparison } from "@/lib/core/traffic/compare-traffic";
import { buildToolTables, describeUpFrontTools } from "@/lib/core/traffic/tool-totals";
import type { TrafficReport } from "@/lib/core/traffic/traffic-report";
import { buildTrafficHeadline, describeTraffic } from "@/lib/core/traffic/traffic-summary";
import { formatCount } from "@/lib/core/util/numbers";

// The page and the downloaded report share these. The report has no script, so it passes `isStatic` to list every row.

const INITIAL_ROW_COUNT = 12;
export const CARD_CLASS_NAME = "min-w-0 rounded-xl border bg-surface px-4 py-3";

function Section({ name, count, children }: { name: string; count?: number; children: ReactNode }): ReactNode {
  return (
    <section aria-label={name} className="flex min-w-0 flex-col gap-2">
      <h2 className="font-semibold">
        {name}{" "}
        {count !== undefined && <span className="ml-1 font-normal text-muted tabular-nums">{formatCount(count)}</span>}
      </h2>
      {children}
    </section>
  );
}

interface ListSectionProps<Row> {
  name: string;
  rows: Row[];
  renderRow(row: Row): ReactNode;
  emptyText?: string;
  isStatic?: boolean;
}

export function ListSection<Row>({ name, rows, renderRow, emptyText, isStatic }: ListSectionProps<Row>): ReactNode {
  const [count, setCount] = useState(isStatic ? Infinity : INITIAL_ROW_COUNT);
  return (
    <Section name={name} count={rows.length}>
      <ul className="divide-y overflow-hidden rounded-xl border bg-surface">
        {rows.slice(0, count).map(renderRow)}
        {rows.length === 0 && <li className="px-4 py-3 text-muted">{emptyText}</li>}
      </ul>
      {rows.length > count && (
        <Button look="quiet" onClick={() => setCount(count * 4)}>
          Show more
        </Button>
      )}
    </Section>
  );
}

/** `table` starts with its header row. Renders nothing if it has no other row. */
function TableCard({ label, table, isStatic }: { label: string; table: string[][]; isStatic?: boolean }): ReactNode {
  const [columns = [], ...cells] = table;
  if (cells.length === 0) return null;
  const rows = cells.map(([name, ...values]) => [
    <span
      key="name"
      title={name}
      className={
        isStatic ? "block min-w-28 whitespace-normal wrap-anywhere" : "block max-w-96 truncate max-sm:max-w-48"
      }
    >
      {name}
    </span>,
    ...values,
  ]);
  return (
    <div className={CARD_CLASS_NAME}>
      {isStatic ? (
        <DataTable label={label} columns={columns} rows={rows} />
      ) : (
        <PagedTable label={label} columns={columns} rows={rows} className="max-h-80" />
      )}
    </div>
  );
}

interface ReportProps {
  report: TrafficReport;
  comparison?: TrafficComparison;
  isStatic?: boolean;
}

export function Headline({ report, comparison }: ReportProps): ReactNode {
  const { title, detail } = buildTrafficHeadline(report);
  return (
    <div>
      <h1 className="text-[28px]/9 font-semibold tracking-tight text-balance max-sm:text-[22px]/7">
        {comparison ? describeComparison(comparison) : title}
      </h1>
      <p aria-live="polite" className="mt-1 text-[15px]/6 text-muted tabular-nums">
        <span className="text-ink">{comparison ? "" : detail}</span> {describeTraffic(report)}
      </p>
    </div>
  );
}

export function ComparisonSection({
  comparison,
  baselineName,
  isStatic,
}: Required<Pick<ReportProps, "comparison">> & { baselineName?: string; isStatic?: boolean }): ReactNode {
  const { means, conversations } = buildComparisonTables(comparison);
  return (
    <Section name="Before and after">
      <p className="wrap-anywhere text-muted">
        Before is {baselineName}. Conversations that start with the same message are also compared one by one.
      </p>
      <TableCard label="Means per conversation" table={means} isStatic={isStatic} />
      <TableCard label="Matched conversations" table={conversations} isStatic={isStatic} />
    </Section>
  );
}

export function ToolSection({ report, isStatic }: ReportProps): ReactNode {
  if (report.tools.length === 0) return null;
  const { tools, servers } = buildToolTables(report);
  return (
    <Section name="Tools" count={report.tools.length}>
      <p className="wrap-anywhere text-muted">
        {describeUpFrontTools(report)} Tokens are the estimated size of a tool’s schema, summed over the requests that
        included it.
      </p>
      <div className={`grid items-start gap-x-5 gap-y-2 ${servers.length > 1 ? "lg:grid-cols-[3fr_2fr]" : ""}`}>
        <TableCard label="Tools by tokens" table={tools} isStatic={isStatic} />
        <TableCard label="Servers by tokens" table={servers} isStatic={isStatic} />
      </div>
    </Section>
  );
}
