import type { Tool } from "@/lib/core/catalog/tool";
import { getLexicon } from "@/lib/core/search/lexicon";
import { RANKING } from "@/lib/core/search/weights";
import { extractContentWords, extractTerms } from "@/lib/core/search/words";
import { searchDeferred, type EvaluationSubject } from "./evaluate-query";

export interface AuditIssue {
  kind: "hard to find" | "easily confused";
  name: string;
  /** The tools that rank above it or close to it. */
  rivals: string[];
  /** The query that reproduces the issue, built from the tool's description. */
  query: string;
  reason: string;
}

/** About as many words as a model puts in a query. */
const MAX_QUERY_WORDS = 5;
/** A tool that reaches this fraction of the audited tool's score is ambiguous with it. */
const RIVAL_SCORE_RATIO = 0.95;
/** Even an identical tool has a lower lexical score, because it ranks second. A hybrid score is mostly similarity. */
const SECOND_RANK_FACTOR = 1 - RANKING.matchedTermPenalty;
const MAX_RIVALS = 3;

/** Searches for a tool with the first words of its own description, which is its best-case query. */
export async function auditTool(
  subject: EvaluationSubject,
  { name, description, hints = [] }: Tool,
): Promise<AuditIssue | undefined> {
  if (subject.getToolState(name) !== "deferred") return undefined;
  const [firstSentence = ""] = (description.trim() || (hints[0] ?? "")).slice(0, 400).split(/[.!?]\s|[\n。！？]/);
  const words = [...new Set(extractContentWords(firstSentence))];
  const nameTerms = extractTerms(name);
  const distinctiveWords = words.filter(
    (word, index) =>
      index === 0 || extractTerms(word).some((term) => nameTerms.includes(term) || !getLexicon().common.has(term)),
  );
  const query = distinctiveWords.slice(0, MAX_QUERY_WORDS).join(" ");
  if (!query) {
    return {
      kind: "hard to find",
      name,
      rivals: [],
      query: name,
      reason: "It has no description to search, only its name.",
    };
  }

  const { matches } = await searchDeferred(subject, query, MAX_RIVALS + 1);
  const selfMatch = matches.find((match) => match.name === name);
  const minRivalScore =
    RIVAL_SCORE_RATIO * (selfMatch?.score ?? 0) * (subject.strategy === "hybrid" ? 1 : SECOND_RANK_FACTOR);
  const closeMatches = matches.filter((match) => match !== selfMatch && match.score >= minRivalScore);
  const rivals = closeMatches.slice(0, MAX_RIVALS).map((match) => match.name);
  if (!selfMatch?.loads) {
    const rivalsNote = rivals.length > 0 ? ` Ahead of it: ${rivals.join(", ")}.` : "";
    return {
      kind: "hard to find",
      name,
      rivals,
      query,
      reason: `The start of its own description does not load it.${rivalsNote}`,
    };
  }
  if (rivals.length === 0) return undefined;
  return {
    kind: "easily confused",
    name,
    rivals,
    query,
    reason: `Its own description fits ${rivals.join(", ")} about as well.`,
  };
}

export function sortIssuesBySeverity(issues: readonly AuditIssue[]): AuditIssue[] {
  return issues.toSorted((a, b) => Number(b.kind === "hard to find") - Number(a.kind === "hard to find"));
}
