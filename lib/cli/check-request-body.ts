import type { ParsedCatalog } from "@/lib/core/catalog/import/read-catalog";
import { convertWarningsToProblems } from "@/lib/core/catalog/problems/problem";
import { createCheckContext } from "@/lib/core/diagnostics/check-request";
import { appliesToProvider } from "@/lib/core/diagnostics/problem";
import { findRequestProblems } from "@/lib/core/diagnostics/request-problems";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { asObject, getValueAtPath, type JsonObject, type JsonPath } from "@/lib/core/json/value";
import { detectObservedMethod } from "@/lib/core/methods/methods";
import { loadCounter } from "@/lib/core/prompt/counter";
import { getPrompt } from "@/lib/core/prompt/request-analysis";
import { DEFAULT_MODEL } from "@/lib/core/providers/baseten";
import { inferProvider } from "@/lib/core/providers/providers";
import { detectSurface } from "@/lib/core/surfaces/detect-surface";
import { getConversationTools } from "@/lib/core/surfaces/request-view";
import type { CheckCommandOptions, CheckReport } from "./output/check-report";

/** Import warnings that explain why a reported tool differs from the request's. The request rules cover the others. */
const TOOL_NOTICES = new Set(["schema-string", "schema-types", "no-arguments", "same-name", "shared-name"]);

/**
 * Returns the longest prefix of `path` that exists in `body`, so that a missing field's pointer resolves to its parent.
 */
function findExistingPath(body: JsonObject, path: JsonPath): JsonPath {
  return getValueAtPath(body, path) === undefined ? findExistingPath(body, path.slice(0, -1)) : path;
}

/** Undefined for a Gemini or Bedrock request, which no rule covers: only its tools can be checked. */
export async function checkRequestBody(
  parsedCatalog: ParsedCatalog,
  options: CheckCommandOptions,
  url?: string,
): Promise<CheckReport | undefined> {
  const body = asObject(tryParseJson(parsedCatalog.request?.body ?? ""));
  if (!body || body.contents || body.toolConfig) return undefined;
  const { surface = detectSurface(body, url) } = options;
  const provider = options.provider ?? inferProvider({ url, body, model: options.model });
  const analysis = createCheckContext(surface, body, { metadata: { provider }, model: options.model });
  const { view, target } = analysis;
  const model = view.model ?? DEFAULT_MODEL;
  const counter = await loadCounter(target.family);
  const declared = [...view.tools, ...getConversationTools(view)];
  const functions = declared.filter(({ kind }) => kind === "function");
  const paths = new Map(functions.toReversed().map(({ name, path }) => [name, path]));
  // A custom tool is excluded from a catalog but is valid in a request.
  const notices = parsedCatalog.notices.filter(
    ({ rule, severity, tool = "" }) =>
      TOOL_NOTICES.has(rule) || (rule === "set-aside" && severity === "error" && paths.has(tool)),
  );
  const problems = [
    ...findRequestProblems({ ...analysis, counter }).filter((problem) => appliesToProvider(provider, problem)),
    ...convertWarningsToProblems(notices, []).map((problem) => ({
      ...problem,
      path: paths.get(problem.tool ?? "") ?? problem.path,
    })),
  ];
  const { total, uncounted } = getPrompt(analysis, counter);
  return {
    kind: "request",
    model,
    surface,
    provider,
    method: detectObservedMethod(view),
    tools: parsedCatalog.tools.map((tool) => ({ ...tool, tokens: counter.tool(tool).tokens })),
    problems: problems.map((problem) => ({ ...problem, path: findExistingPath(body, problem.path) })),
    promptTokens: total,
    uncounted,
  };
}
