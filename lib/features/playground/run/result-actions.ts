import { notifyError } from "@/lib/browser/notifications/toast-store";
import { changeUndoably } from "@/lib/browser/notifications/undo";
import { changePlayground, getRun } from "@/lib/browser/persistence/playground-store";
import type { PlaygroundDocument } from "@/lib/core/document/playground";
import type { TextsById } from "@/lib/core/json/chunks";
import { findTurnIndexAfter, type TurnRef } from "@/lib/core/run/branches";
import type { ToolCallView } from "@/lib/core/run/run-view";
import { findSavedResult, withSavedResult } from "@/lib/core/run/saved-results";
import type { ExternalResult } from "@/lib/core/run/write-result";
import type { ToolCall } from "@/lib/core/surfaces/request-view";
import { editStep, hasQueuedEdits, rewriteRequest } from "./draft-actions";
import { applyToolResult } from "./run-client";
import { getCurrentSnapshot, getRunContext } from "./run-snapshot-store";

// `turnRef` identifies the request that contains the result.

/** Sets the result of `call` on this branch. `text` is reused for later calls with the same tool and arguments. */
export async function setResult(turnRef: TurnRef, call: ToolCall, text: string): Promise<void> {
  await editStep(turnRef, { kind: "result", call, text });
  changePlayground((playground) => ({ ...playground, results: withSavedResult(playground.results, call, text) }));
}

/** Restores the sample result, and stops reusing the custom result for other calls. */
export async function resetResult(
  turnRef: TurnRef,
  index: number,
  { call, result, from }: ToolCallView,
): Promise<void> {
  const applyReset = (update: (playground: PlaygroundDocument) => PlaygroundDocument, texts?: TextsById): void =>
    changeUndoably(
      "Result reset.",
      (playground) => {
        const matchesSaved = findSavedResult(playground.results, call)?.text === result;
        return {
          ...update(playground),
          results: matchesSaved ? withSavedResult(playground.results, call) : playground.results,
        };
      },
      texts,
    );
  // A request that is only computed needs no draft.
  if (from === "earlier" && getRun().leaf === turnRef.parentId && !hasQueuedEdits()) return applyReset((same) => same);
  await rewriteRequest(
    turnRef,
    (run) => applyToolResult(run, getRunContext(), turnRef.parentId, { index }),
    applyReset,
  );
}

/** Stores a tool's result. `leaf` was selected when the call started; the user may have left that branch since. */
export async function storeResult(
  turnRef: TurnRef,
  leaf: string | null,
  toolResult: Required<ExternalResult>,
): Promise<void> {
  const { parentId } = turnRef;
  await rewriteRequest(turnRef, (run) => {
    const containingLeaf = [run.leaf, leaf].find(
      (candidateLeaf) => findTurnIndexAfter({ ...run, leaf: candidateLeaf }, parentId) !== undefined,
    );
    return applyToolResult({ ...run, leaf: containingLeaf ?? parentId }, getRunContext(), parentId, toolResult);
  });
  // Until the screen shows the result, it still offers to run the tool.
  await getCurrentSnapshot().catch(notifyError);
}
