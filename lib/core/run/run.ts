import { getLiteralIds, type ChunkDelta, type TextsById } from "@/lib/core/json/chunks";
import type { TargetMetadata } from "@/lib/core/providers/target";
import type { SearchSettings } from "@/lib/core/search/settings";
import type { SearchMatch } from "@/lib/core/search/tool-search";
import type { MessagesHeaders } from "@/lib/core/surfaces/messages/messages-headers";
import type { TurnResponse } from "@/lib/core/transport/send-request";
import { createRandomId, hashText } from "@/lib/core/util/ids";
import type { Setup } from "./setup";

/** A search's ranking at the time when its result was written. */
export interface Ranking {
  matches: Omit<SearchMatch, "loads">[];
  /** How many of the first `matches` the search loads. Absent in format 2. */
  loadCount?: number;
  searchedTools: number;
  milliseconds: number;
  error?: string;
}

/** The names of the matches that the search loads. */
export function getFoundNames({ matches, loadCount = 0 }: Ranking): string[] {
  return matches.slice(0, loadCount).map(({ name }) => name);
}

/** Where the result of one call came from. */
export type ResultSource =
  | { from: "search"; ranking: Ranking }
  | {
      /** "earlier": the user wrote it for another call with the same arguments. "tool": the tool was run. */
      from: "sample" | "earlier" | "tool";
      /** The hash of the result's text. If the current text has a different hash, the user wrote it. */
      hash: string;
    };

/** A request that has not been sent. Only one that the user has changed is stored; the rest are computed. */
export interface Draft {
  id: string;
  /** The turn that it follows, or null for a first request. */
  parentId: string | null;
  /** The ids of its chunks, as a delta from its parent's. */
  request: ChunkDelta;
  /** One for each call of the parent's reply. Absent where the results were not written here. */
  results?: ResultSource[];
  /** It is a pasted request, just as it was sent. An edit makes a draft without this. */
  pasted?: true;
  /** When it was made or sent, in milliseconds since 1970. */
  at: number;
}

/** A request to store, with the texts that it needs and the document lacks. */
export interface EncodedRequest extends Pick<Draft, "request" | "results"> {
  texts: TextsById;
}

export interface StoredResponse extends Omit<TurnResponse, "body"> {
  /** The id of its body's text. */
  text: string;
}

/** A request and its response. Only its `rankings` ever change. */
export interface Turn extends Draft {
  response: StoredResponse;
  /** The endpoint's id. */
  endpoint: string;
  target: TargetMetadata;
  /**
   * "elsewhere": it came in a link or a file. "history": it was rebuilt from a pasted request, and never sent from here.
   * "traffic": an agent sent it, and it came in a recording or a log.
   */
  recorded?: "elsewhere" | "history" | "traffic";
  /** A hash of the `x-session-affinity` header, if the turn is from an agent's traffic and had one. */
  affinity?: string;
  /** The simulator answered with a call that the user chose, and not with its script's. */
  chosen?: true;
  /** One for each search call of the reply, from when they run until a following turn holds them. */
  rankings?: Ranking[];
}

/** What an endpoint counted when "Measure baseline" sent it every tool once. */
export interface Baseline {
  endpoint: string;
  at: number;
  /** A hash of the model and the tools that were sent; the measurement says nothing about others. */
  sent: string;
  /** That request's prompt tokens, by the endpoint's count and by Deferlab's. */
  prompt: number;
  estimate: number;
}

export interface Run {
  /** Also the conversation's affinity value. */
  id: string;
  setup: Setup;
  turns: Turn[];
  drafts: Draft[];
  /** The last turn or draft of the active branch. */
  leaf: string | null;
  /** What the user has typed to follow the leaf. */
  followUp: string;
  /** Whose rules hold for an opened request: inferred, or chosen since. */
  provider?: string;
  /** The API version and betas of an opened request. Each request of the run is sent with them. */
  headers?: MessagesHeaders;
  baseline?: Baseline;
  /** The settings that answered the searches of format 1 turns, which hold no ranking. */
  search?: SearchSettings;
}

export function createRun(setup: Setup): Run {
  return { id: createRandomId(12), setup, turns: [], drafts: [], leaf: null, followUp: "" };
}

export function isTurn(node: Draft | undefined): node is Turn {
  return node !== undefined && "response" in node;
}

/**
 * Whether `node` was reconstructed from a subsequent request's history. Its real text is unknown, so it is no evidence
 * about the cache.
 */
export function isRebuilt(node: Draft | undefined): boolean {
  return isTurn(node) && node.recorded === "history" && !node.pasted;
}

/** The ids of the texts that a turn or a draft adds to its parent's. */
export function getTextIds(node: Draft): string[] {
  return isTurn(node) ? [...getLiteralIds(node.request), node.response.text] : getLiteralIds(node.request);
}

/** Splits a response into its stored form and its body text, keyed by hash. */
export function storeResponse({ body, ...rest }: TurnResponse): { response: StoredResponse; texts: TextsById } {
  const text = hashText(body);
  return { response: { ...rest, text }, texts: { [text]: body } };
}

/** An opened request's provider applies until a turn is sent from Deferlab. */
export function getOpenedProvider({ provider, turns }: Run): string | undefined {
  return turns.every(({ recorded }) => recorded === "history") ? provider : undefined;
}

export function withOpenedProvider(run: Run, provider: string): Run {
  return { ...run, provider, turns: run.turns.map((turn) => ({ ...turn, target: { provider } })) };
}
