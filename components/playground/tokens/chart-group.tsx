import { useState, type ReactNode } from "react";
import type { ChartData } from "@/components/charts/chart-data";
import { ChartFrame } from "@/components/charts/chart-frame";
import { showTurn } from "@/components/playground/run/turn-scroll";
import { useIsFirstScreen } from "@/components/shell/first-screen";
import { PageLink } from "@/components/shell/page-link";
import { Select } from "@/components/ui/field";
import { useSelectedStep } from "@/lib/features/playground/run/run-snapshot-store";

interface ChartChoice {
  label: string;
  buildData(): ChartData;
}

/** A chart with one bar per turn of the current branch. */
export function TurnChart({ data, picker }: { data: ChartData; picker?: ReactNode }): ReactNode {
  const { turnIndex } = useSelectedStep();
  return <ChartFrame data={data} picker={picker} selected={turnIndex} onSelect={showTurn} />;
}

interface ChartGroupProps {
  charts: ChartChoice[];
  /** If true, shows all charts; otherwise shows one, with a picker. */
  large: boolean;
}

export function ChartGroup({ charts, large }: ChartGroupProps): ReactNode {
  const [selectedLabel, setSelectedLabel] = useState<string>();
  const isFirstScreen = useIsFirstScreen();
  if (isFirstScreen && charts[0]) return <ChartFrame data={charts[0].buildData()} hideCaption />;
  if (large) {
    return (
      <div className="grid grid-cols-1 gap-y-5">
        {charts.map(({ label, buildData }) => (
          <TurnChart key={label} data={buildData()} />
        ))}
      </div>
    );
  }
  const selectedChart = charts.find(({ label }) => label === selectedLabel) ?? charts[0];
  const picker = (
    <Select
      small
      aria-label="Chart"
      value={selectedChart?.label}
      onChange={(event) => setSelectedLabel(event.target.value)}
    >
      {charts.map(({ label }) => (
        <option key={label}>{label}</option>
      ))}
    </Select>
  );
  return selectedChart && <TurnChart data={selectedChart.buildData()} picker={picker} />;
}

interface TabHeadlineProps {
  lead: string;
  rest: string;
  detail?: string;
  aside?: string;
}

/** A tab's headline: `lead` in large type, the `rest` of the sentence, and a line of `detail` that links to Decide. */
export function TabHeadline({ lead, rest, detail, aside }: TabHeadlineProps): ReactNode {
  const isFirstScreen = useIsFirstScreen();
  return (
    <div>
      <p className="text-pretty">
        <strong className="mr-1 text-[26px] leading-8 font-semibold tracking-tight">{lead}</strong> {rest}
      </p>
      <p className="mt-0.5 text-sm">
        {detail} <span className="text-muted">{aside}</span>{" "}
        {!isFirstScreen && (
          <PageLink href="/decide" className="link whitespace-nowrap">
            Should I defer?
          </PageLink>
        )}
      </p>
    </div>
  );
}
