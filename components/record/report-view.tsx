import { useRouter } from "next/navigation";
import { useMemo, useState, type ReactNode } from "react";
import { ChartFrame } from "@/components/charts/chart-frame";
import { showTurn } from "@/components/playground/run/turn-scroll";
import { Callout } from "@/components/ui/badge";
import { FileButton } from "@/components/ui/file-button";
import { Select } from "@/components/ui/field";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import { compareTraffic } from "@/lib/core/traffic/compare-traffic";
import type { TrafficReport } from "@/lib/core/traffic/traffic-report";
import { describeTranscriptLimits } from "@/lib/core/traffic/traffic-summary";
import { formatPlural } from "@/lib/core/util/numbers";
import { attachCatalog, openConversation, useRecord } from "@/lib/features/record/record-store";
import { ConversationRow, type OpenTurn } from "./conversation-row";
import { FindingsSection } from "./findings-section";
import { buildPromptChart, sortByPromptTokens } from "./prompt-chart";
import { CARD_CLASS_NAME, ComparisonSection, Headline, ListSection, ToolSection } from "./report-sections";

const MAX_CHART_OPTIONS = 200;

function CatalogNote(): ReactNode {
  const attached = useRecord((state) => state.attached);
  return (
    <Callout tone={attached ? "good" : "info"}>
      <p className="min-w-48 flex-1">
        {attached
          ? `Conversations now open with your catalog of ${formatPlural(attached.length, "tool")}.`
          : "This traffic includes only the tools that a search found. To compare it with sending every tool, attach the full catalog."}
      </p>
      <FileButton onFiles={(files) => attachCatalog(files).catch(notifyError)}>Attach the catalog</FileButton>
    </Callout>
  );
}

function PromptChart({ report: { conversations } }: { report: TrafficReport }): ReactNode {
  const [number, setNumber] = useState(0);
  const largest = useMemo(() => sortByPromptTokens(conversations).slice(0, MAX_CHART_OPTIONS), [conversations]);
  const conversation = conversations[number - 1] ?? largest[0];
  const data = useMemo(() => conversation && buildPromptChart(conversation), [conversation]);
  return (
    <div className={`flex flex-col gap-2 ${CARD_CLASS_NAME}`}>
      {data && <ChartFrame data={data} />}
      {conversations.length > 1 && (
        <Select
          small
          aria-label="Conversation in the chart"
          className="max-w-full self-start"
          value={conversation?.number}
          onChange={({ target }) => setNumber(Number(target.value))}
        >
          {largest.map((each) => (
            <option key={each.number} value={each.number}>
              {each.number}. {each.title.slice(0, 60) || "No message"}
            </option>
          ))}
        </Select>
      )}
    </div>
  );
}

export function ReportView({ report }: { report: TrafficReport }): ReactNode {
  const router = useRouter();
  const baseline = useRecord((state) => state.baseline);
  const comparison = useMemo(() => baseline?.report && compareTraffic(baseline.report, report), [baseline, report]);
  const { conversations } = report;
  const transcriptLimits = describeTranscriptLimits(report);
  const onOpenTurn: OpenTurn = ({ conversation, exchange, position: turnIndex = 0 }) =>
    void openConversation(conversation, exchange).then(() => {
      showTurn(turnIndex);
      router.push("/");
    }, notifyError);
  return (
    <>
      <Headline report={report} comparison={comparison} />
      {comparison && <ComparisonSection comparison={comparison} baselineName={baseline?.name} />}
      {transcriptLimits && <Callout tone="info">{transcriptLimits}</Callout>}
      {conversations.some(({ partialCatalog }) => partialCatalog) && <CatalogNote />}
      <div className="grid items-start gap-5 lg:grid-cols-[3fr_2fr]">
        <div className="flex min-w-0 flex-col gap-5">
          <FindingsSection report={report} onOpenTurn={onOpenTurn} />
          <PromptChart report={report} />
        </div>
        <ListSection
          name="Conversations"
          rows={conversations}
          renderRow={(each) => (
            <ConversationRow
              key={each.number}
              conversation={each}
              onOpenTurn={each.transcript ? undefined : onOpenTurn}
            />
          )}
        />
      </div>
      <ToolSection report={report} />
    </>
  );
}
