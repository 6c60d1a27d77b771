import { parseSelectedNames, splitRequired } from "@/lib/core/search/query-operators";
import {
  getLexicalStrategy,
  isStrategy,
  type EvaluatedStrategy,
  type SavedQuery,
  type Strategy,
} from "@/lib/core/search/settings";
import {
  getLoadedNames,
  SIMILARITY_PREFIX,
  type AsyncToolSearch,
  type SearchResult,
} from "@/lib/core/search/tool-search";
import { formatPlural } from "@/lib/core/util/numbers";

/** The search under evaluation, configured as a run would use it. */
export interface EvaluationSubject {
  search: AsyncToolSearch;
  limit: number;
  /** Defaults to "deferlab". */
  strategy?: EvaluatedStrategy;
  /** The catalog's name for a tool that may be named with or without its server's prefix. */
  resolveName(name: string): string;
  /** Undefined for a name that is not in the catalog. */
  getToolState(name: string): "deferred" | "up front" | undefined;
  getTokenCount(name: string): number;
  /** The search without the hints that equal `query`, and the tools that have one. Undefined if none has. */
  loadHeldOutSearch?(query: string): Promise<{ search: AsyncToolSearch; hintedTools: string[] } | undefined>;
}

/** An expected tool that did not load. */
export interface MissedTool {
  name: string;
  /** 1-based; undefined if the tool did not match or ranked below `MAX_RANK_DEPTH`. */
  rank?: number;
  reason: string;
}

export interface QueryOutcome extends SavedQuery {
  loaded: string[];
  tokens: number;
  missed: string[];
  /** Whether any expected tool can be called, or nothing loads where none fits. Absent without `gold`. */
  hit?: boolean;
  /** The share of the expected tools that can be called. Absent where none is expected. */
  recall?: number;
  error?: string;
  /** The expected tools that are up front. */
  upFront: string[];
  /** The tools that have this query as a hint. It was scored without those hints. */
  hintedTools?: string[];
  /** Why the query is excluded from all metrics. `error` has the details. */
  unscored?: "search failed" | "unknown tool";
  milliseconds?: number;
}

const MAX_RANK_DEPTH = 100;

const formatQuotedList = (words: string[]): string => words.map((word) => `“${word}”`).join(", ");

/** Quotes the matched words of `why`, and puts a hybrid match's similarity after them. */
function formatReasons(why: string[]): string {
  const similarity = why.find((reason) => reason.startsWith(SIMILARITY_PREFIX) && /\d$/.test(reason));
  const words = formatQuotedList(why.filter((reason) => reason !== similarity));
  return similarity && words ? `${words} (${similarity})` : (similarity ?? words);
}

export async function searchDeferred(subject: EvaluationSubject, query: string, runnersUp = 0): Promise<SearchResult> {
  const isDeferred = (name: string): boolean => subject.getToolState(name) === "deferred";
  return subject.search(query, { limit: subject.limit, runnersUp, among: isDeferred });
}

function explainNoMatch(strategy: Strategy, query: string): string {
  if (strategy === "regex") {
    const spaces = /\s/.test(query) ? " A space matches only a space; write .* or | between words." : "";
    return `The pattern matches no part of its name, description, arguments or hints.${spaces}`;
  }
  if (strategy === "deferlab" && parseSelectedNames(query)) return "select: loads only the tools that it names.";
  const { words } = splitRequired(strategy === "deferlab" ? query : "");
  const required = words.length > 0 ? `Its name and server lack ${formatQuotedList(words)}, or no other` : "No";
  return `${required} word of the query matches it.`;
}

