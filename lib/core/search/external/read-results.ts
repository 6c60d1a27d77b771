import { asNumber, asObject, asString } from "@/lib/core/json/value";
import {
  asNameList,
  collectResults,
  normalizeLines,
  readEntries,
  type JsonFileEntry,
} from "@/lib/core/search/evaluation/query-file";
import { fail, ok, type Result } from "@/lib/core/util/result";
import type { ExternalRanking } from "./external-search";

const EXAMPLE = `{"query": "open a PR", "tools": ["create_pull_request"]}`;

/** An entry with a `query` is retained even if it is otherwise malformed, so that the query is reported as unscored. */
function readRanking({ value, location }: JsonFileEntry): Result<ExternalRanking> {
  const entry = asObject(value) ?? {};
  const query = asString(entry.query)?.trim();
  if (query === undefined) return fail(`${location} has no "query" text. Write it as ${EXAMPLE}.`);
  const tools = asNameList(entry.tools);
  const malformed = tools ? undefined : `${location} has no "tools" that is a list of names.`;
  const error = tools?.length ? undefined : asString(entry.error) || malformed;
  const milliseconds = asNumber(entry.milliseconds) ?? Number(asString(entry.milliseconds)?.trim() || NaN);
  return ok({ query, tools: tools ?? [], ...(milliseconds >= 0 && { milliseconds }), ...(error && { error }) });
}

/** JSON Lines of `{query, tools}`, as `deferlab search --json` prints them, or a JSON list of the same. */
export function readResults(file: string): Result<ExternalRanking[]> {
  const entries = readEntries(normalizeLines(file));
  if (!entries.ok) return entries;
  const rankings = collectResults(entries.value.map(readRanking));
  if (!rankings.ok) return rankings;
  if (!entries.value.some(({ value }) => asNameList(asObject(value)?.tools)))
    return fail(`It has no results. Write each line as ${EXAMPLE}.`);
  return rankings;
}
