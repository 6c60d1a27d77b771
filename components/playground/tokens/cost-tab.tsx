import type { ReactNode } from "react";
import { DataTable } from "@/components/charts/data-table";
import { PricesSection } from "@/components/decide/prices-section";
import { LINE_ITEM_LABELS, type Cost } from "@/lib/core/cost/cost";
import { formatPrice } from "@/lib/core/cost/pricing";
import { getModelName } from "@/lib/core/providers/providers";
import { formatCount, formatDollars, formatPlural, sumValues } from "@/lib/core/util/numbers";
import { useCostSettings } from "@/lib/features/decide/cost-settings-store";
import { buildHeadline } from "@/lib/features/decide/headline";
import type { RunTotals } from "@/lib/features/decide/run-totals";
import { CONVERSATION_COUNT } from "@/lib/features/decide/scenario";
import { TabHeadline, TurnChart } from "./chart-group";
import { buildCostChart } from "./cost-chart";
import type { TabProps } from "./tokens-tabs";

/** The line items of one run, from which its total can be computed by hand. */
function LineItemTable({ cost: { items, fees, total } }: { cost: Cost }): ReactNode {
  const hasSeveralModels = items.some(({ model }) => model !== items[0]?.model);
  const rows = items.map(({ model, kind, above, fast, serviceTier, tokens, price, dollars }) => {
    const qualifiers = [
      above && `above ${formatCount(above)}`,
      fast && "fast mode",
      serviceTier && `${serviceTier} tier`,
      hasSeveralModels && getModelName(model),
    ];
    const label = [LINE_ITEM_LABELS[kind], ...qualifiers].filter(Boolean).join(", ");
    return [label, formatCount(tokens), formatPrice(price), formatDollars(CONVERSATION_COUNT * dollars)];
  });
  const feeRows = fees.map(({ tool, calls, price, dollars }) => [
    `${formatPlural(calls, `${tool} call`)}, at ${formatPrice(price)} per 1,000`,
    "",
    "",
    formatDollars(CONVERSATION_COUNT * dollars),
  ]);
  const tokenCount = formatCount(sumValues(items.map(({ tokens }) => tokens)));
  return (
    <DataTable
      label="Cost of the run"
      columns={["Line item", "Tokens", "Per million", "Per 1,000 runs"]}
      rows={[...rows, ...feeRows, ["Total", tokenCount, "", formatDollars(CONVERSATION_COUNT * total)]]}
    />
  );
}

function describeCostBasis({ source }: RunTotals): string {
  if (source === "estimated") return "Some replies have no usage, so their tokens and cache hits are estimated.";
  return `From the usage that the ${source === "simulated" ? "simulator" : "endpoint"} reported.`;
}

function RunCost({ view, totals, costs, large }: TabProps & Required<Pick<RunTotals, "costs">>): ReactNode {
  const costSettings = useCostSettings();
  const { run, everyTool } = costs;
  const headline = buildHeadline(totals);
  const formatBulkCost = ({ total }: Cost): string => formatDollars(CONVERSATION_COUNT * total);
  const comparison = headline.compares ? `, against about ${formatBulkCost(everyTool)} when every tool is sent` : "";
  const unpriced = run.unpricedModels.map(getModelName).join(", ");
  return (
    <>
      <TabHeadline
        lead={formatBulkCost(run)}
        rest={`per 1,000 runs like this one${comparison}`}
        detail={
          unpriced
            ? `This leaves out ${unpriced}, for lack of prices. You can enter a model's prices below.`
            : (headline.cost ?? `${headline.lead} ${headline.rest}.`)
        }
        aside={
          headline.compares && totals.charges[0]?.usage.cached === 0 ? "Both start with an empty cache." : undefined
        }
      />
      <div className={`grid grid-cols-1 items-start gap-x-8 gap-y-2 ${large ? "md:grid-cols-2" : ""}`}>
        <div className="flex min-w-0 flex-col gap-1">
          <LineItemTable cost={run} />
          <p className="text-sm text-muted">{describeCostBasis(totals)}</p>
        </div>
        <TurnChart data={buildCostChart(view, costSettings)} />
      </div>
    </>
  );
}

export function CostTab(props: TabProps): ReactNode {
  const { view, totals, model, large } = props;
  // Uses each model's target from its last turn, regardless of the selected endpoint.
  const targets = new Map([view, ...totals.charges].map(({ target }) => [target.model, target]));
  const unpriced = totals.run.requests === 0 ? !model.prices : !totals.costs;
  return (
    <>
      {unpriced || !totals.costs ? (
        <TabHeadline
          lead="Cost unknown"
          rest={`There are no prices for ${[...targets.keys()].map(getModelName).join(", ")}. Enter them below.`}
        />
      ) : totals.run.requests === 0 && totals.sentCount > 0 ? (
        <TabHeadline lead="Nothing was billed" rest="No request completed or reported any usage" />
      ) : totals.run.requests === 0 ? (
        <TabHeadline lead="Not run yet" rest="Step to see what a conversation costs" />
      ) : (
        <RunCost {...props} costs={totals.costs} />
      )}
      <div className={`grid grid-cols-1 gap-x-8 gap-y-2 ${large ? "md:grid-cols-2" : ""}`}>
        {Array.from(targets, ([slug, target]) => (
          <PricesSection key={slug} target={target} />
        ))}
      </div>
    </>
  );
}
