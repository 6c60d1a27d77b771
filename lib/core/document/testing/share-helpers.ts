import { createPlayground, getCurrentRun, withTexts, type PlaygroundDocument } from "@/lib/core/document/playground";
import { getBranch } from "@/lib/core/run/branches";
import { ContentStore } from "@/lib/core/run/content-store";
import { openRequests } from "@/lib/core/traffic/open-request";
import { parsePastedRequests } from "@/lib/core/traffic/pasted-requests";
import { buildSharedDocument, type SharedDocument } from "@/lib/features/share/build-shared-document";
import type { ShareOptions } from "@/lib/features/share/share-context";
import { getRequestTexts, withDraftText } from "./requests";

export function sharePlayground(original: PlaygroundDocument, options: Partial<ShareOptions> = {}): SharedDocument {
  const all = { noTurns: false, noOthers: false, noQueries: false, present: false, ...options };
  const { playground, ...summary } = buildSharedDocument(new ContentStore(original.texts), original, all);
  return { playground: withTexts(playground, original.texts), ...summary };
}

export async function createPlaygroundFromRequests(body: object | object[], title = ""): Promise<PlaygroundDocument> {
  const pasted = await parsePastedRequests(JSON.stringify(body, null, 2));
  const opened = pasted.ok ? await openRequests(new ContentStore(), pasted.value) : pasted;
  if (!opened.ok) throw new Error(opened.error);
  const { runs, texts } = opened.value;
  return withTexts({ ...createPlayground(title, "[]"), runs, runId: runs.at(-1)?.id ?? "" }, texts);
}

/** Applies `change` to the text of the displayed draft. */
export function withEdit(playground: PlaygroundDocument, change: (text: string) => string): PlaygroundDocument {
  const parentId = getBranch(getCurrentRun(playground)).at(-1)?.parentId ?? null;
  return withDraftText(playground, parentId, change(getRequestTexts(playground).at(-1) ?? ""));
}
