import type { Draft, Turn } from "@/lib/core/run/run";
import type { Setup } from "@/lib/core/run/setup";
import { hashText } from "@/lib/core/util/ids";
import { getUsedTextIds, type PlaygroundDocument } from "./playground";

// Files and links number their texts: hashes would not compress, and would have to be checked on opening anyway.

/** A reference to a missing text is left unchanged. */
function renameTexts(
  playground: PlaygroundDocument,
  getNewId: (text: string, index: number) => string,
): PlaygroundDocument {
  const storedIds = [...getUsedTextIds(playground)].filter((id) => Object.hasOwn(playground.texts, id));
  const names = new Map(storedIds.map((id, index) => [id, getNewId(playground.texts[id] as string, index)]));
  const renameId = (id: string): string => names.get(id) ?? id;

  const renameInSetup = (setup: Setup): Setup => ({ ...setup, catalog: renameId(setup.catalog) });
  const renameInDraft = <Node extends Draft>(node: Node): Node => ({
    ...node,
    request: node.request.map((part) => (typeof part === "string" ? renameId(part) : part)),
  });
  const renameInTurn = (turn: Turn): Turn => ({
    ...renameInDraft(turn),
    response: { ...turn.response, text: renameId(turn.response.text) },
  });

  const runs = playground.runs.map((run) => ({
    ...run,
    setup: renameInSetup(run.setup),
    turns: run.turns.map(renameInTurn),
    drafts: run.drafts.map(renameInDraft),
  }));
  const comparisons = playground.comparisons?.map((comparison) => ({
    ...comparison,
    columns: comparison.columns.map((column) => ({
      ...column,
      setup: renameInSetup(column.setup),
      trials: column.trials.map((trial) => ({ ...trial, turns: trial.turns.map(renameInTurn) })),
    })),
  }));
  const texts = Object.fromEntries(storedIds.map((id) => [renameId(id), playground.texts[id] as string]));
  return { ...playground, runs, ...(comparisons && { comparisons }), texts };
}

/** "0", "1" and so on, in the order of first use. */
export function withNumberedTexts(playground: PlaygroundDocument): PlaygroundDocument {
  return renameTexts(playground, (_, index) => String(index));
}

/** Rekeys every text by its hash, whatever ids the external document uses. */
export function withHashedTexts(playground: PlaygroundDocument): PlaygroundDocument {
  return renameTexts(playground, hashText);
}
