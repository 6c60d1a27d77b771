import { writeCatalogText } from "@/lib/core/catalog/catalog-text";
import type { ParsedCatalog } from "@/lib/core/catalog/import/read-catalog";
import { findCatalogProblems } from "@/lib/core/catalog/problems/catalog-problems";
import { convertWarningsToProblems } from "@/lib/core/catalog/problems/problem";
import { appliesToProvider } from "@/lib/core/diagnostics/problem";
import { getConsequence } from "@/lib/core/diagnostics/rules";
import { METHODS } from "@/lib/core/methods/methods";
import { buildPrompt } from "@/lib/core/prompt/build-prompt";
import { loadCounter } from "@/lib/core/prompt/counter";
import { DEFAULT_MODEL } from "@/lib/core/providers/baseten";
import { DEFAULT_PROVIDER } from "@/lib/core/providers/providers";
import { createTarget } from "@/lib/core/providers/target";
import { ContentStore } from "@/lib/core/run/content-store";
import { buildFirstRequest, resolveIndexLevel } from "@/lib/core/run/next-request";
import { parseRequest } from "@/lib/core/run/parse-request";
import { createSetup } from "@/lib/core/run/setup";
import { configToSetup } from "@/lib/core/run/setup-config";
import type { DeferralConfig } from "@/lib/core/runtime/config";
import { SURFACE_NAMES } from "@/lib/core/surfaces/surface-ids";
import { INDEX_LABELS } from "@/lib/core/surfaces/tool-index";
import type { CheckCommandOptions, CheckReport } from "./output/check-report";
import { applyConfig } from "./read-input";

/** Reports the catalog's problems and the token count of the first request that the playground would build from it. */
export async function checkCatalog(
  parsedCatalog: ParsedCatalog,
  options: CheckCommandOptions,
  config?: DeferralConfig,
): Promise<CheckReport> {
  const { model = DEFAULT_MODEL, surface = config?.surface ?? "chat", provider } = options;
  const { tools, upFront, notices } = applyConfig(parsedCatalog, config);
  const target = createTarget(model, surface, { provider: provider ?? DEFAULT_PROVIDER });
  const counter = await loadCounter(target.family);
  const contentStore = new ContentStore();
  const setup = createSetup(contentStore.buildCatalog(writeCatalogText(tools), tools).id, {
    ...(config && configToSetup(config).setup),
    upFront,
    model,
    surface,
  });
  const request = parseRequest(surface, await buildFirstRequest(contentStore, setup));
  if (!request.ok) throw new Error(request.error.message);
  const index = INDEX_LABELS[resolveIndexLevel(contentStore, setup)].toLowerCase();
  const problems = [...findCatalogProblems(tools), ...convertWarningsToProblems(notices, tools)];
  const supportProblem = getConsequence("model-support", target);
  const reason = METHODS[setup.method].getUnsupportedReason(target);
  if (reason && (supportProblem || !reason.fromSupport)) {
    const message = `${model} on ${SURFACE_NAMES[surface]}: ${reason.label.toLowerCase()}.`;
    const consequence = (reason.fromSupport && supportProblem) || { effect: reason.effect, grade: "assumed" as const };
    // An unsupported model is only a warning, because the catalog itself is valid.
    problems.unshift({ ...consequence, rule: "model-support", severity: "warning", path: ["model"], message });
  }
  return {
    kind: "catalog",
    model,
    surface,
    tools: tools.map((tool) => ({ ...tool, tokens: counter.tool(tool).tokens })),
    problems: problems.filter((problem) => !provider || appliesToProvider(provider, problem)),
    promptTokens: buildPrompt(request.value.view, counter, target).total,
    basis: `${upFront.length} up front, the rest deferred; tool index: ${index}`,
  };
}
