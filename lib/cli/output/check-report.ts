import type { ToolDefinition } from "@/lib/core/catalog/tool";
import { compareSeverity, SEVERITIES, type Problem } from "@/lib/core/diagnostics/problem";
import { toPointer, type JsonObject } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import type { ObservedMethod } from "@/lib/core/methods/methods";
import { describeUncounted } from "@/lib/core/prompt/uncounted";
import { getProvider, type ProviderId } from "@/lib/core/providers/providers";
import { SURFACE_NAMES, type SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { formatCount, formatPlural, sumValues } from "@/lib/core/util/numbers";
import { formatTable, stripControlCharacters } from "./terminal-output";

export interface CheckCommandOptions {
  model?: string;
  surface?: SurfaceId;
  provider?: ProviderId;
}

export interface CheckReport {
  kind: "catalog" | "request";
  model: string;
  surface: SurfaceId;
  /** Set only when `kind` is "request". */
  provider?: ProviderId;
  method?: ObservedMethod;
  tools: (ToolDefinition & { tokens: number })[];
  problems: Problem[];
  /** Token count of the request, or of a catalog's first request. */
  promptTokens: number;
  /** Parts of the prompt whose token count is unknown. */
  uncounted?: string[];
  /** The assumptions used to build a catalog's first request. */
  basis?: string;
}

const MAX_LISTED_TOOLS = 10;

type PromptSize = Pick<CheckReport, "kind" | "promptTokens" | "uncounted">;

function describeBudgetProblem(
  { kind, promptTokens, uncounted = [] }: PromptSize,
  budget: number,
): Pick<Problem, "message" | "effect"> | undefined {
  const size = `${kind === "catalog" ? "The first request" : "The request"} has about ${formatPlural(promptTokens, "prompt token")}`;
  if (promptTokens > budget) {
    const effect = "Defer more tools, or shorten those that stay up front.";
    return { message: `${size}, over the budget of ${formatCount(budget)}.`, effect };
  }
  if (uncounted.length === 0) return undefined;
  return {
    message: `${size} and more that cannot be counted, so it may be over the budget of ${formatCount(budget)}.`,
    effect: describeUncounted(uncounted),
  };
}

/** Returns an error-level problem if the prompt exceeds or may exceed `budget`, so that it fails a build. */
export function findBudgetProblems(promptSize: PromptSize, budget: number | undefined): Problem[] {
  const description = budget === undefined ? undefined : describeBudgetProblem(promptSize, budget);
  return description ? [{ rule: "budget", severity: "error", path: [], ...description, grade: "assumed" }] : [];
}

export function withBudget(report: CheckReport, budget: number | undefined): CheckReport {
  return { ...report, problems: [...findBudgetProblems(report, budget), ...report.problems] };
}

export function toProblemJson(problem: Problem): JsonObject {
  const { rule, severity, tool, path, message, effect, providers, fix, advice, count, tokens, costUsd } = problem;
  const optionalFields = {
    effect: effect || undefined,
    providers: providers && [...providers],
    fix,
    advice,
    count,
    tokens,
    costUsd,
  };
  return { rule, severity, tool: tool ?? null, path: toPointer(path), message, ...optionalFields };
}

export function formatProblemCounts(problems: Problem[]): string {
  const [errors = 0, warnings = 0, notices = 0] = SEVERITIES.map(
    (each) => problems.filter(({ severity }) => severity === each).length,
  );
  return `${formatPlural(errors, "error")}, ${formatPlural(warnings, "warning")}, ${formatPlural(notices, "notice")}.`;
}

export function formatReportJson(report: CheckReport): string {
  const { kind, model, surface, provider, method, promptTokens, uncounted, tools, problems } = report;
  return toCompactJson({
    kind,
    model,
    surface,
    provider,
    method,
    promptTokens,
    uncounted: uncounted?.length ? uncounted : undefined,
    tools: tools.map(({ name, description, parameters, tokens }) => ({ name, description, parameters, tokens })),
    problems: problems.map(toProblemJson),
  });
}

/** Lists each rule's effect and advice once, for display below the table. */
export function describeRules(problems: Problem[]): string {
  const lines = problems
    .filter(({ effect }) => effect)
    .map(({ rule, effect, advice, providers }) => {
      const names = providers?.map((provider) => getProvider(provider).name).join(", ");
      return `${stripControlCharacters(`${rule}${names ? ` (${names})` : ""}: ${effect}${advice ? ` ${advice}` : ""}`)}\n`;
    });
  return [...new Set(lines)].join("");
}

export function formatReportText(report: CheckReport): string {
  const { kind, provider, method, model, surface, promptTokens, uncounted, basis, tools, problems } = report;
  const bySeverity = problems.toSorted(compareSeverity);
  const rows = bySeverity.map(({ severity, rule, tool = "", path, message, fix }) => {
    return [severity, rule, tool, toPointer(path), fix ? `${message} Fix: ${fix}` : message];
  });
  const largestTools = tools.toSorted((a, b) => b.tokens - a.tokens).slice(0, MAX_LISTED_TOOLS);
  const total = sumValues(tools.map(({ tokens }) => tokens));
  const summary = [
    `A ${kind} with ${formatPlural(tools.length, "tool")}, about ${formatPlural(total, "token")} in all, for ${model} on ${SURFACE_NAMES[surface]}.`,
    ...(provider ? [`Checked by the rules of ${getProvider(provider).name}. Method: ${method}.`] : []),
    `${basis ? `First request (${basis})` : "Prompt"}: about ${formatPlural(promptTokens, "token")}, estimated. ${describeUncounted(uncounted)}`.trim(),
    formatProblemCounts(problems),
  ];
  return [
    largestTools.length > 0 &&
      formatTable([
        ["Largest tools", "Tokens"],
        ...largestTools.map(({ name, tokens }) => [name, formatCount(tokens)]),
      ]),
    rows.length > 0 && formatTable([["Severity", "Rule", "Tool", "Path", "Problem"], ...rows]),
    describeRules(bySeverity),
    summary.map((line) => stripControlCharacters(line)).join("\n"),
  ]
    .filter(Boolean)
    .join("\n");
}
