import { joinChunks } from "@/lib/core/json/chunks";
import type { ContentStore } from "@/lib/core/run/content-store";
import { readBranch, type RunContext } from "@/lib/core/run/read-branch";
import { splitRequest } from "@/lib/core/run/request-chunks";
import type { EncodedRequest, Run } from "@/lib/core/run/run";
import type { TurnAnalysis } from "@/lib/core/run/turn-analysis";

/** Identifies a turn of a run's displayed branch. */
export interface InspectedTurn {
  run: Run;
  context: RunContext;
  turnIndex: number;
  /** As for `readBranch`. */
  counting: boolean;
}

export async function readInspectedTurn(
  contentStore: ContentStore,
  { run, context, turnIndex, counting }: InspectedTurn,
): Promise<TurnAnalysis> {
  return (await readBranch(contentStore, run, context, counting)).getStep(turnIndex);
}

/**
 * Applies `change` to the request's full text. Returns undefined if the text is unchanged or the request no longer
 * exists.
 */
export async function rewriteInspectedRequest(
  contentStore: ContentStore,
  { run, context, turnIndex, counting }: InspectedTurn,
  change: (text: string) => string | Promise<string>,
): Promise<EncodedRequest | undefined> {
  const branch = await readBranch(contentStore, run, context, counting);
  if (turnIndex >= branch.keys.length) return undefined;
  const text = joinChunks((await branch.getStep(turnIndex)).request);
  const changed = await change(text);
  return changed === text ? undefined : branch.encodeRequest(turnIndex, splitRequest(changed));
}
