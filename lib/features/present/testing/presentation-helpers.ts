import { withRun, withTexts, type PlaygroundDocument } from "@/lib/core/document/playground";
import { getRunArguments } from "@/lib/core/document/testing/simulate-playground";
import { joinChunks } from "@/lib/core/json/chunks";
import { getTurnRef, withDraft } from "@/lib/core/run/branches";
import { readBranch } from "@/lib/core/run/read-branch";
import { splitRequest } from "@/lib/core/run/request-chunks";
import { buildPresentation } from "@/lib/features/present/build-presentation";
import type { Presentation } from "@/lib/features/present/presentation";

export function presentPlayground(playground: PlaygroundDocument): Promise<Presentation> {
  return buildPresentation(...getRunArguments(playground), playground.costing?.prices);
}

/** Applies `change` to the request at `turnIndex`, as a manual edit would. */
export async function editRequestText(
  playground: PlaygroundDocument,
  turnIndex: number,
  change: (text: string) => string,
): Promise<PlaygroundDocument> {
  const branch = await readBranch(...getRunArguments(playground), false);
  const written = branch.encodeRequest(
    turnIndex,
    splitRequest(change(joinChunks((await branch.getStep(turnIndex)).request))),
  );
  const run = withDraft(branch.run, getTurnRef(branch.run, turnIndex).parentId, written);
  return withTexts(withRun(playground, run), written.texts);
}
