import { changePlayground, getPlayground, usePlayground } from "@/lib/browser/persistence/playground-store";
import type { PlaygroundDocument } from "@/lib/core/document/playground";
import type { TextsById } from "@/lib/core/json/chunks";
import { revertChange } from "@/lib/core/util/revert-change";
import { notifyUndoable } from "./toast-store";

interface UndoableChange {
  before: PlaygroundDocument;
  after: PlaygroundDocument;
}

/** More than the number of Undo toasts that are ever shown at once. */
const MAX_UNDO_DEPTH = 20;

let changes: UndoableChange[] = [];

usePlayground.subscribe((current, previous) => current.opened !== previous.opened && (changes = []));

function buildRevertedDocument({ before, after }: UndoableChange, current: PlaygroundDocument): PlaygroundDocument {
  const omitTexts = (playground: PlaygroundDocument): PlaygroundDocument => ({ ...playground, texts: {} });
  return {
    ...revertChange(omitTexts(before), omitTexts(after), omitTexts(current)),
    texts: { ...before.texts, ...current.texts },
  };
}

function undoChange(change: UndoableChange): void {
  const changeIndex = changes.indexOf(change);
  if (changeIndex < 0) return;
  changes.splice(changeIndex, 1);
  // Remove this change from every later change, so that undoing in any order ends in the initial state.
  for (const laterChange of changes.slice(changeIndex)) {
    [laterChange.before, laterChange.after] = [
      buildRevertedDocument(change, laterChange.before),
      buildRevertedDocument(change, laterChange.after),
    ];
  }
  changePlayground((playground) => buildRevertedDocument(change, playground), change.before.texts);
}

/** `changePlayground` for anything destructive. Its Undo reverses this change alone, whatever has happened since. */
export function changeUndoably(
  message: string,
  update: (playground: PlaygroundDocument) => PlaygroundDocument,
  texts?: TextsById,
): void {
  const before = getPlayground();
  changePlayground(update, texts);
  const change = { before, after: getPlayground() };
  changes = [...changes, change].slice(-MAX_UNDO_DEPTH);
  notifyUndoable(message, () => undoChange(change));
}
