import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import { getRun, usePlayground } from "@/lib/browser/persistence/playground-store";

interface SourceDraft {
  /**
   * The id of the catalog that the draft is based on. `start` and `base` are its page's start index and original text.
   */
  catalog: string;
  start: number;
  base?: string;
  text: string;
}

/**
 * Unapplied edits. They may be invalid JSON, so they are stored in sessionStorage, which survives a reload, instead of
 * the document.
 */
const useDrafts = create<{ drafts: (SourceDraft & { runId: string })[] }>()(
  persist(() => ({ drafts: [] as (SourceDraft & { runId: string })[] }), {
    name: "deferlab:source",
    storage: createJSONStorage(() => sessionStorage),
  }),
);

/** The open playground's draft, identified by the id of the run in which it was typed. */
export function useSourceDraft(): [SourceDraft | undefined, (draft: SourceDraft | undefined) => void] {
  const { drafts } = useDrafts();
  const currentDraft = usePlayground(
    ({ playground: { runs }, opened }) =>
      drafts.find(({ runId }) => runs.some(({ id }) => id === runId)) ??
      // An unmodified playground is not saved, so a reload recreates it with a new id.
      drafts.find(({ catalog }) => opened === 1 && catalog === runs[0]?.setup.catalog),
  );
  function setDraft(draft: SourceDraft | undefined): void {
    const others = useDrafts
      .getState()
      .drafts.filter(({ runId }) => runId !== currentDraft?.runId && runId !== getRun().id);
    useDrafts.setState({ drafts: draft ? [...others, { ...draft, runId: getRun().id }] : others });
  }
  return [currentDraft, setDraft];
}
