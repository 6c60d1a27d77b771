import { parseArgs } from "node:util";
import { formatReportJson, formatReportText, withBudget } from "@/lib/cli/output/check-report";
import { parseChoice } from "@/lib/cli/read-arguments";
import { parseCatalogSources, readConfig, readSources } from "@/lib/cli/read-input";
import { mustStream } from "@/lib/cli/read-traffic";
import type { ParsedCatalog } from "@/lib/core/catalog/import/read-catalog";
import type { CatalogSource } from "@/lib/core/catalog/import/read-source";
import type { Problem } from "@/lib/core/diagnostics/problem";
import { describeTextError } from "@/lib/core/json/parse-json";
import { toPrettyJson } from "@/lib/core/json/write-json";
import { DEFAULT_MODEL } from "@/lib/core/providers/baseten";
import { DEFAULT_PROVIDER, PROVIDER_IDS } from "@/lib/core/providers/providers";
import { SURFACE_IDS } from "@/lib/core/surfaces/surface-ids";
import { containsConversation, findRequests } from "@/lib/core/traffic/find-requests";
import { isLog } from "@/lib/core/traffic/read-log";
import type { FoundRequest } from "@/lib/core/traffic/requests-in-value";

const DEFAULT_MAX_INCREASE_PERCENT = 10;

export const help = `
Name the problems in a catalog, a request or an agent's traffic, and count its tokens. Nothing is sent anywhere.

Usage:
  deferlab check FILE… [options]   FILE is anything that the app imports; - is standard input
                                   Several requests, a log, a directory or a recording are checked as traffic,
                                   as are Claude Code's and Codex's transcripts (~/.claude/projects, ~/.codex/sessions)

Options:
  --model SLUG        Count and check for this model (default: the request's, else ${DEFAULT_MODEL})
  --surface NAME      ${SURFACE_IDS.join(", ")} (default: the request's, else chat)
  --provider NAME     ${PROVIDER_IDS.join(", ")}: only what matters there
                      (default: for a request, by its URL's host, else its model, else ${DEFAULT_PROVIDER};
                      every provider for a catalog)
  --config FILE       Count a catalog's first request as this deferlab.config.json defers it
  --budget TOKENS     Fail if the request, or a catalog's first request, has more prompt tokens
  --baseline PATH     Compare with this earlier traffic, and fail if the cost of a conversation rose
                      (or its prompt tokens, if a model has no price)
  --max-increase PERCENT
                      The rise that --baseline allows (default: ${DEFAULT_MAX_INCREASE_PERCENT})
  --json              Print {kind, tools, problems, promptTokens} instead of a table;
                      for traffic, {kind, summary, deferral, tools, servers, complete, omissions, requests}
  --strict            Fail on warnings too, such as a cache break or a failed request

Exit code: 0, or 1 with an error-level problem or over a limit, or 2 if the input is unreadable or incomplete.
`;

/**
 * Parses `sources` as one request (detected as in "Open a request", ignoring surrounding text), or else as a catalog.
 * Returns undefined for traffic.
 */
async function readCheckInput(
  sources: CatalogSource[],
): Promise<{ parsedCatalog: ParsedCatalog; url?: string } | undefined> {
  if (sources.some(({ text }) => isLog(text))) return undefined;
  const requests: FoundRequest[] = [];
  const bodies: CatalogSource[] = [];
  for (const source of sources) {
    const found = await findRequests(source.text);
    if (!found.ok && containsConversation(source.text)) {
      throw new Error(`${source.name ? `${source.name}: ` : ""}${describeTextError(found.error)}.`);
    }
    const sourceRequests = found.ok ? found.value : [];
    requests.push(...sourceRequests);
    bodies.push(
      sourceRequests[0] ? { ...source, text: sourceRequests[0].exact ?? toPrettyJson(sourceRequests[0].body) } : source,
    );
  }
  if (requests.length > 1) return undefined;
  return { parsedCatalog: await parseCatalogSources(bodies), url: requests[0]?.url };
}

function parseMaxIncrease(text: string | undefined, hasBaseline: boolean): number {
  if (text === undefined) return DEFAULT_MAX_INCREASE_PERCENT;
  if (!hasBaseline) throw new Error("--max-increase needs --baseline.");
  if (!/^\d+(\.\d+)?%?$/.test(text)) throw new Error(`--max-increase takes a percentage, such as 10, not "${text}".`);
  return parseFloat(text);
}

export async function executeCommand(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      model: { type: "string" },
      surface: { type: "string" },
      provider: { type: "string" },
      config: { type: "string" },
      budget: { type: "string" },
      baseline: { type: "string", multiple: true },
      "max-increase": { type: "string" },
      json: { type: "boolean" },
      strict: { type: "boolean" },
    },
  });
  if (positionals.length === 0) throw new Error("Give a file, or - for standard input. See deferlab check --help.");
  if (values.budget !== undefined && !/^\d+(?:[,_]\d{3})*$/.test(values.budget)) {
    throw new Error("--budget takes a whole number of tokens.");
  }
  const budget = values.budget === undefined ? undefined : Number(values.budget.replace(/\D/g, ""));
  const maxIncreasePercent = parseMaxIncrease(values["max-increase"], values.baseline !== undefined);
  const options = {
    model: values.model,
    surface: values.surface === undefined ? undefined : parseChoice("surface", values.surface, SURFACE_IDS),
    provider: values.provider === undefined ? undefined : parseChoice("provider", values.provider, PROVIDER_IDS),
  };

  const failingSeverities = values.strict ? ["error", "warning"] : ["error"];
  const getExitCode = (problems: Problem[]): number =>
    Number(problems.some(({ severity }) => failingSeverities.includes(severity)));

  const sources = positionals.some(mustStream) ? undefined : await readSources(positionals);
  const single = sources && !values.baseline && (await readCheckInput(sources));
  if (!single) {
    if (values.config !== undefined) throw new Error("--config is for a catalog. Traffic is checked as it was sent.");
    if (options.model || options.surface)
      throw new Error("--model and --surface are for one request or a catalog. Traffic is checked as it was sent.");
    const { checkTraffic } = await import("@/lib/cli/check-traffic");
    const trafficOptions = {
      ...options,
      budget,
      baselinePaths: values.baseline,
      maxIncreasePercent,
      json: values.json,
    };
    const { output, problems, exitCode } = await checkTraffic(positionals, sources, trafficOptions);
    console.log(output);
    return exitCode || getExitCode(problems);
  }
  const { parsedCatalog, url } = single;
  const config = values.config === undefined ? undefined : await readConfig(values.config);
  const baseReport =
    ((config ? undefined : parsedCatalog.request) &&
      (await (await import("@/lib/cli/check-request-body")).checkRequestBody(parsedCatalog, options, url))) ??
    (await (await import("@/lib/cli/check-catalog")).checkCatalog(parsedCatalog, options, config));
  const report = withBudget(baseReport, budget);
  console.log(values.json ? formatReportJson(report) : formatReportText(report));
  return getExitCode(report.problems);
}
