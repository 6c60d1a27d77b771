import type { ReactNode } from "react";
import type { ChartData } from "@/components/charts/chart-data";
import { DataTable } from "@/components/charts/data-table";
import { buildBreakEvenChart } from "@/components/decide/break-even-chart";
import { DecisionDocument } from "@/components/decide/decision-view";
import type { Decision } from "@/lib/features/decide/tokens-jobs";
import type { Presentation } from "@/lib/features/present/presentation";
import { SlideView } from "./slide-view";
import { StaticChart } from "./standalone-page";
import { TotalsView } from "./totals-view";

interface ReportPageProps {
  title: string;
  presentation: Presentation;
  charts: ChartData[];
  /** Absent if there is nothing to decide. */
  decision?: Decision;
}

const PAGER_CLASS_NAME = "rounded-lg border border-edge px-3 py-1.5 font-medium hover:bg-sunken print:hidden";

export function StaticDecision({ scenario, recommendation, sheet }: Decision): ReactNode {
  const chart = <StaticChart data={buildBreakEvenChart(scenario, recommendation.plan, "size")} />;
  return <DecisionDocument sheet={sheet} chart={chart} />;
}

function ChartPage({ data }: { data: ChartData }): ReactNode {
  return (
    <div className="m-auto flex w-full max-w-5xl flex-col gap-4 p-4">
      <h2 className="text-[20px] leading-tight sm:text-[28px] font-medium">{data.title}</h2>
      <StaticChart data={data} />
      <p className="text-muted">{data.source}</p>
      <details>
        <summary className="text-muted">The figures as a table</summary>
        <DataTable label={data.title} {...data.table} />
      </details>
    </div>
  );
}

/** One document of viewport-sized pages that supports links, scrolling and printing without a script. */
export function ReportPage({ title, presentation, charts, decision }: ReportPageProps): ReactNode {
  const { model, surface, origin, slides } = presentation;
  const pages = [
    ...slides.map((slide, index) => <SlideView key={index} slide={slide} presentation={presentation} />),
    <TotalsView key="totals" presentation={presentation} />,
    ...charts.map((data) => <ChartPage key={data.title} data={data} />),
    ...(decision ? [<StaticDecision key="decision" {...decision} />] : []),
  ];
  return (
    <>
      <h1 className="sr-only">{title}</h1>
      {pages.map((page, index) => (
        <section
          key={index}
          id={`page-${index + 1}`}
          className="flex min-h-dvh snap-start break-after-page flex-col border-b"
        >
          <p className="flex flex-wrap gap-x-3 px-4 py-3 text-muted wrap-anywhere">
            <b className="text-ink">{title}</b>
            <span>
              {model} on {surface} · {origin}
            </span>
          </p>
          {page}
          <p className="grid grid-cols-[1fr_auto_1fr] items-center gap-4 py-2 text-muted">
            <span className="flex justify-end">
              {index > 0 && (
                <a href={`#page-${index}`} className={PAGER_CLASS_NAME}>
                  Previous
                </a>
              )}
            </span>
            {index + 1} of {pages.length}
            <span className="flex">
              {index + 1 < pages.length && (
                <a href={`#page-${index + 2}`} className={PAGER_CLASS_NAME}>
                  Next
                </a>
              )}
            </span>
          </p>
        </section>
      ))}
    </>
  );
}
