import { useMemo } from "react";
import { create } from "zustand";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import { changeUndoably } from "@/lib/browser/notifications/undo";
import {
  changePlayground,
  getPlayground,
  getRun,
  usePlayground,
  useRun,
} from "@/lib/browser/persistence/playground-store";
import { getQueryKey } from "@/lib/core/search/external/external-search";
import type { EvaluatedStrategy, SavedQuery } from "@/lib/core/search/settings";
import type { Result } from "@/lib/core/util/result";
import { applyCatalogChange } from "@/lib/features/playground/catalog/catalog-actions";
import { getToolWording, updateToolWording } from "./search-lab-client";
import type { LabScope, ToolWording } from "./search-lab-jobs";

interface LabState {
  /** The query text. Undefined until the user types or selects one. */
  queryText?: string;
  /** The tool whose description and hints are being edited. */
  rewording?: string;
  /** The query whose dialog is open. */
  editing?: SavedQuery;
}

export const useLab = create<LabState>(() => ({}));

export const QUERY_INPUT_ID = "lab-query";

export const editToolWording = (rewording?: string): void => useLab.setState({ rewording });
export const editQuery = (editing?: SavedQuery): void => useLab.setState({ editing });

export function tryQuery(queryText: string): void {
  useLab.setState({ queryText });
  document.getElementById(QUERY_INPUT_ID)?.focus();
}

function setQueries(queries: SavedQuery[]): void {
  changePlayground((playground) => ({ ...playground, queries }));
}

/** Queries are unique by text: an added query replaces an existing one, but never erases its expected tools. */
export function addQueries(added: SavedQuery[], message: string): void {
  const before = getPlayground().queries;
  const byText = new Map(before.map((saved) => [saved.query, saved]));
  for (const { query, gold, returned } of added) {
    const existing = byText.get(query);
    byText.set(query, { query, gold: gold ?? existing?.gold, returned: returned ?? existing?.returned });
  }
  changeUndoably(message, (playground) => ({ ...playground, queries: [...byText.values()] }));
}

/** Replaces the query whose text is `replaced` with `saved`, or appends `saved` if there is none. */
export function saveQuery(saved: SavedQuery, replaced: string): void {
  const { queries } = getPlayground();
  const index = queries.findIndex(({ query }) => query === replaced);
  const { returned } = (saved.query === replaced.trim() && queries[index]) || {};
  setQueries(index < 0 ? [...queries, saved] : queries.with(index, { ...saved, returned }));
}

export function deleteQueries(texts: string[], message: string): void {
  const deletedTexts = new Set(texts);
  changeUndoably(message, (playground) => ({
    ...playground,
    queries: playground.queries.filter(({ query }) => !deletedTexts.has(query)),
  }));
}

/** Resolves to false if the user chose to keep a hand edit instead. */
export async function saveToolWording(
  name: string,
  wording: ToolWording,
  message = `Saved ${name}.`,
): Promise<Result<boolean>> {
  return applyCatalogChange(await updateToolWording(getRun().setup, name, wording), message);
}

/** Serializes `addHint`, so that each call edits the catalog that the previous one produced. */
let hintQueue = Promise.resolve();

export function addHint(name: string, query: string): void {
  const hint = query.trim().replace(/\s+/g, " ");
  hintQueue = hintQueue
    .then(async () => {
      const wording = await getToolWording(getRun().setup.catalog, name);
      if (!wording || wording.hints.includes(hint)) return;
      const saved = await saveToolWording(
        name,
        { ...wording, hints: [...wording.hints, hint] },
        `Added a hint to ${name}.`,
      );
      if (!saved.ok) notifyError(saved.error);
    })
    .catch(notifyError);
}

/** The result's identity is stable until the search settings change. */
export function useLabScope(strategy?: EvaluatedStrategy): LabScope {
  const { catalog, upFront, model } = useRun(({ setup }) => setup);
  const { limit, strategy: chosen } = usePlayground(({ playground }) => playground.search);
  const used = strategy ?? chosen;
  return useMemo(() => ({ catalog, upFront, model, limit, strategy: used }), [catalog, upFront, model, limit, used]);
}

/** Restricts `scope` to the rankings of `queries`, because the entire scope is copied to the worker. */
export function filterScope(scope: LabScope, queries: SavedQuery[]): LabScope {
  const texts = new Set(queries.map(({ query }) => getQueryKey(query)));
  return { ...scope, externalRankings: scope.externalRankings?.filter(({ query }) => texts.has(getQueryKey(query))) };
}
