import { contentStore } from "@/lib/browser/worker/shared-content-store";
import { asObject } from "@/lib/core/json/value";
import { readBranch, type RunContext } from "@/lib/core/run/read-branch";
import type { Run } from "@/lib/core/run/run";
import { buildModelContext } from "@/lib/core/simulator/build-model-context";
import { includeSearchableTools, listChoices, type CallChoices } from "@/lib/core/simulator/chosen-call";
import { findHostedSearch } from "@/lib/core/simulator/hosted-search";

/** The tools that the user can call in reply to the request at `turnIndex`. */
export async function getCallChoices(
  run: Run,
  context: RunContext,
  turnIndex: number,
  requestedTool?: string,
): Promise<CallChoices> {
  const { read } = await (await readBranch(contentStore, run, context, false)).getStep(turnIndex);
  if (!read) return { names: [] };
  const { view, body, visibility, target } = read.analysis;
  const hosted = findHostedSearch(view, target);
  const modelContext = buildModelContext(view, asObject(body) ?? {}, visibility, hosted);
  return listChoices(includeSearchableTools(modelContext, visibility, hosted), requestedTool);
}
