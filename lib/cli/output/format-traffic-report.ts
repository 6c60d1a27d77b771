import { formatExcessCost } from "@/lib/core/cost/pricing";
import { describeOmission, isIncomplete, type Omission } from "@/lib/core/traffic/omissions";
import { describeFinding, groupFindings } from "@/lib/core/traffic/findings";
import type { TrafficReport } from "@/lib/core/traffic/traffic-report";
import {
  buildTrafficHeadline,
  describeTraffic,
  describeTranscriptLimits,
  summarizeDeferral,
} from "@/lib/core/traffic/traffic-summary";
import { buildComparisonTables, describeComparison, type TrafficComparison } from "@/lib/core/traffic/compare-traffic";
import { buildToolTables, describeUpFrontTools } from "@/lib/core/traffic/tool-totals";
import { formatCount } from "@/lib/core/util/numbers";
import { describeRules, findBudgetProblems, formatProblemCounts, toProblemJson } from "./check-report";
import { formatTable, stripControlCharacters } from "./terminal-output";

/** The result of `--baseline`. */
export interface BaselineResult {
  report: TrafficReport;
  comparison: TrafficComparison;
  maxIncreasePercent: number;
  exceeded: boolean;
}

const MAX_TABLE_ROWS = 10;

export function withTrafficBudget(report: TrafficReport, budget: number | undefined): TrafficReport {
  if (budget === undefined) return report;
  const requests = report.requests.map((request) => ({
    ...request,
    problems: [...findBudgetProblems({ kind: "request", ...request }, budget), ...request.problems],
  }));
  return { ...report, requests, findings: groupFindings(requests) };
}

const toSummaryJson = ({ summary }: TrafficReport): object => ({ ...summary, costUsd: summary.costUsd ?? null });

/** The baseline's omissions are included, since they make the comparison incomplete. */
export const listOmissions = (report: TrafficReport, baseline?: BaselineResult): Omission[] => [
  ...report.omissions,
  ...(baseline?.report.omissions ?? []),
];

export function formatTrafficJson(report: TrafficReport, baseline?: BaselineResult): string {
  const { requests, tools, servers } = report;
  const omissions = listOmissions(report, baseline);
  return JSON.stringify({
    kind: "traffic",
    summary: toSummaryJson(report),
    baseline: baseline && toSummaryJson(baseline.report),
    comparison: baseline && { ...baseline.comparison, exceeded: baseline.exceeded },
    deferral: summarizeDeferral(report),
    tools,
    servers,
    complete: !isIncomplete(omissions),
    omissions: omissions.map((omission) => ({ ...omission, message: describeOmission(omission) })),
    requests: requests.map(({ conversation, surface, provider, method, promptTokens, source, problems }) => ({
      conversation,
      surface,
      provider,
      method,
      promptTokens,
      source,
      problems: problems.map(toProblemJson),
    })),
  });
}

/** `table` starts with its header row. Returns an empty string if it has no other row. */
function formatFirstRows(table: string[][]): string {
  const omittedCount = table.length - 1 - MAX_TABLE_ROWS;
  const note = omittedCount > 0 ? `${formatCount(omittedCount)} more; --json lists all.\n` : "";
  return table.length > 1 ? formatTable(table.slice(0, MAX_TABLE_ROWS + 1)) + note : "";
}

function formatComparison({ comparison, maxIncreasePercent, exceeded }: BaselineResult): string[] {
  const { means, conversations } = buildComparisonTables(comparison);
  const limit = exceeded ? ` A conversation rose by more than the limit of ${maxIncreasePercent}%.` : "";
  return [`${describeComparison(comparison)}.${limit}\n`, formatTable(means), formatFirstRows(conversations)];
}

function formatHeadline(report: TrafficReport): string {
  const { title, detail } = buildTrafficHeadline(report);
  return `${`${title}. ${detail}`.trim()}\n`;
}

export function formatTrafficText(report: TrafficReport, baseline?: BaselineResult): string {
  const { findings } = report;
  const omissions = listOmissions(report, baseline);
  const toolTables = buildToolTables(report);
  const rows = findings.map((finding) => {
    const { severity, rule, conversation, conversationCount, turns, lasting, tokens, costUsd } = finding;
    const more = turns.length > 1 ? ` (+${formatCount(turns.length - 1)} more)` : "";
    const requestNumbers = `${lasting ? "from " : ""}${turns[0]?.requestNumber}${more}`;
    return [
      severity,
      rule,
      `${conversation}${conversationCount > 1 ? ` (+${formatCount(conversationCount - 1)} more)` : ""}`,
      requestNumbers,
      formatExcessCost(tokens, costUsd),
      describeFinding(finding),
    ];
  });
  const summary = [
    describeUpFrontTools(report),
    describeTranscriptLimits(report),
    describeTraffic(report),
    ...omissions.map(describeOmission),
    `${isIncomplete(omissions) ? "The input is incomplete. In what could be read: " : ""}${formatProblemCounts(findings)}`,
  ];
  return [
    ...(baseline ? formatComparison(baseline) : [formatHeadline(report)]),
    rows.length > 0 && formatTable([["Severity", "Rule", "Conversation", "Request", "Cost", "Problem"], ...rows]),
    describeRules(findings),
    formatFirstRows(toolTables.servers),
    formatFirstRows(toolTables.tools),
    summary.flatMap((line) => (line ? stripControlCharacters(line) : [])).join("\n"),
  ]
    .filter(Boolean)
    .join("\n");
}
