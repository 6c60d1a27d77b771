import { createRun, type Run, type Turn } from "@/lib/core/run/run";
import type { Setup } from "@/lib/core/run/setup";
import type { SavedQuery, SearchSettings } from "@/lib/core/search/settings";

/** One prompt, run once in one column. */
export interface ComparisonTrial {
  /** The run id, which is also the session affinity value. */
  id: string;
  /** Index into the comparison's `prompts`. */
  prompt: number;
  /** One branch, from its first turn. */
  turns: Turn[];
}

/** One setup variant to run the prompts with. `setup.prompt` is empty. */
export interface ComparisonColumn {
  label: string;
  setup: Setup;
  trials: ComparisonTrial[];
}

export interface Comparison {
  id: string;
  /** Start time, in Unix milliseconds. */
  at: number;
  /** The endpoint's id. */
  endpoint: string;
  /** "prompt": runs one prompt to its final answer. "list": runs each prompt to its first non-search call. */
  kind: "prompt" | "list";
  prompts: SavedQuery[];
  repeats: number;
  search: SearchSettings;
  columns: ComparisonColumn[];
}

/** Converts a trial to a run that the playground can display and continue. */
export function createTrialRun(
  { prompts, search }: Pick<Comparison, "prompts" | "search">,
  setup: Setup,
  { id, prompt, turns }: ComparisonTrial,
): Run {
  return {
    ...createRun({ ...setup, prompt: prompts[prompt]?.query ?? "" }),
    id,
    turns,
    search,
    leaf: turns.at(-1)?.id ?? null,
  };
}
