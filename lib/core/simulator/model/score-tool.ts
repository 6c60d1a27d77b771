import type { ToolDefinition } from "@/lib/core/catalog/tool";
import { extractArgumentText } from "@/lib/core/search/tool-search";
import { extractContentWords, extractTerms } from "@/lib/core/search/words";
import { computeMean } from "@/lib/core/util/numbers";
import { fillArguments, type FillContext, type FilledArguments } from "./fill-arguments";
import { hasOnlyKnownWords, mentionsToolName, type TaskStep } from "./read-step";
import {
  computeSimilarity,
  extractExpandedTerms,
  isActionRequested,
  isGenericTerm,
  isReadOnlyTool,
} from "./term-semantics";

export interface ToolAssessment {
  tool: ToolDefinition;
  filling: FilledArguments;
  /** The step names the tool explicitly. */
  named: boolean;
  /** The fraction of the tool's name that the step contains. */
  cover: number;
  /** The fraction of the step that the tool's definition matches. */
  explained: number;
  /** The step contains only function words, argument values and words from the tool's name and arguments. */
  plain: boolean;
  reads: boolean;
  /** The step requests the action of the tool's verb. */
  ordered: boolean;
  /** Ranking score; higher is better. */
  score: number;
}

function scoreName(step: TaskStep, name: string): Pick<ToolAssessment, "cover" | "score"> {
  const all = extractTerms(name).filter((term) => !/^\d+$/.test(term));
  const subject = all.filter((term) => !isGenericTerm(term));
  // `add` is named for its verb, but `get_me` is not.
  const distinctiveTerms = subject.length > 0 || (/[a-z][_A-Z-]/.test(name) && all.length < 2) ? subject : all;
  const matches = distinctiveTerms.map((term) => computeSimilarity(term, step.terms));
  const cover = computeMean(matches) ?? 0;
  // "Refund it" names `create_refund` with its verb.
  const verbBonus = step.verb && subject.includes(step.verb) ? 0.6 : 0;
  return { cover, score: cover * (0.7 + 0.3 * Math.min(3, cover * matches.length)) + verbBonus };
}

export function scoreTool(step: TaskStep, tool: ToolDefinition, context: FillContext): ToolAssessment {
  const filling = fillArguments(tool, step.text, context);
  const { cover, score } = scoreName(step, tool.name);
  const { names, values } = extractArgumentText(tool.parameters);
  const definition = [tool.name, tool.description.slice(0, 400), ...names.slice(0, 100), ...values.slice(0, 200)];
  const definitionTerms = new Set(extractExpandedTerms(definition.join(" ")));
  const rest = filling.used.reduce((text, { value }) => text.replace(value, " "), step.task);
  const topics = extractContentWords(rest)
    .map(extractExpandedTerms)
    .filter((meanings) => !meanings.every(isGenericTerm))
    .map((meanings) => Math.max(...meanings.map((term) => computeSimilarity(term, definitionTerms))));
  const explained = computeMean(topics) ?? (cover > 0 ? 1 : 0);
  const named = mentionsToolName(step, tool.name);
  // After its first words, a description also lists side effects: cancelling an order "refunds" it.
  const summary = tool.description.startsWith(step.task) ? step.task : tool.description.split(" ", 4).join(" ");
  const signature = [...definition.with(1, summary), JSON.stringify(filling.calls)];
  const plain = hasOnlyKnownWords(
    rest.replace(/\bbecause\b[^,;.]*/, ""),
    signature.join(" ") + (named ? "call use tool" : ""),
  );
  const penalty = Math.min(3, filling.open.length) * 0.6 + Math.min(3, filling.unused.length) * 0.75;
  const reads = isReadOnlyTool(tool);
  const ordered = isActionRequested(tool, step.verb, step.firstTerms);
  const total = score + explained * 1.4 - penalty + (ordered ? 0.6 : 0) + (named ? 10 : 0);
  return { tool, filling, named, cover, explained, plain, reads, ordered, score: total };
}
