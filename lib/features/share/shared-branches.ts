import { buildMemberIndex, computeChunkDelta } from "@/lib/core/json/chunks";
import { getBranch, getNodeChunkIds } from "@/lib/core/run/branches";
import { parseRequest } from "@/lib/core/run/parse-request";
import { getEntryChunkIndexes } from "@/lib/core/run/request-chunks";
import { isTurn, type Draft, type Run, type Turn } from "@/lib/core/run/run";
import { computePrefixDelta, splitHistory } from "@/lib/core/traffic/history";
import { hashText } from "@/lib/core/util/ids";
import { getRequiredNodes, holdsReplacedText, isImported, type ReplacedTextPredicate } from "./replaced-text";
import { addText, getRequestChunks, type ShareContext, type ShareOptions } from "./share-context";

export const wasSent = (node: Draft): boolean => isTurn(node) && node.recorded !== "history";

/**
 * Returns the turns that `node`'s history implies after `ancestor`, followed by `node`. Identical histories get identical
 * turn ids.
 */
function rebuildHistory(
  shareContext: ShareContext,
  run: Run,
  node: Draft,
  templateTurn: Turn,
  ancestor?: Draft,
): Draft[] {
  const request = getRequestChunks(shareContext.contentStore, run, node.id);
  const parsed = parseRequest(run.setup.surface, request);
  if (!parsed.ok) return [{ ...node, parentId: null, request: request.map(({ id }) => id), results: undefined }];
  let parentId = ancestor?.id ?? null;
  const ancestorRequest = getRequestChunks(shareContext.contentStore, run, parentId);
  const ancestorLength = ancestor ? Math.max(1, getEntryChunkIndexes(buildMemberIndex(ancestorRequest)).length) : 0;
  const prefixes = splitHistory(request, parsed.value).filter(({ reply, length }) => !reply || length > ancestorLength);
  return prefixes.map((prefix, index) => {
    let delta = computePrefixDelta(prefixes[index - 1], prefix);
    // Without a previous prefix, the delta holds only literal ids.
    if (index === 0) delta = computeChunkDelta(getNodeChunkIds(run, parentId), delta as string[]);
    const linkFields = { parentId, request: delta };
    if (!prefix.reply) return { ...node, ...linkFields };
    const text = addText(shareContext, prefix.reply()).id;
    const id = (parentId = hashText(JSON.stringify([linkFields, text])));
    const response = { status: 200, text, headers: {}, milliseconds: 0, from: "endpoint" as const };
    const { at: timestamp, endpoint, target } = templateTurn;
    return { id, ...linkFields, at: timestamp, response, endpoint, target, recorded: "history" };
  });
}

/**
 * Returns the turns and drafts of `run` to share. A node that holds replaced text is omitted with its imported and unsent
 * descendants, and the history of a branch that needs it is rebuilt from that branch's own request.
 */
export function getSharedBranches(
  shareContext: ShareContext,
  run: Run,
  options: ShareOptions,
  isReplaced: ReplacedTextPredicate | undefined,
): Draft[] {
  const nodes = options.noOthers ? getBranch(run) : [...run.turns, ...run.drafts];
  if (!isReplaced) return nodes;
  const isRedacted = (node: Draft): boolean => holdsReplacedText(shareContext.contentStore, run, node, isReplaced);
  const requiredNodes = new Set(getRequiredNodes(run));

  const shared = new Map<string, Draft>();
  /** Maps the id of each omitted node to its nearest shared ancestor. */
  const omitted = new Map<string | null, { node: Draft; ancestor?: Draft }>();
  for (const node of nodes) {
    const omittedParent = omitted.get(node.parentId);
    const needsParent = isImported(node) || !isTurn(node);
    if (!requiredNodes.has(node) && ((omittedParent && needsParent) || isRedacted(node))) {
      omitted.set(node.id, {
        node,
        ancestor: omittedParent ? omittedParent.ancestor : shared.get(node.parentId ?? ""),
      });
      continue;
    }
    const added = omittedParent
      ? rebuildHistory(shareContext, run, node, omittedParent.node as Turn, omittedParent.ancestor)
      : [node];
    for (const each of added) shared.set(each.id, each);
  }
  for (const { node } of omitted.values()) shareContext.omittedNodes.add(node);
  return [...shared.values()];
}
