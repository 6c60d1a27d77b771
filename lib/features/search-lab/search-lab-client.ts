import { updateHybridIndex } from "@/lib/features/playground/run/hybrid-store";
import { bindJob } from "@/lib/features/worker-client";
import type { LabScope } from "./search-lab-jobs";

/** Indexes a changed catalog before a hybrid search in `job`, so that the indexing has progress and can be canceled. */
function withHybridIndex<Argument, Value>(
  job: (scope: LabScope, argument: Argument) => Promise<Value>,
): (scope: LabScope, argument: Argument) => Promise<Value> {
  return async (scope, argument) => {
    if (scope.strategy === "hybrid") await updateHybridIndex(scope.catalog);
    return job(scope, argument);
  };
}

export const auditToolBatch = withHybridIndex(bindJob("searchLab", (jobs) => jobs.auditToolBatch));
export const evaluateQueryBatch = withHybridIndex(bindJob("searchLab", (jobs) => jobs.evaluateQueryBatch));
export const explainOutcome = bindJob("searchLab", (jobs) => jobs.explainOutcome);
export const findQueriesInLog = bindJob("searchLab", (jobs) => jobs.findQueriesInLog);
export const findQueriesInRuns = bindJob("searchLab", (jobs) => jobs.findQueriesInRuns);
export const getToolWording = bindJob("searchLab", (jobs) => jobs.getToolWording);
export const readQueryFile = bindJob("searchLab", (jobs) => jobs.readQueryFile);
export const readResultsFile = bindJob("searchLab", (jobs) => jobs.readResultsFile);
export const tryQuery = withHybridIndex(bindJob("searchLab", (jobs) => jobs.tryQuery));
export const updateToolWording = bindJob("searchLab", (jobs) => jobs.updateToolWording);
