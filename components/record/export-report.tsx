import { renderStandalonePage, StaticChart } from "@/components/present/standalone-page";
import { compareTraffic } from "@/lib/core/traffic/compare-traffic";
import { describeOmission } from "@/lib/core/traffic/omissions";
import type { TrafficReport } from "@/lib/core/traffic/traffic-report";
import { describeTranscriptLimits } from "@/lib/core/traffic/traffic-summary";
import type { TrafficBaseline } from "@/lib/features/record/record-store";
import { ConversationRow } from "./conversation-row";
import { FindingsSection } from "./findings-section";
import { buildPromptChart, sortByPromptTokens } from "./prompt-chart";
import { CARD_CLASS_NAME, ComparisonSection, Headline, ListSection, ToolSection } from "./report-sections";

const MAX_CHARTS = 3;
const MAX_CONVERSATIONS = 50;
const CHART_WIDTH = 828;

export function buildTrafficReportPage(report: TrafficReport, baseline?: TrafficBaseline): Promise<string> {
  const comparison = baseline?.report && compareTraffic(baseline.report, report);
  const conversations = sortByPromptTokens(report.conversations);
  const omissions = [...report.omissions, ...(baseline?.report?.omissions ?? [])];
  const notes = [describeTranscriptLimits(report), ...omissions.map(describeOmission)].filter(Boolean);
  const children = (
    <div className="mx-auto flex max-w-4xl flex-col gap-5 px-4 py-8 [print-color-adjust:exact]">
      <Headline report={report} comparison={comparison} />
      {notes.length > 0 && <p className="wrap-anywhere text-muted">{notes.join(" ")}</p>}
      {comparison && <ComparisonSection comparison={comparison} baselineName={baseline?.name} isStatic />}
      <FindingsSection report={report} />
      {conversations
        .slice(0, MAX_CHARTS)
        .map(buildPromptChart)
        .map((data) => (
          <figure key={data.title} className={`flex flex-col gap-2 ${CARD_CLASS_NAME}`}>
            <figcaption className="font-medium">
              {data.title} <span className="ml-1 text-xs font-normal text-muted">{data.source}</span>
            </figcaption>
            <StaticChart data={data} width={CHART_WIDTH} />
          </figure>
        ))}
      <ListSection
        name={conversations.length > MAX_CONVERSATIONS ? "Largest conversations" : "Conversations"}
        rows={conversations.slice(0, MAX_CONVERSATIONS)}
        renderRow={(each) => <ConversationRow key={each.number} conversation={each} />}
        isStatic
      />
      <ToolSection report={report} isStatic />
    </div>
  );
  return renderStandalonePage({ title: "Agent traffic", kind: "report", children });
}
