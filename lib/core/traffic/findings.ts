import { compareSeverity, type Problem } from "@/lib/core/diagnostics/problem";
import { describeUnusedTools } from "@/lib/core/diagnostics/unused-tools";
import { formatPlural } from "@/lib/core/util/numbers";
import type { Finding, TrafficRequest } from "./traffic-report";

const addOptional = (a: number | undefined, b: number | undefined): number | undefined =>
  a === undefined ? b : a + (b ?? 0);

/** Problems with the same key form one finding. Failures are told apart by their status, or else by their cause. */
export function getFindingKey({ rule, severity, message }: Problem): string {
  const isFailure = rule === "refused" || rule === "failed-request";
  return `${rule} ${severity} ${isFailure ? (/\b[45]\d\d\b/.exec(message)?.[0] ?? message.split(":")[0]) : ""}`;
}

const compareFindings = (a: Finding, b: Finding): number =>
  Number(b.severity === "error") - Number(a.severity === "error") ||
  (b.costUsd ?? 0) - (a.costUsd ?? 0) ||
  compareSeverity(a, b) ||
  (b.tokens ?? 0) - (a.tokens ?? 0);

function groupByConversation(requests: readonly TrafficRequest[]): Finding[] {
  const findings = new Map<string, Finding>();
  for (const { conversation, exchange, position, requestNumber, problems } of requests) {
    for (const problem of problems) {
      const key = `${conversation} ${getFindingKey(problem)}`;
      const finding = findings.get(key);
      const link = { conversation, exchange, position, requestNumber };
      if (!finding) {
        findings.set(key, { ...problem, conversation, conversationCount: 1, turns: [link] });
        continue;
      }
      finding.tokens = addOptional(finding.tokens, problem.tokens);
      finding.costUsd = addOptional(finding.costUsd, problem.costUsd);
      if (problem.lasting) finding.lasting ||= problem.path.join() === finding.path.join();
      else if (finding.turns.at(-1)?.exchange !== exchange) finding.turns.push(link);
      else if (problem.inCatalog) finding.count = (finding.count ?? 1) + 1;
    }
  }
  return [...findings.values()];
}

/** `findings` have one rule, and the first is the costliest. */
function mergeFindings(findings: Finding[]): Finding {
  const first = findings[0] as Finding;
  const toolNames = first.toolNames && [...new Set(findings.flatMap((finding) => finding.toolNames ?? []))];
  return {
    ...first,
    ...(toolNames && describeUnusedTools(first.rule, toolNames)),
    conversationCount: findings.length,
    tokens: findings.map(({ tokens }) => tokens).reduce(addOptional),
    costUsd: findings.map(({ costUsd }) => costUsd).reduce(addOptional),
    turns: findings.flatMap(({ turns }) => turns),
  };
}

/** Sums the problems of `requests` by key, across conversations: errors first, and then by cost. */
export function groupFindings(requests: readonly TrafficRequest[]): Finding[] {
  const sorted = groupByConversation(requests).sort(compareFindings);
  const groups = Map.groupBy(sorted, getFindingKey);
  return Array.from(groups.values(), mergeFindings).sort(compareFindings);
}

/** The message of `finding`. A problem in a tool's definition names the tool, and counts the others like it. */
export function describeFinding({ inCatalog, tool, message, count = 1 }: Finding): string {
  if (!inCatalog) return message;
  return `${tool}: ${message}${count > 1 ? ` The tools have ${formatPlural(count - 1, "more problem")} of this rule.` : ""}`;
}

export const isCacheProblem = ({ rule }: Problem): boolean => /-changed$|cache|^breakpoint/.test(rule);

/** Whether the `tokens` of `problem` are those that its request did not read from the cache. */
export const isCacheLoss = (problem: Problem): boolean => Boolean(problem.tokens) && isCacheProblem(problem);
