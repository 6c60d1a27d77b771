import { applyChunkDelta } from "@/lib/core/json/chunks";
import { getTextIds, type Draft } from "@/lib/core/run/run";
import { LIMITS } from "@/lib/core/util/limits";
import { formatCount, sumBy, sumValues } from "@/lib/core/util/numbers";
import { getCatalogIds, type PlaygroundDocument } from "./playground";

// A delta can copy its parent's chunks many times, so a small document could expand beyond available memory.

/**
 * A draft may exceed the send limit. One that is longer than both this and all texts combined can only consist of
 * repeats.
 */
const MAX_REQUEST_LENGTH = 2 * LIMITS.textBytes;
/** Limit across all requests. One conversation of 4,000 turns has about this many chunks. */
const MAX_TOTAL_CHUNKS = 32_000_000;

/** The sets of turns and drafts within which a `parentId` is looked up. */
function getNodeTrees({ runs, comparisons = [] }: PlaygroundDocument): Draft[][] {
  const trials = comparisons.flatMap(({ columns }) => columns).flatMap((column) => column.trials);
  return [...runs.map(({ turns, drafts }) => [...turns, ...drafts]), ...trials.map(({ turns }) => turns)];
}

/** Returns an error message if any request or response cannot be reconstructed. */
export function checkRequests(playground: PlaygroundDocument): string | undefined {
  const lengths = new Map(Object.entries(playground.texts).map(([id, { length }]) => [id, length]));
  if ([...getCatalogIds(playground)].some((id) => !lengths.has(id)))
    return "It is damaged: a run's catalog is missing.";
  const maxLength = Math.max(MAX_REQUEST_LENGTH, sumValues([...lengths.values()]));
  let chunkCount = 0;

  for (const nodes of getNodeTrees(playground)) {
    if (new Set(nodes.map(({ id }) => id)).size < nodes.length) return "It is damaged: two turns have the same id.";
    const children = Map.groupBy(nodes, ({ parentId }) => parentId);
    const unreached = new Set(nodes);
    const stack: [parentId: string | null, parentChunkIds: string[]][] = [[null, []]];
    for (let next = stack.pop(); next; next = stack.pop()) {
      const [parentId, parentChunkIds] = next;
      for (const node of children.get(parentId) ?? []) {
        const errorPrefix = `It is damaged: the turn “${node.id}”`;
        const missing = getTextIds(node).find((id) => !lengths.has(id));
        if (missing !== undefined) return `${errorPrefix} needs the text “${missing}”, which is missing.`;
        for (const part of node.request) {
          if (typeof part !== "string" && part[0] + part[1] > parentChunkIds.length)
            return `${errorPrefix} copies chunks that the previous request does not have.`;
          chunkCount += typeof part === "string" ? 1 : part[1];
        }
        if (chunkCount > MAX_TOTAL_CHUNKS)
          return `Its requests together have more than the limit of ${formatCount(MAX_TOTAL_CHUNKS)} chunks.`;
        const ids = applyChunkDelta(parentChunkIds, node.request);
        if (sumBy(ids, (id) => lengths.get(id) ?? 0) > maxLength) {
          return `${errorPrefix} expands to more than ${MAX_REQUEST_LENGTH / 2 ** 20} MB.`;
        }
        unreached.delete(node);
        stack.push([node.id, ids]);
      }
    }
    const [unreachableNode] = unreached;
    if (unreachableNode)
      return `It is damaged: the turns before “${unreachableNode.id}” form a cycle, or one of them is missing.`;
  }
}
