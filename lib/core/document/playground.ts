import type { CostSettings } from "@/lib/core/cost/cost-settings";
import type { TextsById } from "@/lib/core/json/chunks";
import { createRun, getTextIds, type Run, type Turn } from "@/lib/core/run/run";
import type { SavedResult } from "@/lib/core/run/saved-results";
import { createSetup, type Setup } from "@/lib/core/run/setup";
import { DEFAULT_SEARCH, type SavedQuery, type SearchSettings } from "@/lib/core/search/settings";
import { hashText } from "@/lib/core/util/ids";
import { LIMITS } from "@/lib/core/util/limits";
import { createWeakMemo } from "@/lib/core/util/memo";
import type { Comparison } from "./comparison";

export const FORMAT_VERSION = 3;

const CATALOG_TABS = ["tools", "source", "problems"] as const;
const INSPECTOR_TABS = ["request", "changes", "response", "model"] as const;
const TOKENS_TABS = ["prompt", "cost"] as const;

export interface View {
  /** A turn index in the displayed branch, or null to follow its last turn. */
  selected: number | null;
  catalogTab: (typeof CATALOG_TABS)[number];
  inspectorTab: (typeof INSPECTOR_TABS)[number];
  tokensTab: (typeof TOKENS_TABS)[number];
  /** Present's step, or null when Present is closed. */
  present: number | null;
}

type Tab = "catalogTab" | "inspectorTab" | "tokensTab";

/** Tab names are not part of the stored format: an unknown name falls back to the first tab of its pane. */
export function withKnownTabs(view: Omit<View, Tab> & Record<Tab, string>): View {
  const resolveTab = <Name>(tabs: readonly [Name, ...Name[]], name: string): Name =>
    tabs.find((tab) => tab === name) ?? tabs[0];
  return {
    ...view,
    catalogTab: resolveTab(CATALOG_TABS, view.catalogTab),
    inspectorTab: resolveTab(INSPECTOR_TABS, view.inspectorTab),
    tokensTab: resolveTab(TOKENS_TABS, view.tokensTab),
  };
}

/**
 * The one document behind autosave, files and links. It stores no derived data, and has no field for an API key or a
 * URL.
 */
export interface PlaygroundDocument {
  version: typeof FORMAT_VERSION;
  title: string;
  /** The id of the example that it was created from. */
  example?: string;
  runs: Run[];
  /** The id of the displayed run. */
  runId: string;
  search: SearchSettings;
  results: SavedResult[];
  queries: SavedQuery[];
  costing?: CostSettings;
  /** Oldest first. */
  comparisons?: Comparison[];
  view: View;
  /** Catalogs, request chunks and response bodies. */
  texts: TextsById;
}

export function createPlayground(title: string, catalogText: string, setup: Partial<Setup> = {}): PlaygroundDocument {
  const catalog = hashText(catalogText);
  const run = createRun(createSetup(catalog, setup));
  return {
    version: FORMAT_VERSION,
    title,
    runs: [run],
    runId: run.id,
    search: DEFAULT_SEARCH,
    results: [],
    queries: [],
    view: { selected: null, catalogTab: "tools", inspectorTab: "request", tokensTab: "prompt", present: null },
    texts: { [catalog]: catalogText },
  };
}

export function getCurrentRun({ runs, runId }: Pick<PlaygroundDocument, "runs" | "runId">): Run {
  return runs.find(({ id }) => id === runId) ?? (runs[0] as Run);
}

/** Everything that holds a setup and its requests: the runs, and the columns of each comparison. */
export function getAllRuns({
  runs,
  comparisons = [],
}: Pick<PlaygroundDocument, "runs" | "comparisons">): Pick<Run, "setup" | "turns" | "drafts">[] {
  const compared = comparisons
    .flatMap(({ columns }) => columns)
    .map(({ setup, trials }) => ({ setup, turns: trials.flatMap(({ turns }) => turns), drafts: [] }));
  return [...runs, ...compared];
}

export function getCatalogIds(playground: PlaygroundDocument): Set<string> {
  return new Set(getAllRuns(playground).map(({ setup }) => setup.catalog));
}

/** The ids of the texts that a playground refers to. */
export function getUsedTextIds(playground: PlaygroundDocument): Set<string> {
  return new Set(
    getAllRuns(playground).flatMap(({ setup, turns, drafts }) => [
      setup.catalog,
      ...[...turns, ...drafts].flatMap(getTextIds),
    ]),
  );
}

const prunedTextsMemo = createWeakMemo<TextsById>();

/** Adds the missing texts from `added`, and drops unreferenced texts. */
export function withTexts(playground: PlaygroundDocument, added?: TextsById): PlaygroundDocument {
  const { texts: storedTexts, runs, comparisons } = playground;
  const pruneTexts = (addedTexts: TextsById): TextsById => {
    const used = [...getUsedTextIds(playground)].filter(
      (id) => Object.hasOwn(storedTexts, id) || Object.hasOwn(addedTexts, id),
    );
    if (used.length === Object.keys(storedTexts).length && used.every((id) => Object.hasOwn(storedTexts, id)))
      return storedTexts;
    return Object.fromEntries(used.map((id) => [id, (storedTexts[id] ?? addedTexts[id]) as string]));
  };
  // Most keystrokes change no text reference, so the memo avoids scanning the turns again.
  const dependencies = [
    runs.length,
    comparisons,
    ...runs.flatMap(({ setup, turns, drafts }) => [setup.catalog, turns, drafts]),
  ];
  const texts = added ? pruneTexts(added) : prunedTextsMemo(storedTexts, dependencies, () => pruneTexts({}));
  return texts === storedTexts ? playground : { ...playground, texts };
}

/** Replaces the run with this id, or adds it and shows it. */
export function withRun(playground: PlaygroundDocument, run: Run): PlaygroundDocument {
  if (playground.runs.some(({ id }) => id === run.id)) {
    return { ...playground, runs: playground.runs.map((other) => (other.id === run.id ? run : other)) };
  }
  return {
    ...playground,
    runs: [...playground.runs, run],
    runId: run.id,
    view: { ...playground.view, selected: null },
  };
}

export const DOCUMENT_TOO_LARGE_MESSAGE = `It is larger than ${LIMITS.documentBytes / 2 ** 20} MB, the limit for a playground.`;

export function formatNewerVersionError(version: number, kind = "format", supportedVersion = FORMAT_VERSION): string {
  return `It comes from a newer Deferlab (${kind} ${version}; this one reads ${kind} ${supportedVersion}). Update Deferlab to open it.`;
}

function markTurnsRecordedElsewhere<Holder extends { turns: Turn[] }>(holder: Holder): Holder {
  return { ...holder, turns: holder.turns.map((turn) => ({ ...turn, recorded: turn.recorded ?? "elsewhere" })) };
}

/**
 * Sets `recorded` to "elsewhere" on each turn that has none, because this browser cannot verify turns from a link or a
 * file.
 */
export function markRecordedElsewhere(playground: PlaygroundDocument): PlaygroundDocument {
  const comparisons = playground.comparisons?.map((comparison) => ({
    ...comparison,
    columns: comparison.columns.map((column) => ({ ...column, trials: column.trials.map(markTurnsRecordedElsewhere) })),
  }));
  return { ...playground, runs: playground.runs.map(markTurnsRecordedElsewhere), ...(comparisons && { comparisons }) };
}
