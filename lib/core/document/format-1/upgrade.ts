import type { Comparison, ComparisonColumn, ComparisonTrial } from "@/lib/core/document/comparison";
import { FORMAT_VERSION, withTexts, type PlaygroundDocument } from "@/lib/core/document/playground";
import { joinStoredForm, type StoredForm } from "@/lib/core/document/stored-form";
import { computeChunkDelta, createChunk, type RequestChunk, type TextsById } from "@/lib/core/json/chunks";
import { splitRequest } from "@/lib/core/run/request-chunks";
import { storeResponse, type Draft, type Run, type Turn } from "@/lib/core/run/run";
import type { Setup } from "@/lib/core/run/setup";
import type { TurnResponse } from "@/lib/core/transport/send-request";

// Format 1 stored each request as one string, with a placeholder for its `tools`, and each response body inline in its
// turn.

type Override<Base, Overrides> = Omit<Base, keyof Overrides> & Overrides;
type Setup1 = Omit<Setup, "method">;
type Draft1 = Override<Draft, { request: string }>;
type Turn1 = Override<Omit<Turn, "target">, { request: string; response: TurnResponse; provider: string }>;
type Column1 = Override<ComparisonColumn, { setup: Setup1; trials: Override<ComparisonTrial, { turns: Turn1[] }>[] }>;
type Run1 = Override<Run, { setup: Setup1; turns: Turn1[]; drafts: Draft1[] }>;
export type Playground1 = Override<
  PlaygroundDocument,
  { version: 1; runs: Run1[]; comparisons?: Override<Comparison, { columns: Column1[] }>[] }
>;

const PLACEHOLDER = /("tools"\s*:\s*)("<<tools ([0-9a-z]{14})>>")/;

/** Only the first placeholder is expanded. One whose id is not in `texts` is invalid and is left unchanged. */
function splitFormat1Request(request: string, texts: TextsById): RequestChunk[] {
  const chunks = splitRequest(request);
  const match = PLACEHOLDER.exec(request);
  const [, key = "", placeholder = "", id = ""] = match ?? [];
  const text = texts[id];
  if (!match || text === undefined) return chunks;
  let offset = match.index + key.length;
  return chunks.flatMap((chunk) => {
    const start = offset;
    offset -= chunk.text.length;
    if (start < 0 || offset >= 0) return chunk;
    if (chunk.text === placeholder) return { id, text };
    return [
      createChunk(chunk.text.slice(0, start)),
      { id, text },
      createChunk(chunk.text.slice(start + placeholder.length)),
    ];
  });
}

/**
 * Converts a format 1 document to the current format. It is deterministic, so two tabs that upgrade the same save
 * agree.
 */
export function upgradeFormat1(old: Playground1): PlaygroundDocument {
  const texts = { ...old.texts };
  const upgradeSetup = (setup: Setup1): Setup => ({ ...setup, method: "native" });
  const storeChunk = ({ id, text }: RequestChunk): string => {
    // A chunk is a string slice, which would retain its entire request in memory.
    texts[id] ??= structuredClone(text);
    return id;
  };

  function upgradeNodes(turns: Turn1[], drafts: Draft1[] = []): Pick<Run, "turns" | "drafts"> {
    const ids = new Map<string | null, string[]>(
      [...turns, ...drafts].map(({ id, request }) => [id, splitFormat1Request(request, old.texts).map(storeChunk)]),
    );
    const computeRequestDelta = ({ id, parentId }: Draft1): Draft["request"] =>
      computeChunkDelta(ids.get(parentId) ?? [], ids.get(id) ?? []);
    return {
      turns: turns.map(({ provider, ...turn }) => {
        const storedReply = storeResponse(turn.response);
        Object.assign(texts, storedReply.texts);
        return { ...turn, request: computeRequestDelta(turn), response: storedReply.response, target: { provider } };
      }),
      drafts: drafts.map((draft) => ({ ...draft, request: computeRequestDelta(draft) })),
    };
  }

  const { comparisons: compared, ...rest } = old;
  const runs = old.runs.map((run) => ({
    ...run,
    setup: upgradeSetup(run.setup),
    ...upgradeNodes(run.turns, run.drafts),
    // Format 1 turns store no ranking and were displayed with the document's search settings.
    ...(run.turns.length > 0 && { search: old.search }),
  }));
  const comparisons = compared?.map((comparison) => ({
    ...comparison,
    columns: comparison.columns.map((column) => ({
      ...column,
      setup: upgradeSetup(column.setup),
      trials: column.trials.map((trial) => ({ ...trial, turns: upgradeNodes(trial.turns).turns })),
    })),
  }));
  return withTexts({ ...rest, version: FORMAT_VERSION, runs, ...(comparisons && { comparisons }), texts });
}

/** Format 1 autosaves use the current layout, except for one `{"$": id}` reference per turn. */
export function upgradeStored(
  stored: StoredForm,
  metadata: Pick<PlaygroundDocument, "title" | "view">,
): PlaygroundDocument {
  return upgradeFormat1(joinStoredForm(stored, metadata) as Playground1);
}
