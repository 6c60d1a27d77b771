import { buildMemberIndex, joinChunks, type RequestChunk } from "@/lib/core/json/chunks";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { asString } from "@/lib/core/json/value";
import { getBranch } from "@/lib/core/run/branches";
import type { ContentStore } from "@/lib/core/run/content-store";
import { isTurn, type Draft, type Run } from "@/lib/core/run/run";
import type { Setup } from "@/lib/core/run/setup";
import { readReply } from "@/lib/core/surfaces/read-reply";
import { createWeakMemo } from "@/lib/core/util/memo";
import { getPathKeys, listJsonLeaves } from "./json-leaves";
import { getRequestChunks, type SetupContext } from "./share-context";
import { buildSharedSetup } from "./shared-setup";

/** Whether `node` came from a recording, a log or a pasted request, and so holds the text from before any edit. */
export const isImported = (node: Draft): boolean =>
  isTurn(node) ? node.recorded === "history" || node.recorded === "traffic" : node.pasted === true;

const chunkStringsMemo = createWeakMemo<string[]>();
const listWords = (text: string): string[] => text.match(/[\p{L}\p{N}]+/gu) ?? [];

/** Changing one of these replaces no text. */
const SETTING_KEY = /^(model|max_\w+|temperature|top_[pk]|stream|reasoning_effort)$/;

function listStrings(chunk: RequestChunk): string[] {
  return chunkStringsMemo(chunk, [], () => [
    ...new Set(listJsonLeaves(chunk.text).flatMap((leaf) => [leaf.text, ...getPathKeys(leaf.path)])),
  ]);
}

