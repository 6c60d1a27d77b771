import type { Tool } from "@/lib/core/catalog/tool";
import { buildShortlist } from "./build-shortlist";
import { computeBrevity, computeFit, matchesOnlyVerbSynonyms } from "./compute-fit";
import { createCandidateScorer, type TermMatch } from "./create-candidate-scorer";
import { createSystemCheck } from "./create-system-check";
import { createNameFinder } from "./named-tools";
import { parseQuery } from "./parse-query";
import { findUnknownServerNames, parseSelectedNames, splitRequired } from "./query-operators";
import { rankCandidates } from "./rank-candidates";
import { buildTermIndex } from "./term-index";
import { createNameLookup, getNameKey, splitPrefix } from "./tool-aliases";
import { EXACT_NAME, findFirstMatches, type SearchMatch, type ToolSearch } from "./tool-search";
import { LOADING } from "./weights";
import { normalizeWord, toTerm } from "./words";

/** How many tools are scored in detail. */
const SHORTLIST_SIZE = 40;
/** A whole conversation may be passed as the query. */
const MAX_QUERY_LENGTH = 8000;

/** One reason for each word of the query, in the query's order: the word, and what it matched if that differs. */
function explainMatches(termMatches: TermMatch[]): string[] {
  return [...Map.groupBy(termMatches, ({ queryTerm }) => queryTerm.source)].map(([source, items]) => {
    const terms = items.map(({ expansion }) => expansion.term);
    if (terms.some(({ text }) => text === toTerm(normalizeWord(source)))) return source;
    const words = terms.filter(({ text }) => !text.startsWith("#")).map(({ word }) => word);
    return `${source} → ${words.length > 0 ? [...new Set(words)].join(" ") : `${terms[0]?.word} topic`}`;
  });
}

/** Deferlab's own search. docs/search.md describes each step. */
export function createRankedSearch(tools: readonly Tool[]): ToolSearch {
  const termIndex = buildTermIndex(tools);
  const lookup = createNameLookup(tools);
  const findNames = createNameFinder(tools, lookup);
  const isOfOtherSystem = createSystemCheck(termIndex);
  const servers = [...new Set(tools.map((tool) => splitPrefix(tool).server ?? ""))].map(getNameKey);
  const getToolName = (toolIndex: number): string => tools[toolIndex]?.name ?? "";

  /**
   * The name of an up-front tool never resolves to a deferred tool with a similar name. Names may also be separated by
   * spaces.
   */
  function selectByName(names: string[], isAllowed: (toolIndex: number) => boolean): SearchMatch[] {
    const isToolName = (name: string): boolean => lookup.findTools(name).length > 0;
    const toolIndexes = names
      .flatMap((name) => (isToolName(name) ? name : name.split(/\s+/)))
      .flatMap((name) => lookup.findTools(name));
    return [...new Set(toolIndexes)]
      .filter(isAllowed)
      .map((toolIndex) => ({ name: getToolName(toolIndex), score: 1, why: [EXACT_NAME], loads: true }));
  }

  return (input, { limit, runnersUp = 0, among, withFilters }) => {
    const { text, words, matchesRequired } = splitRequired(input.slice(0, MAX_QUERY_LENGTH));
    const isAllowed = (toolIndex: number): boolean =>
      (among?.(getToolName(toolIndex)) ?? true) && matchesRequired(tools[toolIndex] as Tool);
    const selected = parseSelectedNames(text) ?? findUnknownServerNames(text, servers);
    if (selected) return { matches: selectByName(selected, isAllowed) };
    if (words.length > 0 && text.trim() === "") {
      const why = words.map((word) => `+${word}`);
      return {
        matches: findFirstMatches(tools, { limit, runnersUp }, [(toolIndex) => (isAllowed(toolIndex) ? why : [])]),
      };
    }
    const named = findNames(text, isAllowed);
    const query = parseQuery(termIndex, text);
    const scoreCandidate = createCandidateScorer(termIndex, query);
    const evaluatedCount = Math.max(limit, LOADING.leaders) + named.toolIndexes.length;
    const count = evaluatedCount + runnersUp;
    const shortlisted = buildShortlist(query, tools.length, Math.max(SHORTLIST_SIZE, limit), isAllowed);
    const ranked = rankCandidates(shortlisted.map(scoreCandidate), query.clauseCount, count);
    const best = ranked[0]?.score ?? 1;
    const fitting = new Set(
      ranked
        .slice(0, evaluatedCount)
        .filter((candidate) => !isOfOtherSystem(query, candidate) && !matchesOnlyVerbSynonyms(query, candidate)),
    );
    const minScore = best * (LOADING.tail + LOADING.briefTail * computeBrevity(query));
    const topCandidates = ranked.slice(0, LOADING.leaders).filter((topCandidate) => fitting.has(topCandidate));
    const fits = !named.only && topCandidates.some((topCandidate) => computeFit(query, topCandidate) >= LOADING.fit);

    // Additional runners-up are ranked separately, since a larger shortlist could change which tools load.
    if (count > shortlisted.length && shortlisted.length >= SHORTLIST_SIZE) {
      const shortlistedSet = new Set(shortlisted);
      const remainingCount = count - shortlistedSet.size;
      const rest = buildShortlist(
        query,
        tools.length,
        remainingCount,
        (toolIndex) => !shortlistedSet.has(toolIndex) && isAllowed(toolIndex),
      );
      const lastScore = ranked.at(-1)?.score ?? 0;
      for (const each of rankCandidates(rest.map(scoreCandidate), query.clauseCount, remainingCount)) {
        ranked.push({ ...each, score: Math.min(each.score, lastScore) });
      }
    }

    const matches: SearchMatch[] = named.toolIndexes.map((toolIndex) => ({
      name: getToolName(toolIndex),
      score: best,
      why: [EXACT_NAME],
      loads: true,
    }));
    let loadedCount = matches.length;
    for (const candidate of ranked) {
      const { toolIndex, score, termMatches } = candidate;
      if (named.toolIndexes.includes(toolIndex)) continue;
      const loads = fits && fitting.has(candidate) && loadedCount < limit && score >= minScore;
      loadedCount += Number(loads);
      matches.push({ name: getToolName(toolIndex), score, why: explainMatches(termMatches), loads });
    }
    matches.sort((a, b) => Number(b.loads) - Number(a.loads)).splice(loadedCount + runnersUp);
    const canLoad = (toolIndex: number): boolean => !isOfOtherSystem(query, scoreCandidate(toolIndex));
    return withFilters && !named.only ? { matches, filters: { isAllowed, canLoad } } : { matches };
  };
}
