import { proxy } from "comlink";
import { contentStore } from "@/lib/browser/worker/shared-content-store";
import type { TextsById } from "@/lib/core/json/chunks";
import * as runJobs from "./playground/run/run-jobs";

/** Each group is a module of functions that run in the worker. It is loaded when one of them is first called. */
const JOB_GROUPS = {
  // Every page needs these jobs, so they load with the worker.
  run: async () => runJobs,
  import: () => import("./playground/catalog/import-jobs"),
  catalog: () => import("./playground/catalog/catalog-jobs"),
  source: () => import("./playground/catalog/source-jobs"),
  inspector: () => import("./playground/inspector/inspector-jobs"),
  hybrid: () => import("./playground/run/hybrid-jobs"),
  searchLab: () => import("./search-lab/search-lab-jobs"),
  tokens: () => import("./decide/tokens-jobs"),
  compare: () => import("./decide/compare/compare-jobs"),
  present: () => import("./present/present-jobs"),
  choice: () => import("./playground/run/choice-jobs"),
  traffic: () => import("./record/traffic-jobs"),
  simulator: () => import("./playground/run/simulator-jobs"),
  document: () => import("./share/document-jobs"),
};

export type JobGroup = keyof typeof JOB_GROUPS;
export type JobsOf<Group extends JobGroup> = Awaited<ReturnType<(typeof JOB_GROUPS)[Group]>>;

/** The worker's API, which the page calls through comlink. */
export const engine = {
  retainTexts: (ids: string[]): string[] => contentStore.retainTexts(ids),
  storeTexts: (texts: TextsById): void => contentStore.storeTexts(texts),
  // `proxy` adds a marker to its argument, and a module namespace is not extensible.
  loadGroup: async (group: JobGroup): Promise<object> => proxy({ ...(await JOB_GROUPS[group]()) }),
};

export type Engine = typeof engine;