/** Decodes the string literals in `text`, which is not JSON. */
const listLiterals = (text: string): string[] =>
  (text.match(/"[^"\\]*(?:\\.[^"\\]*)*"/g) ?? []).flatMap((literal) => asString(tryParseJson(literal)) ?? []);

/** The keys and values of the requests of `nodes`. */
function getRequestStrings(contentStore: ContentStore, run: Run, ...nodes: Draft[]): Set<string> {
  const [strings, chunks] = [new Set<string>(), new Set<RequestChunk>()];
  for (const node of nodes) {
    const request = getRequestChunks(contentStore, run, node.id);
    const members = buildMemberIndex(request);
    if (!members)
      for (const text of [...request.flatMap(listStrings), ...listLiterals(joinChunks(request))]) strings.add(text);
    for (const [key, indexes] of members ?? []) {
      if (SETTING_KEY.test(key)) continue;
      strings.add(key);
      for (const index of [indexes].flat()) chunks.add(request[index] as RequestChunk);
    }
  }
  return strings.union(new Set(chunks.values().flatMap(listStrings)));
}

/** The nodes of the displayed branch that are shared whatever they hold: all of them, unless `run` has imported nodes. */
export function getRequiredNodes(run: Run): Draft[] {
  return getBranch(run).slice([...run.turns, ...run.drafts].some(isImported) ? -1 : 0);
}

function getReplyStrings(contentStore: ContentStore, run: Run, node: Draft): string[] {
  if (!isTurn(node)) return [];
  const reply = readReply(run.setup.surface, {
    ...node.response,
    body: contentStore.getChunk(node.response.text).text,
  });
  return [reply.text, ...reply.calls.flatMap((call) => listJsonLeaves(call.arguments).map(({ text }) => text))];
}

/** Whether `edited` is `original` with text inserted at one offset. */
function isInsertion(original: string, edited: string): boolean {
  let offset = 0;
  while (offset < original.length && original[offset] === edited[offset]) offset++;
  return edited.includes(original) || (edited.length > original.length && edited.endsWith(original.slice(offset)));
}

const listCatalogStrings = (contentStore: ContentStore, { catalog }: Setup): string[] =>
  listStrings(contentStore.getChunk(catalog));

/** The texts of `setup`, apart from its catalog. */
const listSetupStrings = ({ prompt, system, searchTool }: Setup): string[] => [prompt, system, searchTool.description];

/** The strings of `run`'s setup that an edit of its first request, `firstNode`, replaced. */
function getReplacedSetupStrings(setupContext: SetupContext, run: Run, firstNode: Draft): Set<string> {
  const edited = buildSharedSetup(setupContext, { ...run, leaf: firstNode.id });
  const getStrings = (setup: Setup): Set<string> =>
    new Set([
      ...listSetupStrings(setup),
      ...(edited.catalog === run.setup.catalog ? [] : listCatalogStrings(setupContext.contentStore, setup)),
    ]);
  return getStrings(run.setup).difference(getStrings(edited));
}

/** Whether a text holds a string or a word that an edit replaced. */
export type ReplacedTextPredicate = (text: string) => boolean;

/**
 * Finds the text that the required nodes of `run` lack, and that its displayed branch was edited from: the
 * earlier versions of each of its requests, and what it continues. Returns undefined if there is none.
 */
export function findReplacedText(setupContext: SetupContext, run: Run): ReplacedTextPredicate | undefined {
  const { contentStore } = setupContext;
  const branch = getBranch(run);
  const parentIndex = branch.findLastIndex(isImported);
  const [parent, edits] = [branch[parentIndex], branch.slice(parentIndex + 1)];
  const [edit] = edits;
  if (!edit) return undefined;
  const editStrings = getRequestStrings(contentStore, run, ...getRequiredNodes(run));
  const editWords = new Set([...editStrings].flatMap(listWords));
  const isRetained = (original: string, edited: string): boolean =>
    isInsertion(original, edited) && listWords(original).every((word) => editWords.has(word));
  function findRemovedStrings(original: Set<string>): string[] {
    const added = [...editStrings.difference(original)];
    return [...original.difference(editStrings)].filter((text) => !added.some((each) => isRetained(text, each)));
  }
  const findRemovedFrom = (node: Draft): string[] => findRemovedStrings(getRequestStrings(contentStore, run, node));

  const siblingsByParent = Map.groupBy([...run.turns, ...run.drafts], ({ parentId }) => parentId);
  const getSiblings = ({ parentId }: Draft): Draft[] => siblingsByParent.get(parentId) ?? [];
  const earlierVersions = edits.flatMap((node) =>
    getSiblings(node).filter((each) => !isImported(each) && each.at < node.at),
  );
  // An agent's unrelated requests may share a parent, so the original is the most similar one.
  const [removedFromOriginal] = getSiblings(edit)
    .filter(isImported)
    .map(findRemovedFrom)
    .sort((a, b) => a.length - b.length);
  const continued = removedFromOriginal ? undefined : parent;
  const isOpened = parent !== undefined || removedFromOriginal !== undefined;
  const removedStrings = new Set([
    ...earlierVersions.flatMap(findRemovedFrom),
    ...(removedFromOriginal ?? []),
    ...(continued ? findRemovedFrom(continued) : []),
    ...(isOpened ? [] : findRemovedStrings(getReplacedSetupStrings(setupContext, run, edit))),
  ]);
  removedStrings.delete("");
  // A reply's text and arguments are split or re-encoded in the next request, so they are compared only by word.
  const replyStrings = continued ? getReplyStrings(contentStore, run, continued) : [];
  const removedWords = new Set([...removedStrings, ...replyStrings].flatMap(listWords)).difference(editWords);
  if (removedStrings.size + removedWords.size === 0) return undefined;

  // Words are compared as well as strings, because another request or a reply may quote them in other text.
  const resultByString = new Map<string, boolean>();
  return (text) =>
    resultByString.getOrInsertComputed(
      text,
      () => removedStrings.has(text) || listWords(text).some((word) => removedWords.has(word)),
    );
}

export function holdsReplacedText(
  contentStore: ContentStore,
  run: Run,
  node: Draft,
  isReplaced: ReplacedTextPredicate,
): boolean {
  return [...getRequestStrings(contentStore, run, node), ...getReplyStrings(contentStore, run, node)].some(isReplaced);
}

/** Whether any text of `run` is replaced. `sharedCatalog` is not searched, because the displayed run shares it. */
export function runHoldsReplacedText(
  contentStore: ContentStore,
  run: Run,
  sharedCatalog: string,
  isReplaced: ReplacedTextPredicate,
): boolean {
  const { setup, followUp, turns, drafts } = run;
  const catalogStrings = setup.catalog === sharedCatalog ? [] : listCatalogStrings(contentStore, setup);
  return (
    [followUp, ...listSetupStrings(setup), ...catalogStrings].some(isReplaced) ||
    [...turns, ...drafts].some((node) => holdsReplacedText(contentStore, run, node, isReplaced))
  );
}
