import { contentStore } from "@/lib/browser/worker/shared-content-store";
import { decodeFile } from "@/lib/core/catalog/import/decode-file";
import { readFile, writeFile } from "@/lib/core/document/file-codec";
import { readLink, writeLink } from "@/lib/core/document/link/link-codec";
import {
  DOCUMENT_TOO_LARGE_MESSAGE,
  getUsedTextIds,
  markRecordedElsewhere,
  type PlaygroundDocument,
} from "@/lib/core/document/playground";
import type { TextsById } from "@/lib/core/json/chunks";
import { ContentStore } from "@/lib/core/run/content-store";
import type { Run } from "@/lib/core/run/run";
import type { Setup } from "@/lib/core/run/setup";
import { LIMITS } from "@/lib/core/util/limits";
import { fail, ok, type Result } from "@/lib/core/util/result";
import type { SharedDocument } from "./build-shared-document";
import type { ShareOptions } from "./share-context";

/** Restores the texts that the page omitted because the worker already has them. */
function withCachedTexts(playground: PlaygroundDocument): PlaygroundDocument {
  const cachedEntries = [...getUsedTextIds(playground)].flatMap((id) =>
    Object.hasOwn(playground.texts, id) ? [] : [[id, contentStore.getChunk(id).text] as const],
  );
  return { ...playground, texts: { ...Object.fromEntries(cachedEntries), ...playground.texts } };
}

const markAsImported = (result: Result<PlaygroundDocument>): Result<PlaygroundDocument> =>
  result.ok ? ok(markRecordedElsewhere(result.value)) : result;

export async function makeShared(source: PlaygroundDocument, choices: ShareOptions): Promise<SharedDocument> {
  const { buildSharedDocument } = await import("./build-shared-document");
  return buildSharedDocument(new ContentStore(source.texts, contentStore), source, choices);
}

/** Returns `run.setup` with the edits of the displayed branch, and its catalog's text if that changed. */
export async function getEditedSetup(run: Run): Promise<{ setup: Setup; texts: TextsById }> {
  const { buildSharedSetup } = await import("./shared-setup");
  const setupContext = { contentStore: new ContentStore({}, contentStore), texts: {} };
  return { setup: buildSharedSetup(setupContext, run), texts: setupContext.texts };
}

export function injectTexts(texts: TextsById): void {
  contentStore.storeTexts(texts);
}

export function makeLink(playground: PlaygroundDocument): Promise<Result<string>> {
  return writeLink(withCachedTexts(playground));
}

export function makeFile(playground: PlaygroundDocument): Result<Blob> {
  const text = writeFile(withCachedTexts(playground));
  return text.ok ? ok(new Blob([text.value])) : text;
}

export async function openLink(fragment: string): Promise<Result<PlaygroundDocument>> {
  return markAsImported(await readLink(fragment));
}

export async function openFile(file: File): Promise<Result<PlaygroundDocument>> {
  if (file.size > LIMITS.documentBytes) return fail(DOCUMENT_TOO_LARGE_MESSAGE);
  const text = decodeFile(await file.arrayBuffer(), "It");
  return text.ok ? markAsImported(readFile(text.value)) : text;
}
