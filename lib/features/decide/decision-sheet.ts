import { ASSUMPTION_FIELDS } from "@/lib/core/cost/cost-settings";
import { describePrices } from "@/lib/core/cost/pricing";
import { METHODS } from "@/lib/core/methods/methods";
import { getModelName } from "@/lib/core/providers/providers";
import { CONFIG_FILE } from "@/lib/core/runtime/config";
import { SURFACE_NAMES } from "@/lib/core/surfaces/surface-ids";
import { INDEX_LABELS } from "@/lib/core/surfaces/tool-index";
import { formatCount, formatPercent, formatPlural } from "@/lib/core/util/numbers";
import { buildSentence, formatNames, type Sentence } from "@/lib/core/util/sentence";
import { CALL_SOURCE_LABELS } from "./call-frequencies";
import { buildCostTable, buildMethodTable, formatName, getHitRateRange, type SheetTable } from "./decision-tables";
import type { Recommendation } from "./recommendation";
import { getAssumptionOrigin, getNonZeroPrices, type Scenario } from "./scenario";
import { MIN_METHOD_SAVING } from "./select-plan";

export interface SheetSection {
  heading: string;
  terms?: [term: string, definition: Sentence][];
  table?: SheetTable;
  lines: Sentence[];
}

/** The content of the Decide page, its download and its Markdown. Its length does not depend on the catalog's. */
export interface DecisionSheet extends Pick<Recommendation, "lead" | "rest" | "notes"> {
  /** Explains deferring, with this catalog's figures. */
  background: Sentence;
  sections: Record<"config" | "cost" | "methods" | "assumptions" | "next", SheetSection>;
}

interface SheetOptions {
  /** The same conversation on other models. */
  otherScenarios: Scenario[];
  monthlyConversations: number;
  recallLines: Sentence[];
}

const formatHitRate = (hitRate: number): string => `${formatCount(hitRate * 100)}%`;

function describeUpFrontTools({ callFrequencies }: Scenario, { plan }: Recommendation): Sentence {
  const tools =
    plan.upFront.length > 0
      ? buildSentence`${formatNames(plan.upFront)}, sent with every request.`
      : buildSentence`None.`;
  if (!callFrequencies)
    return buildSentence`${tools} Give call frequencies under Assumptions to find tools worth keeping up front.`;
  const sources = callFrequencies.from.map((source) => CALL_SOURCE_LABELS[source]).join(" and ");
  return buildSentence`${tools} This is based on ${formatPlural(callFrequencies.calls, "call")} in ${sources}.`;
}

function buildConfigSection(scenario: Scenario, recommendation: Recommendation): SheetSection {
  const { kind, plan, metrics } = recommendation;
  const heading = "Recommended config";
  if (kind === "do-not-defer") return { heading, lines: [buildSentence`Send every tool up front.`] };
  const { name, summary, caveat } = METHODS[plan.method];
  const index =
    metrics.level === "none"
      ? "None. The system prompt does not list the deferred tools."
      : `${INDEX_LABELS[metrics.level]}, ${formatPlural(Math.round(metrics.indexTokens), "token")}. This list in the system prompt tells the model what it can search for.`;
  const terms: SheetSection["terms"] = [
    ["Method", buildSentence`${name}. ${summary}${caveat ? ` ${caveat}` : ""}`],
    ["Tool index", buildSentence`${index}`],
    ["Up-front tools", describeUpFrontTools(scenario, recommendation)],
  ];
  return { heading, terms, lines: [] };
}

export function describeBasis(scenario: Scenario): string {
  const { basis, conversation, assumptions, recording, profile, firstHitRate } = scenario;
  const length = formatPlural(conversation.turns.length, "request");
  const size = formatPlural(Math.round(assumptions.turnTokens), "token");
  const shape =
    basis.of === "assumed"
      ? `an assumed conversation of ${length} that each add ${size}, and ${formatPlural(assumptions.searches, "search", "searches")}`
      : `the calls of ${recording ? "your recording" : basis.of} (${length} besides searches)${basis.samples > 0 ? `, assuming that a real tool result has ${size}` : ""}`;
  const hitRate = formatHitRate(assumptions.cacheHitRate);
  const firstRate = formatHitRate(firstHitRate ?? assumptions.cacheHitRate);
  const first = firstRate === hitRate ? "" : ` (${firstRate} on the first request)`;
  const cache =
    !profile.target.cache.marked || profile.breakpoints.length > 0
      ? `at ${hitRate} cache hits${first}`
      : "with nothing cached, since the request has no cache breakpoint";
  return `Estimated from ${shape}, ${cache}.`;
}

