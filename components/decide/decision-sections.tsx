import { useMemo, useState, type ReactNode } from "react";
import { PageLink } from "@/components/shell/page-link";
import { ChartFrame } from "@/components/charts/chart-frame";
import { Button } from "@/components/ui/button";
import { CopyButton } from "@/components/ui/copy-button";
import { downloadFile } from "@/components/ui/file-button";
import { Select } from "@/components/ui/field";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import { getPlayground, getRun, useRun } from "@/lib/browser/persistence/playground-store";
import { CONFIG_FILE } from "@/lib/core/runtime/config";
import type { CurveDimension } from "@/lib/features/decide/break-even";
import { changeCostSettings, useCostSettings } from "@/lib/features/decide/cost-settings-store";
import { applyPlan, requestDecision, writeSetupConfig } from "@/lib/features/decide/decide-store";
import { buildIndexTable, type SheetRow } from "@/lib/features/decide/decision-tables";
import type { DeferralChoice } from "@/lib/features/decide/predict";
import { DEFAULT_MONTHLY_CONVERSATIONS } from "@/lib/features/decide/scenario";
import type { Decision } from "@/lib/features/decide/tokens-jobs";
import { writeDecision } from "@/lib/features/present/write-markdown";
import { AssumptionsSection } from "./assumptions-section";
import { buildBreakEvenChart } from "./break-even-chart";
import { CallSourcesSection } from "./call-sources-section";
import { ModelChoices } from "./compare/model-choices";
import { AnswerView, SectionView, TableView } from "./decision-view";
import { LimitsSection } from "./limits-section";
import { NumberField } from "./number-field";
import { PricesSection } from "./prices-section";

/** The decision on the screen may predate the last edit, so what leaves the page is computed on the click. */
async function requestCurrentDecision(): Promise<Decision> {
  const decision = await requestDecision(getPlayground());
  if (!decision.ok) throw new Error(decision.error);
  return decision.value;
}

async function downloadDecision(): Promise<void> {
  const decision = await requestCurrentDecision();
  const { buildDecisionPage } = await import("@/components/present/export-run");
  downloadFile("decision.html", await buildDecisionPage(getPlayground().title, decision), "text/html");
}

async function downloadConfig(plan: DeferralChoice): Promise<void> {
  const text = await writeSetupConfig({ ...getRun().setup, ...plan }, getPlayground().search);
  downloadFile(CONFIG_FILE, text, "application/json");
}

function Disclosure({ summary, children }: { summary: string; children: ReactNode }): ReactNode {
  return (
    <details>
      <summary className="w-fit py-0.5 font-medium">{summary}</summary>
      <div className="mt-2 flex flex-col gap-3">{children}</div>
    </details>
  );
}

function BreakEvenChart({ scenario, recommendation }: Decision): ReactNode {
  const [dimension, setDimension] = useState<CurveDimension>("size");
  const data = useMemo(
    () => buildBreakEvenChart(scenario, recommendation.plan, dimension),
    [scenario, recommendation, dimension],
  );
  const picker = (
    <Select
      small
      aria-label="Chart axis"
      value={dimension}
      onChange={({ target }) => setDimension(target.value as CurveDimension)}
    >
      <option value="size">By catalog size</option>
      <option value="length">By conversation length</option>
    </Select>
  );
  return <ChartFrame data={data} picker={picker} />;
}

/** `fresh` is false while a newer decision is being computed. */
export function DecisionSections({ decision, fresh }: { decision: Decision; fresh: boolean }): ReactNode {
  const { scenario, recommendation, sheet } = decision;
  const { tools } = scenario.profile;
  const { monthlyConversations = DEFAULT_MONTHLY_CONVERSATIONS, models = [] } = useCostSettings();
  const setup = useRun((run) => run.setup);
  const defers = recommendation.kind !== "do-not-defer";
  const recommendedChanges = defers ? recommendation.plan : { upFront: [...tools.keys()] };
  const serializePlan = ({ method, index, upFront }: DeferralChoice): string =>
    JSON.stringify([method, index, upFront.filter((name) => tools.has(name)).sort()]);
  const isApplied = (changes: Partial<DeferralChoice>): boolean =>
    serializePlan({ ...setup, ...changes }) === serializePlan(setup);
  const renderUseButton = ({ changes }: SheetRow, name: string): ReactNode =>
    changes && (
      <Button
        small
        once
        aria-label={`Use: ${name}`}
        focusableWhenDisabled
        disabled={isApplied(changes)}
        onClick={() => applyPlan(changes)}
      >
        Use
      </Button>
    );
  return (
    <div aria-busy={!fresh} className="flex flex-col gap-8">
      <div className="flex flex-col gap-3">
        <AnswerView sheet={sheet} />
        <div className="flex flex-wrap items-center gap-2">
          <Button once onClick={() => downloadDecision().catch(notifyError)}>
            Download a decision
          </Button>
          <CopyButton
            once
            text={async () => writeDecision(getPlayground().title, (await requestCurrentDecision()).sheet)}
          >
            Copy the decision as Markdown
          </CopyButton>
          {!scenario.recording && (
            <PageLink href="/record" className="link">
              Decide from a recording of your agent
            </PageLink>
          )}
        </div>
      </div>
      <SectionView section={sheet.sections.config}>
        <div className="mt-1 flex flex-wrap gap-2">
          <Button
            once
            look={isApplied(recommendedChanges) ? "plain" : "primary"}
            focusableWhenDisabled
            disabled={isApplied(recommendedChanges)}
            onClick={() => applyPlan(recommendedChanges)}
          >
            {isApplied(recommendedChanges) ? "Applied to the playground" : "Apply to the playground"}
          </Button>
          {defers && (
            <Button
              once
              look={isApplied(recommendedChanges) ? "primary" : "plain"}
              onClick={() => downloadConfig(recommendation.plan).catch(notifyError)}
            >
              Download {CONFIG_FILE}
            </Button>
          )}
        </div>
      </SectionView>
      <SectionView section={sheet.sections.cost}>
        <div className="w-44">
          <NumberField
            label="Conversations a month"
            min={1}
            max={1e10}
            integer
            value={monthlyConversations}
            onChange={(value) => changeCostSettings({ monthlyConversations: value })}
          />
        </div>
        <Disclosure summary="Add models">
          <ModelChoices
            legend="Other models to price"
            excluded={scenario.profile.target.model}
            chosen={models}
            onChange={(chosen) => changeCostSettings({ models: chosen.length > 0 ? chosen : undefined })}
          />
        </Disclosure>
      </SectionView>
      <SectionView section={sheet.sections.methods} renderAction={renderUseButton}>
        <BreakEvenChart {...decision} />
        <Disclosure summary="Tool index levels">
          <TableView table={buildIndexTable(scenario)} renderAction={renderUseButton} />
          <p className="text-sm text-muted">
            With a smaller index, a model may not know what to search for. You can measure each level below.
          </p>
        </Disclosure>
        <Disclosure summary="Assumptions">
          <AssumptionsSection scenario={scenario} />
          <CallSourcesSection callFrequencies={scenario.callFrequencies} />
          <PricesSection target={scenario.listTarget} />
          <LimitsSection {...decision} />
        </Disclosure>
      </SectionView>
    </div>
  );
}
