import { getCurrentRun, withRun, withTexts, type PlaygroundDocument } from "@/lib/core/document/playground";
import { computeChunkDelta, getChunkTexts } from "@/lib/core/json/chunks";
import { getNodeChunkIds, withDraft, withTurn } from "@/lib/core/run/branches";
import { splitRequest } from "@/lib/core/run/request-chunks";
import { storeResponse, type EncodedRequest, type Run } from "@/lib/core/run/run";

function createRequestDelta(run: Run, parentId: string | null, text: string): EncodedRequest {
  const chunks = splitRequest(text);
  return {
    request: computeChunkDelta(
      getNodeChunkIds(run, parentId),
      chunks.map(({ id }) => id),
    ),
    texts: getChunkTexts(chunks),
  };
}

/** The exact text of each of a run's turns, then of each of its drafts. */
export function getRequestTexts(playground: PlaygroundDocument, run = getCurrentRun(playground)): string[] {
  return [...run.turns, ...run.drafts].map(({ id }) =>
    getNodeChunkIds(run, id)
      .map((chunkId) => playground.texts[chunkId])
      .join(""),
  );
}

export function withDraftText(
  playground: PlaygroundDocument,
  parentId: string | null,
  text: string,
): PlaygroundDocument {
  const run = getCurrentRun(playground);
  const draft = createRequestDelta(run, parentId, text);
  return withTexts(withRun(playground, withDraft(run, parentId, draft)), draft.texts);
}

export function withTurnText(
  playground: PlaygroundDocument,
  parentId: string | null,
  text: string,
  body: string,
  headers = {},
): PlaygroundDocument {
  const run = getCurrentRun(playground);
  const { request, texts } = createRequestDelta(run, parentId, text);
  const { response, texts: reply } = storeResponse({ status: 200, body, headers, milliseconds: 1, from: "endpoint" });
  const turn = { parentId, request, at: 1, response, endpoint: "simulator", target: { provider: "any" } };
  return withTexts(withRun(playground, withTurn(run, turn)), { ...texts, ...reply });
}
