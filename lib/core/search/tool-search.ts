import type { Tool } from "@/lib/core/catalog/tool";
import { walkSchema } from "@/lib/core/catalog/walk-schema";
import { asArray, isObject, type JsonObject } from "@/lib/core/json/value";

export interface SearchMatch {
  name: string;
  /** Comparable only within one result. */
  score: number;
  /** The query's words that matched, such as `merge` or `repo → repository`. */
  why: string[];
  /** False if the score is below the threshold or the match is past the limit. */
  loads: boolean;
}

export interface SearchResult {
  /** Best first; those that load come before those that do not. */
  matches: SearchMatch[];
  /** Why the query could not be run, such as an invalid pattern, or what is wrong with the answer. */
  error?: string;
  /** An external search failed, as opposed to returning no matches. */
  failed?: boolean;
  /** Latency of an external search, if known. */
  milliseconds?: number;
  /**
   * Predicates on a tool's index, for adding matches to this result. `isAllowed` applies `among` and `+word`; `canLoad`
   * rejects a tool of another system than the query names. Absent if the query only names tools.
   */
  filters?: Record<"isAllowed" | "canLoad", (toolIndex: number) => boolean>;
}

export interface SearchOptions {
  /** Maximum number of tools to load, unless the query names more. */
  limit: number;
  /** How many matches that do not load to list after those that do. It never changes what loads. */
  runnersUp?: number;
  /** Only tools that pass are returned. */
  among?: (name: string) => boolean;
  /** Asks Deferlab's ranking for `filters`. */
  withFilters?: boolean;
}

export type ToolSearch = (query: string, options: SearchOptions) => SearchResult;

/** A search that may wait for an embedding model or a URL. */
export type AsyncToolSearch = (query: string, options: SearchOptions) => SearchResult | Promise<SearchResult>;

/** The reason of a match that the query names. */
export const EXACT_NAME = "exact name";

export function getLoadedNames({ matches }: SearchResult): string[] {
  return matches.filter((match) => match.loads).map((match) => match.name);
}

/**
 * For strategies that do not rank: runs each of `passes` in turn and returns the first tools, in catalog order, for
 * which it gives a reason.
 */
export function findFirstMatches(
  tools: readonly Tool[],
  { limit, runnersUp = 0, among }: SearchOptions,
  passes: ((toolIndex: number) => string[])[],
): SearchMatch[] {
  const matches = new Map<string, SearchMatch>();
  for (const explainMatch of passes) {
    for (const [toolIndex, { name }] of tools.entries()) {
      if (matches.size >= limit + runnersUp) break;
      const why = matches.has(name) || among?.(name) === false ? [] : explainMatch(toolIndex);
      if (why.length > 0) matches.set(name, { name, score: 1, why, loads: matches.size < limit });
    }
  }
  return [...matches.values()];
}

/** The indexes of the `count` highest positive scores, best first; the lower index wins a tie. */
export function findTopIndexes(
  scores: Float32Array,
  count: number,
  isAllowed: (toolIndex: number) => boolean,
): number[] {
  const top: number[] = [];
  let minScore = 0;
  for (let toolIndex = 0; toolIndex < scores.length && count > 0; toolIndex++) {
    const score = scores[toolIndex] as number;
    if (score <= minScore || !isAllowed(toolIndex)) continue;
    let insertionIndex = top.length;
    while (insertionIndex > 0 && (scores[top[insertionIndex - 1] as number] as number) < score) insertionIndex--;
    top.splice(insertionIndex, 0, toolIndex);
    if (top.length > count) top.pop();
    if (top.length === count) minScore = scores[top[count - 1] as number] as number;
  }
  return top;
}

export interface ArgumentText {
  names: string[];
  /** The members of enums. */
  values: string[];
  descriptions: string[];
}

/** Collects property names, enum values and descriptions from `parameters`, at any depth. */
export function extractArgumentText(parameters: JsonObject): ArgumentText {
  const text: ArgumentText = { names: [], values: [], descriptions: [] };
  walkSchema(parameters, (schema, path, keyword) => {
    if (keyword === "properties") text.names.push(String(path.at(-1)));
    if (!isObject(schema)) return;
    if (typeof schema.description === "string") text.descriptions.push(schema.description);
    for (const value of asArray(schema.enum)) if (typeof value === "string") text.values.push(value);
  });
  return text;
}

/** The prefix of the reason that gives a hybrid match's similarity. */
export const SIMILARITY_PREFIX = "similarity ";
