import { embedOnServer } from "@/lib/browser/worker/server-embedder";
import { contentStore } from "@/lib/browser/worker/shared-content-store";
import { decodeFile } from "@/lib/core/catalog/import/decode-file";
import type { Tool } from "@/lib/core/catalog/tool";
import { loadCounter } from "@/lib/core/prompt/counter";
import { getModelFamily } from "@/lib/core/providers/providers";
import { ContentStore } from "@/lib/core/run/content-store";
import type { RunContext } from "@/lib/core/run/read-branch";
import type { Run } from "@/lib/core/run/run";
import { collectRunQueries } from "@/lib/core/run/run-queries";
import { getCachedSearch } from "@/lib/core/run/search-scope";
import type { Setup } from "@/lib/core/run/setup";
import { auditTool, type AuditIssue } from "@/lib/core/search/evaluation/audit-tool";
import { loadEvaluationSubject } from "@/lib/core/search/evaluation/create-subject";
import {
  evaluateQuery,
  explainMisses,
  searchDeferred,
  type EvaluationSubject,
  type MissedTool,
  type QueryOutcome,
} from "@/lib/core/search/evaluation/evaluate-query";
import { readQueries } from "@/lib/core/search/evaluation/read-queries";
import { resolveCatalogName, type ExternalRanking } from "@/lib/core/search/external/external-search";
import { readResults } from "@/lib/core/search/external/read-results";
import { isStrategy, type EvaluatedStrategy, type SavedQuery } from "@/lib/core/search/settings";
import type { SearchMatch } from "@/lib/core/search/tool-search";
import { openLogFile } from "@/lib/core/traffic/open-log";
import { openRequests, type OpenedRuns } from "@/lib/core/traffic/open-request";
import { parsePastedRequests } from "@/lib/core/traffic/pasted-requests";
import { createBlobLogFile } from "@/lib/core/traffic/log-file";
import { LIMITS, SIZE_LIMIT_LABEL } from "@/lib/core/util/limits";
import { fail, ok, type Result } from "@/lib/core/util/result";
import { createCatalogChange, type CatalogChange } from "@/lib/features/playground/catalog/catalog-change";

/** The search configuration of the current run, or an alternative to evaluate. */
export interface LabScope extends Pick<Setup, "catalog" | "upFront" | "model"> {
  strategy: EvaluatedStrategy;
  limit: number;
  /** The rankings that a job needs for an external search. */
  externalRankings?: ExternalRanking[];
}

export interface QueryResult {
  matches: (SearchMatch & { tokens: number })[];
  error?: string;
  failed?: boolean;
  milliseconds?: number;
}

/** The parts of a tool that are edited for the sake of search. */
export interface ToolWording {
  description: string;
  hints: string[];
}

const EXTRA_MATCH_COUNT = 3;
const SLICE_MILLISECONDS = 50;

async function loadLabSubject({
  catalog,
  upFront,
  model,
  strategy,
  limit,
  externalRankings,
}: LabScope): Promise<EvaluationSubject> {
  const { tools } = contentStore.getCatalog(catalog);
  const counter = await loadCounter(getModelFamily(model));
  const countTokens = (tool: Tool): number => counter.tool(tool).tokens;
  return loadEvaluationSubject(
    strategy,
    { tools, upFront },
    { limit, externalRankings, countToolTokens: countTokens, loadSearch: getCachedSearch, embed: embedOnServer },
  );
}

/** Maps `items` until `SLICE_MILLISECONDS` elapse, and at least one, so that other jobs are not blocked. */
async function mapWithinDeadline<Item, Value>(
  items: readonly Item[],
  work: (item: Item) => Value | Promise<Value>,
): Promise<Value[]> {
  const deadline = performance.now() + SLICE_MILLISECONDS;
  const values: Value[] = [];
  for (const item of items) {
    values.push(await work(item));
    if (performance.now() > deadline) break;
  }
  return values;
}

