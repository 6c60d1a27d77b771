import type { Tool } from "@/lib/core/catalog/tool";
import { createDictionary, type Dictionary, type RunAnalysis, type Term } from "./dictionary";
import { splitPrefix } from "./tool-aliases";
import { extractArgumentText } from "./tool-search";
import { FIELDS, INDEX, isArgumentField, type Field } from "./weights";

/** A tool's terms in order, for the detailed scoring of shortlisted candidates. */
export interface ToolTermSequences {
  name: Term[];
  /** The start of the description, then each hint. */
  prose: Term[][];
}

export interface TermIndex extends Pick<Dictionary, "terms" | "spellings"> {
  sequences: ToolTermSequences[];
}

const FIELD_NAMES = Object.keys(FIELDS) as Field[];
const MAX_DESCRIPTION_WORDS = 80;

function getWrittenTerms(analyses: RunAnalysis[]): Term[] {
  const terms: Term[] = [];
  for (const analysis of analyses) for (const term of analysis.written) terms.push(term);
  return terms;
}

function countWrittenTerms(analyses: RunAnalysis[]): number {
  return analyses.reduce((sum, analysis) => sum + analysis.written.length, 0);
}

function analyzeFields(tool: Tool, { analyzeText }: Dictionary): Record<Field, RunAnalysis[]> {
  const { names, values, descriptions } = extractArgumentText(tool.parameters);
  const { name, server = "" } = splitPrefix(tool);
  return {
    name: analyzeText(name),
    description: analyzeText(tool.description),
    hints: analyzeText(tool.hints?.join(" ") ?? ""),
    server: analyzeText(server),
    argumentNames: analyzeText(names.join(" ")),
    argumentValues: analyzeText(values.join(" ")),
    argumentDescriptions: analyzeText(descriptions.join(" ")),
  };
}

/** Builds a field-weighted BM25 index, precomputing everything that does not depend on the query. */
export function buildTermIndex(tools: readonly Tool[]): TermIndex {
  const dictionary = createDictionary();
  const texts = tools.map((tool) => analyzeFields(tool, dictionary));
  const sequences = texts.map(({ name, description }, toolIndex) => ({
    name: getWrittenTerms(name),
    prose: [
      description.slice(0, MAX_DESCRIPTION_WORDS),
      ...(tools[toolIndex]?.hints ?? []).map(dictionary.analyzeText),
    ].map(getWrittenTerms),
  }));
  dictionary.splitCompoundNames(
    texts.flatMap(({ name }) => name),
    sequences.flatMap(({ prose }) => prose),
  );

  const fields = FIELD_NAMES.map((field) => {
    const lengths = texts.map((text) => countWrittenTerms(text[field]));
    const averageLength = lengths.reduce((sum, length) => sum + length, 0) / lengths.filter(Boolean).length || 1;
    const { weight, dilution } = FIELDS[field];
    return { field, amounts: lengths.map((length) => weight / (1 - dilution + (dilution * length) / averageLength)) };
  });

  for (const [toolIndex, text] of texts.entries()) {
    for (const { field, amounts } of fields) {
      const amount = amounts[toolIndex] as number;
      for (const analysis of text[field]) {
        for (const term of analysis.written) addPosting(term, toolIndex, field, amount);
        for (const term of analysis.implied) addPosting(term, toolIndex, field, amount * INDEX.implied);
      }
    }
  }
  for (const term of dictionary.terms.values()) {
    const documentFrequency = term.fields.reduce(
      (sum, field) => sum + (isArgumentField(field) ? INDEX.argumentHolder : 1),
      0,
    );
    term.rarity = computeInverseDocumentFrequency(documentFrequency, tools.length) ** INDEX.rarityPower;
    term.strengths = term.strengths.map((sum) => (sum * (INDEX.saturation + 1)) / (sum + INDEX.saturation));
  }
  return { terms: dictionary.terms, spellings: dictionary.spellings, sequences };
}

function addPosting(term: Term, toolIndex: number, field: Field, amount: number): void {
  const last = term.tools.length - 1;
  if (last >= 0 && term.tools[last] === toolIndex) {
    (term.strengths[last] as number) += amount;
  } else {
    term.tools.push(toolIndex);
    term.strengths.push(amount);
    term.fields.push(field);
  }
}

export function computeInverseDocumentFrequency(documentFrequency: number, total: number): number {
  return Math.log(1 + (total - documentFrequency + 0.5) / (documentFrequency + 0.5));
}

/** Binary search for `toolIndex` in the ascending `toolIndexes`. Returns -1 if it is absent. */
export function findSortedIndex(toolIndexes: readonly number[], toolIndex: number): number {
  let low = 0;
  let high = toolIndexes.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((toolIndexes[middle] as number) < toolIndex) low = middle + 1;
    else high = middle;
  }
  return low < toolIndexes.length && toolIndexes[low] === toolIndex ? low : -1;
}