async function explainMiss(
  subject: EvaluationSubject,
  query: string,
  { matches, error }: SearchResult,
  name: string,
): Promise<MissedTool> {
  if (error && matches.length === 0) return { name, reason: error };
  const matchIndex = matches.findIndex((match) => match.name === name);
  const { strategy = "deferlab" } = subject;
  if (!isStrategy(strategy)) {
    if (matchIndex < 0) return { name, reason: error ?? "That search did not return it." };
    return { name, rank: matchIndex + 1, reason: `That search returned it past the limit of ${subject.limit}.` };
  }
  const match =
    matches[matchIndex] ??
    (await subject.search(query, { limit: 1, runnersUp: 1, among: (each) => each === name })).matches[0];
  if (!match) return { name, reason: explainNoMatch(getLexicalStrategy(strategy), query) };

  const reasons = formatReasons(match.why);
  const matched = `${reasons.startsWith(SIMILARITY_PREFIX) ? "It matches no word and has" : "It matches"} ${reasons}`;
  if (matchIndex < 0) return { name, reason: `${matched}, but over ${MAX_RANK_DEPTH} tools come before it.` };
  const [best = match] = matches;
  const missingWords = formatReasons(best.why.filter((word) => !match.why.includes(word)));
  const topMatchNote = `${best.name} comes first${missingWords && ` with ${missingWords}`}`;
  const cause =
    matchIndex >= subject.limit
      ? `${formatPlural(matchIndex, "tool comes", "tools come")} before it and the limit is ${subject.limit}. ${topMatchNote}`
      : best.loads
        ? `was dropped as a weak tail. ${topMatchNote}`
        : "no tool fits the query well enough to load";
  return { name, rank: matchIndex + 1, reason: `${matched}, but ${cause}.` };
}

/**
 * Scores one query, for the lab, the command line and the decision. A tool that is up front counts as found, since the
 * model needs no search to call it. A hint that equals a labeled query is held out, since it would always match.
 */
export async function evaluateQuery(subject: EvaluationSubject, saved: SavedQuery): Promise<QueryOutcome> {
  const { query } = saved;
  const { strategy = "deferlab" } = subject;
  const gold = saved.gold && [...new Set(saved.gold.map(subject.resolveName))];
  const { search = subject.search, hintedTools } = (gold && (await subject.loadHeldOutSearch?.(query))) ?? {};
  const start = performance.now();
  const result = await searchDeferred({ ...subject, search }, query);
  const milliseconds = isStrategy(strategy) ? performance.now() - start : result.milliseconds;
  const { error, failed } = result;
  const loaded = getLoadedNames(result);
  const tokens = loaded.reduce((sum, name) => sum + subject.getTokenCount(name), 0);
  const upFront = gold?.filter((name) => subject.getToolState(name) === "up front") ?? [];
  const outcome: QueryOutcome = { query, gold, loaded, tokens, missed: [], upFront, hintedTools, error, milliseconds };
  const unknownName = gold?.find((name) => !subject.getToolState(name));
  if (unknownName !== undefined)
    return {
      ...outcome,
      unscored: "unknown tool",
      error: `It expects ${unknownName}, which the catalog does not have.`,
    };
  if (failed) return { ...outcome, unscored: "search failed" };
  if (!gold) return outcome;
  if (gold.length === 0) return { ...outcome, hit: loaded.length === 0 && error === undefined };
  const missed = gold.filter((name) => !loaded.includes(name) && !upFront.includes(name));
  return { ...outcome, missed, hit: missed.length < gold.length, recall: 1 - missed.length / gold.length };
}

/** Evaluates `queries` sequentially, so that each one's latency excludes the others. */
export function evaluateQueries(subject: EvaluationSubject, queries: readonly SavedQuery[]): Promise<QueryOutcome[]> {
  return Array.fromAsync(queries, (query) => evaluateQuery(subject, query));
}

/** Separate from `evaluateQuery` because it ranks `MAX_RANK_DEPTH` more tools. */
export async function explainMisses(
  subject: EvaluationSubject,
  { query, missed }: Pick<QueryOutcome, "query" | "missed">,
): Promise<MissedTool[]> {
  if (missed.length === 0) return [];
  const heldOutSubject = { ...subject, ...(await subject.loadHeldOutSearch?.(query)) };
  const deepResult = await searchDeferred(heldOutSubject, query, MAX_RANK_DEPTH);
  return Array.fromAsync(missed, (name) => explainMiss(heldOutSubject, query, deepResult, name));
}

/** Whether the outcome has a miss, a false positive or an error. */
export function hasProblem({ hit, missed, error }: QueryOutcome): boolean {
  return hit === false || missed.length > 0 || error !== undefined;
}
