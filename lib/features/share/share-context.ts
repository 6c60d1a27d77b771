import { createChunk, type RequestChunk, type TextsById } from "@/lib/core/json/chunks";
import { getNodeChunkIds } from "@/lib/core/run/branches";
import type { ContentStore } from "@/lib/core/run/content-store";
import type { Draft, Run } from "@/lib/core/run/run";
import type { Redactor } from "@/lib/core/traffic/redact-traffic";

export interface ShareOptions {
  noTurns: boolean;
  /** Share only the displayed branch, without other branches, runs and comparisons. */
  noOthers: boolean;
  noQueries: boolean;
  /** Also share the branches, runs, comparisons and queries that hold text which an edit replaced. */
  includeReplaced?: boolean;
  present: boolean;
}

/**
 * Requires every field, including optional ones, so that a new field does not compile until someone decides whether it
 * is shared.
 */
export type AllFieldsListed<Value> = Value & Record<keyof Value, unknown>;

/** State accumulated while applying edits to setups. */
export interface SetupContext {
  contentStore: ContentStore;
  /** The texts created for the shared document. */
  texts: TextsById;
}

/** State accumulated while building one shared document. */
export interface ShareContext extends SetupContext {
  redactor: Redactor;
  /** The turns and drafts omitted so far because they hold replaced text. */
  omittedNodes: Set<Draft>;
}

export function addText({ contentStore, texts }: SetupContext, text: string): RequestChunk {
  const chunk = createChunk(text);
  if (!contentStore.hasText(chunk.id)) contentStore.storeTexts({ [chunk.id]: (texts[chunk.id] = text) });
  return contentStore.getChunk(chunk.id);
}

/** The request of the turn or draft with this id. */
export function getRequestChunks(contentStore: ContentStore, run: Run, id: string | null): RequestChunk[] {
  return getNodeChunkIds(run, id).map(contentStore.getChunk);
}
