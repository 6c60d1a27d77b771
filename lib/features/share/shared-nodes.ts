import { applyChunkDelta, computeChunkDelta } from "@/lib/core/json/chunks";
import { parseRequest } from "@/lib/core/run/parse-request";
import { isTurn, type Draft, type Run, type StoredResponse, type Turn } from "@/lib/core/run/run";
import { getResultItems } from "@/lib/core/surfaces/request-view";
import { hashText } from "@/lib/core/util/ids";
import { addText, type AllFieldsListed, type ShareContext } from "./share-context";

const ACCOUNT_HEADER = /organization|project|account/;

function redactRequest(shareContext: ShareContext, ids: string[]): string[] {
  const { contentStore, redactor } = shareContext;
  const request = redactor.redactRequest(ids.map(contentStore.getChunk));
  return request.map(({ id, text }) => (contentStore.hasText(id) ? id : addText(shareContext, text).id));
}

/** The Responses API echoes the request's ids in its reply, so the body is redacted too. */
function buildSharedResponse(shareContext: ShareContext, response: StoredResponse): AllFieldsListed<StoredResponse> {
  const { status, streamed, interrupted, milliseconds, from } = response;
  const body = shareContext.contentStore.getChunk(response.text);
  const text = addText(shareContext, shareContext.redactor.redactResponse(body.text)).id;
  const headers = Object.fromEntries(Object.entries(response.headers).filter(([name]) => !ACCOUNT_HEADER.test(name)));
  return { status, streamed, interrupted, milliseconds, from, text, headers };
}

/** Copies `nodes` without secrets or sender ids. Each node must come after its parent. */
export function buildSharedNodes(
  shareContext: ShareContext,
  { surface }: Run["setup"],
  nodes: Draft[],
): Pick<Run, "turns" | "drafts"> {
  const requests = new Map<string | null, { whole: string[]; shared: string[]; same: boolean }>();

  /** Replaces the hash of each masked result, since a mismatch means that the user wrote the result. */
  function rehashResults(results: NonNullable<Draft["results"]>, whole: string[], shared: string[]): Draft["results"] {
    const [originalHashes = [], maskedHashes = []] = [whole, shared].map((ids) => {
      const parsed = parseRequest(surface, ids.map(shareContext.contentStore.getChunk));
      const items = parsed.ok ? getResultItems(parsed.value.view) : [];
      return items.slice(-results.length).map(({ text }) => hashText(text));
    });
    return results.map((source) =>
      "hash" in source ? { ...source, hash: maskedHashes[originalHashes.indexOf(source.hash)] ?? source.hash } : source,
    );
  }

  function buildSharedDraft({ id, parentId, request, results, pasted, at: timestamp }: Draft): AllFieldsListed<Draft> {
    const before = requests.get(parentId) ?? { whole: [], shared: [], same: true };
    const whole = applyChunkDelta(before.whole, request);
    const shared = redactRequest(shareContext, whole);
    const same = shared.length === whole.length && shared.every((chunk, index) => chunk === whole[index]);
    requests.set(id, { whole, shared, same });
    const delta = same && before.same ? request : computeChunkDelta(before.shared, shared);
    const sharedResults = same || !results?.length ? results : rehashResults(results, whole, shared);
    return { id, parentId, request: delta, results: sharedResults, pasted, at: timestamp };
  }
  function buildSharedTurn(turn: Turn): AllFieldsListed<Turn> {
    const { endpoint, target, recorded, affinity, chosen, rankings } = turn;
    return {
      ...buildSharedDraft(turn),
      response: buildSharedResponse(shareContext, turn.response),
      endpoint,
      target,
      recorded,
      affinity,
      chosen,
      rankings,
    };
  }

  const turns = nodes.filter(isTurn).map(buildSharedTurn);
  return { turns, drafts: nodes.filter((node) => !isTurn(node)).map(buildSharedDraft) };
}
