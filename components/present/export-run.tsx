import type { ChartData } from "@/components/charts/chart-data";
import { buildCostChart } from "@/components/playground/tokens/cost-chart";
import { buildPerTurnChart } from "@/components/playground/tokens/prompt-charts";
import { getCurrentRun, type PlaygroundDocument } from "@/lib/core/document/playground";
import { getTokenizedRunView, requestDecision } from "@/lib/features/decide/decide-store";
import { getRunTotals } from "@/lib/features/decide/run-totals";
import type { Decision } from "@/lib/features/decide/tokens-jobs";
import { getRunContext } from "@/lib/features/playground/run/run-snapshot-store";
import { loadPresentation } from "@/lib/features/present/load-presentation";
import { writeMarkdown } from "@/lib/features/present/write-markdown";
import { ReportPage, StaticDecision } from "./report-page";
import { renderStandalonePage } from "./standalone-page";

export async function buildRunMarkdown(playground: PlaygroundDocument): Promise<string> {
  return writeMarkdown(playground.title, await loadPresentation(playground));
}

/** The Tokens pane's main charts. */
async function buildRunCharts(playground: PlaygroundDocument): Promise<ChartData[]> {
  const { costing, results } = playground;
  const view = await getTokenizedRunView(getCurrentRun(playground), { ...getRunContext(), results });
  const totals = getRunTotals(view, costing?.prices);
  const costCharts = totals.costs && totals.run.requests > 0 ? [buildCostChart(view, costing)] : [];
  return [buildPerTurnChart(view, totals, view.target.contextTokens), ...costCharts];
}

export async function buildRunReport(playground: PlaygroundDocument): Promise<string> {
  const [presentation, charts, decision] = await Promise.all([
    loadPresentation(playground),
    buildRunCharts(playground),
    requestDecision(playground),
  ]);
  const props = { title: playground.title, presentation, charts, decision: decision.ok ? decision.value : undefined };
  return renderStandalonePage({
    title: playground.title,
    kind: "report",
    className: "snap-y [print-color-adjust:exact] md:snap-mandatory",
    children: <ReportPage {...props} />,
  });
}

export function buildDecisionPage(title: string, decision: Decision): Promise<string> {
  const children = (
    <>
      <h1 className="mx-auto max-w-3xl px-4 pt-8 text-muted wrap-anywhere print:max-w-none print:p-0">
        Should we defer the tools of “{title}”?
      </h1>
      <StaticDecision {...decision} />
    </>
  );
  return renderStandalonePage({ title, kind: "decision", className: "print:scheme-light!", children });
}
