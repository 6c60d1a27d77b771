import { useMemo, useState } from "react";
import { usePlayground, useRun } from "@/lib/browser/persistence/playground-store";
import type { RequestChunk } from "@/lib/core/json/chunks";
import type { PlaceholderMap } from "@/lib/core/json/placeholders";
import { getTurnRef, type TurnRef } from "@/lib/core/run/branches";
import { splitRequest } from "@/lib/core/run/request-chunks";
import { sumValues } from "@/lib/core/util/numbers";
import { collapseRequest, parseHiddenEntryCount } from "@/lib/features/playground/inspector/editor-placeholders";
import { setRequest } from "@/lib/features/playground/run/draft-actions";
import { getRequestChunks, useRunSnapshot } from "@/lib/features/playground/run/run-snapshot-store";

interface EditorSession {
  subject: string;
  turnRef: TurnRef;
  showFullText: boolean;
  /** Every placeholder that the editor has displayed, because undo can restore any of them. */
  placeholders: PlaceholderMap;
  /** The editor's recent texts by request key, so that typed text is restored exactly. */
  texts: [key: string, text: string][];
  key: string;
  text: string;
}

export interface RequestText extends Pick<EditorSession, "subject" | "text"> {
  /** Whether the run snapshot is up to date with `text`. */
  described: boolean;
  /** The number of history entries that placeholders hide. */
  hidden: number;
  showAll(): void;
  onChange(text: string): void;
}

const MAX_RECENT_TEXTS = 50;

const getRequestKey = (request: readonly RequestChunk[]): string => request.map(({ id }) => id).join();

function createSession(
  request: readonly RequestChunk[],
  base: Pick<EditorSession, "subject" | "turnRef" | "showFullText" | "placeholders">,
): EditorSession {
  const [{ text, placeholders }, key] = [collapseRequest(request, base.showFullText), getRequestKey(request)];
  return { ...base, placeholders: new Map([...base.placeholders, ...placeholders]), texts: [[key, text]], key, text };
}

/** The editor text of the request at `turnIndex`, with long tools and a long history replaced by placeholders. */
export function useRequestText(turnIndex: number): RequestText {
  // While the user types, the document is newer than the snapshot.
  const run = useRun((current) => current);
  const texts = usePlayground(({ playground }) => playground.texts);
  const snapshot = useRunSnapshot((state) => state.snapshot);
  // `turnIndex` and the next request come from the snapshot, and are invalid for another run or catalog.
  const replaced = snapshot?.run.id !== run.id || snapshot.run.setup.catalog !== run.setup.catalog;
  const request = useMemo(
    () => (replaced ? undefined : getRequestChunks(run, turnIndex, texts, snapshot)),
    [replaced, run, turnIndex, texts, snapshot],
  );
  const snapshotKey = useMemo(
    () => snapshot && getRequestKey(getRequestChunks(snapshot.run, turnIndex, snapshot.texts, snapshot) ?? []),
    [turnIndex, snapshot],
  );
  const turnRef = getTurnRef(run, turnIndex);
  const subject = `${turnRef.runId} ${turnRef.parentId} ${run.setup.catalog}`;
  const createInitialSession = (): EditorSession =>
    createSession(request ?? [], { subject, turnRef, showFullText: false, placeholders: new Map() });
  const [session, setSession] = useState(createInitialSession);

  // The previous text stays while the next request is being computed.
  if (request && session.subject !== subject) setSession(createInitialSession());
  else if (request && session.key !== getRequestKey(request)) {
    const key = getRequestKey(request);
    const text = session.texts.findLast(([cachedKey]) => cachedKey === key)?.[1];
    setSession(text === undefined ? createSession(request, session) : { ...session, key, text });
  }

  return {
    subject: session.subject,
    text: session.text,
    described: snapshotKey === session.key,
    hidden: sumValues(
      [...session.placeholders.keys()].map((name) => (session.text.includes(name) && parseHiddenEntryCount(name)) || 0),
    ),
    showAll: () => request && setSession(createSession(request, { ...session, showFullText: true })),
    onChange(text) {
      const edited = splitRequest(text, session.placeholders);
      const key = getRequestKey(edited);
      setSession((previous) => ({
        ...previous,
        texts: [...previous.texts.slice(-MAX_RECENT_TEXTS), [key, text]],
        text: key === previous.key ? text : previous.text,
      }));
      void setRequest(session.turnRef, edited);
    },
  };
}