function buildAssumptionsSection(scenario: Scenario, recallLines: Sentence[]): SheetSection {
  const { target, scale } = scenario.profile;
  const prices = getNonZeroPrices(scenario);
  const values = ASSUMPTION_FIELDS.map(
    ({ key, label, displayFactor = 1 }) =>
      `${label.replace(", %", "")}: ${formatCount(scenario.assumptions[key] * displayFactor)}${label.endsWith("%") ? "%" : ""} (${getAssumptionOrigin(scenario, key).toLowerCase()}).`,
  );
  const lines = [
    buildSentence`${values.join(" ")}`,
    prices
      ? buildSentence`Prices are ${describePrices(prices, target.cache)}, from ${formatName(target.pricesFrom ?? "an unknown source")}.`
      : buildSentence`The model has no prices, so the figures are prompt tokens.`,
    buildSentence`Tokens are Deferlab's count${scale === 1 ? "" : ", scaled to the endpoint's reported usage"}. The model is assumed to make the same calls under each method.`,
    ...recallLines.slice(1),
  ];
  return { heading: "Assumptions", lines };
}

function describeNextStep({ blockingProblem }: Scenario, { kind }: Recommendation): Sentence {
  if (blockingProblem) return buildSentence`Fix the problem above, then record the agent again to confirm the saving.`;
  if (kind === "neither-fits")
    return buildSentence`Shorten the conversation, or choose a model with a larger context window.`;
  if (kind === "do-not-defer") return buildSentence`Send every tool, and decide again when the agent has more of them.`;
  return buildSentence`Check that the real model still picks the right tools, with Measure it on Deferlab's Decide page. Then download ${formatName(CONFIG_FILE)} from that page, add it to the agent, and record the agent to confirm the saving.`;
}

export function buildDecisionSheet(
  scenario: Scenario,
  recommendation: Recommendation,
  { otherScenarios, monthlyConversations, recallLines }: SheetOptions,
): DecisionSheet {
  const { target, tools, total, scale } = scenario.profile;
  const { lead, rest, notes } = recommendation;
  const [high = "", low = ""] = getHitRateRange(scenario).map(formatHitRate);
  const catalog = `${formatPlural(tools.size, "tool")} and ${formatPlural(Math.round(total * scale), "token")}`;
  const methodRule = buildSentence`If the current method works, another is recommended only when it costs at least ${formatPercent(MIN_METHOD_SAVING)} less.`;
  const methodLines = recommendation.kind === "defer" ? [methodRule] : [];
  return {
    lead,
    rest,
    notes,
    background: buildSentence`An agent normally sends the definition of every tool with each request: here ${catalog}, to ${formatName(getModelName(target.model))} on ${SURFACE_NAMES[target.surface]}. Deferring gives the model a search instead, so that it loads only the tools that it needs. ${describeBasis(scenario)}`,
    sections: {
      config: buildConfigSection(scenario, recommendation),
      cost: {
        heading: `Cost of ${formatPlural(monthlyConversations, "conversation")} a month`,
        table: buildCostTable([scenario, ...otherScenarios], monthlyConversations),
        lines: [
          buildSentence`The provider bills repeated text at a lower price when its cache has it. Each range runs from ${high} cache hits to ${low}.`,
          ...recallLines.slice(0, 1),
        ],
      },
      methods: { heading: "Other methods", table: buildMethodTable(scenario, recommendation), lines: methodLines },
      assumptions: buildAssumptionsSection(scenario, recallLines),
      next: { heading: "Next step", lines: [describeNextStep(scenario, recommendation)] },
    },
  };
}