export async function tryQuery(scope: LabScope, query: string): Promise<QueryResult> {
  const subject = await loadLabSubject(scope);
  const start = performance.now();
  const result = await searchDeferred(subject, query, EXTRA_MATCH_COUNT);
  const milliseconds = isStrategy(scope.strategy) ? performance.now() - start : result.milliseconds;
  const matches = result.matches.map((match) => ({ ...match, tokens: subject.getTokenCount(match.name) }));
  return { ...result, matches, milliseconds };
}

export async function evaluateQueryBatch(scope: LabScope, queries: SavedQuery[]): Promise<QueryOutcome[]> {
  const subject = await loadLabSubject(scope);
  return mapWithinDeadline(queries, (query) => evaluateQuery(subject, query));
}

export async function explainOutcome(scope: LabScope, outcome: QueryOutcome): Promise<MissedTool[]> {
  return explainMisses(await loadLabSubject(scope), outcome);
}

/** One entry for each tool from `start` that is audited within `SLICE_MILLISECONDS`. */
export async function auditToolBatch(scope: LabScope, start: number): Promise<(AuditIssue | undefined)[]> {
  const subject = await loadLabSubject(scope);
  return mapWithinDeadline(contentStore.getCatalog(scope.catalog).tools.slice(start), (tool) =>
    auditTool(subject, tool),
  );
}

/** A query from a run, with those of its expected tools that the lab's catalog lacks. */
export interface FoundQuery extends SavedQuery {
  absent: string[];
}

async function findQueries(
  sourceStore: ContentStore,
  runs: Run[],
  context: RunContext,
  catalog: string,
): Promise<FoundQuery[]> {
  const { tools } = contentStore.getCatalog(catalog);
  return (await collectRunQueries(sourceStore, runs, context)).map((saved) => ({
    ...saved,
    absent: saved.gold?.filter((name) => !resolveCatalogName(tools, name)) ?? [],
  }));
}

export function findQueriesInRuns(runs: Run[], context: RunContext, catalog: string): Promise<FoundQuery[]> {
  return findQueries(contentStore, runs, context, catalog);
}

/** The log is parsed into temporary runs that belong to no document. */
export async function findQueriesInLog(
  file: File,
  context: RunContext,
  catalog: string,
): Promise<Result<FoundQuery[]>> {
  async function openAsHistories(): Promise<Result<OpenedRuns>> {
    const requests = await readFile(file, parsePastedRequests);
    return requests.ok ? openRequests(new ContentStore(), requests.value) : requests;
  }
  const opened = (await openLogFile(createBlobLogFile(file.name, file))) ?? (await openAsHistories());
  if (!opened.ok) return opened;
  return ok(await findQueries(new ContentStore(opened.value.texts), opened.value.runs, context, catalog));
}

export function getToolWording(catalog: string, name: string): ToolWording | undefined {
  const tool = contentStore.getCatalog(catalog).byName.get(name);
  return tool && { description: tool.description, hints: tool.hints ?? [] };
}

export function updateToolWording(
  { catalog, upFront }: Setup,
  name: string,
  wording: ToolWording,
): Result<CatalogChange> {
  const tools = contentStore
    .getCatalog(catalog)
    .tools.map((tool) => (tool.name === name ? { ...tool, ...wording } : tool));
  return createCatalogChange(tools, upFront);
}

async function readFile<Value>(
  file: File,
  read: (text: string) => Result<Value> | Promise<Result<Value>>,
): Promise<Result<Value>> {
  if (file.size > LIMITS.textBytes) return fail(`${file.name} is larger than ${SIZE_LIMIT_LABEL}.`);
  const text = decodeFile(await file.arrayBuffer(), file.name);
  if (!text.ok) return text;
  const result = await read(text.value);
  return result.ok ? result : fail(`${file.name}: ${result.error}`);
}

export const readQueryFile = (file: File): Promise<Result<SavedQuery[]>> => readFile(file, readQueries);
export const readResultsFile = (file: File): Promise<Result<ExternalRanking[]>> => readFile(file, readResults);
