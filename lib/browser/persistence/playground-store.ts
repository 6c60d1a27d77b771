import { create } from "zustand";
import {
  createPlayground,
  getCurrentRun,
  withRun,
  withTexts,
  type PlaygroundDocument,
  type View,
} from "@/lib/core/document/playground";
import type { TextsById } from "@/lib/core/json/chunks";
import type { Run } from "@/lib/core/run/run";

interface PlaygroundState {
  playground: PlaygroundDocument;
  /** Counts the playgrounds opened in this tab; while it is 0, `playground` is an empty placeholder. */
  opened: number;
}

export const usePlayground = create<PlaygroundState>(() => ({ playground: createPlayground("", "[]"), opened: 0 }));

export const getPlayground = (): PlaygroundDocument => usePlayground.getState().playground;
export const getRun = (): Run => getCurrentRun(getPlayground());

export function useRun<Selected>(select: (run: Run) => Selected): Selected {
  return usePlayground(({ playground }) => select(getCurrentRun(playground)));
}

/** Makes `playground` current. The previous one stays in the saved list. */
export function openPlayground(playground: PlaygroundDocument): void {
  usePlayground.setState(({ opened }) => ({ playground, opened: opened + 1 }));
}

/** The one way to change the document. `texts` are any new ones that the change refers to. */
export function changePlayground(
  change: (playground: PlaygroundDocument) => PlaygroundDocument,
  texts?: TextsById,
): void {
  usePlayground.setState(({ playground }) => ({ playground: withTexts(change(playground), texts) }));
}

export function changeRun(change: (run: Run) => Run, texts?: TextsById): void {
  changePlayground((playground) => withRun(playground, change(getCurrentRun(playground))), texts);
}

export function changeView(changes: Partial<View>): void {
  const { view } = getPlayground();
  if (Object.entries(changes).every(([key, value]) => view[key as keyof View] === value)) return;
  changePlayground((playground) => ({ ...playground, view: { ...view, ...changes } }));
}
