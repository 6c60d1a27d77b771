import { applyChunkDelta, buildMemberIndex, joinChunks, type RequestChunk } from "@/lib/core/json/chunks";
import { getRootSpan, scanEntries } from "@/lib/core/json/scan";
import type { JsonPath } from "@/lib/core/json/value";
import type { ContentStore } from "@/lib/core/run/content-store";
import { declareTools } from "@/lib/core/run/declare-tools";
import { parseRequest } from "@/lib/core/run/parse-request";
import type { Run } from "@/lib/core/run/run";
import { hashArguments } from "@/lib/core/run/saved-results";
import { isByModel, type ConversationItem } from "@/lib/core/surfaces/request-view";
import { groupDeltaFragments } from "@/lib/core/traffic/mask-secrets";
import { formatCount } from "@/lib/core/util/numbers";
import { getPathKeys, listJsonLeaves, type JsonLeaf } from "./json-leaves";

// Every leaf of every request and reply is collected. What Deferlab knows of a surface only chooses its category.

const CATEGORIES = ["tools", "systems", "prompts", "results", "replies", "attachments", "fields"] as const;
type Category = (typeof CATEGORIES)[number];
/** `resultTexts` and `argumentHashes` identify the saved results that the requests use. */
export type RunTexts = Record<Category | "resultTexts" | "argumentHashes", Set<string>>;

/** A string whose path has only these keys is a message's text, and is listed without its path. */
const CONTENT_KEY =
  /^(messages|input|system|instructions|choices|message|response|item|part|content|output|text|thinking|summary|reasoning(_content)?)$/;
/** The structure of a message, which nobody wrote. */
const STRUCTURE_KEY = /^(role|type|(tool_call_|tool_use_|call_)?id|status|index|finish_reason|logprobs)$/;
const ARGUMENTS_KEY = /^(input|arguments)$/;
/** The members of a reply or an event that hold output. Others are usage, ids and echoed settings. */
const OUTPUT_KEY = /^(choices|content|output|item|part|content_block|delta|text|arguments|error)$/;
const ENCODED_DATA = /^(data:[^,\s]{0,100},)?[A-Za-z\d+/_-]{500}[A-Za-z\d+/_=-]*$/;

function formatLeaf({ path, json, text }: JsonLeaf): string {
  const keys = getPathKeys(path);
  const labelStart = keys.findIndex((key) => !CONTENT_KEY.test(key));
  if (labelStart < 0) return text;
  const value = ENCODED_DATA.test(text) ? `${text.slice(0, 40)}… (${formatCount(text.length)} characters)` : json;
  return `${keys.slice(labelStart).join(".")}: ${value}`;
}

function isStructure({ path }: JsonLeaf): boolean {
  const keys = getPathKeys(path).slice(1);
  return STRUCTURE_KEY.test(keys.at(-1) ?? "") && !keys.some((key) => ARGUMENTS_KEY.test(key));
}

const AUTHOR_NAMES: Partial<Record<Category, string>> = {
  replies: "the model",
  results: "a tool",
  prompts: "the user",
};
const ITEM_CATEGORIES: Partial<Record<ConversationItem["kind"], Category>> = {
  system: "systems",
  result: "results",
  addition: "tools",
};
const getCategory = (item: ConversationItem): Category =>
  ITEM_CATEGORIES[item.kind] ?? (isByModel(item) ? "replies" : "prompts");
const startsWith = (path: JsonPath, prefix: JsonPath): boolean => prefix.every((key, index) => key === path[index]);

/** Lists each entry of a catalog or a `tools` array as it is written. */
export function listToolEntries(text: string): string[] {
  if (!text.trimStart().startsWith("[")) return [text];
  return scanEntries(text, getRootSpan(text)).map(({ value }) =>
    text.slice(value.start, value.end).replace(/\n\s*/g, ""),
  );
}

/** `items` are the conversation items inside the chunk at `path`. */
function collectChunk(runTexts: RunTexts, { text }: RequestChunk, path: JsonPath, items: ConversationItem[]): void {
  const attachmentLines = new Map<ConversationItem, string[]>();
  for (const leaf of listJsonLeaves(text, path)) {
    const owners = items.filter((item) => startsWith(leaf.path, item.path));
    const attachment = owners.find(({ kind }) => kind === "attachment");
    const owner = owners.at(-1) ?? items[0];
    if (attachment) attachmentLines.getOrInsert(attachment, []).push(formatLeaf(leaf));
    else runTexts[owner && !isStructure(leaf) ? getCategory(owner) : "fields"].add(formatLeaf(leaf));
  }
  for (const item of items) {
    if (item.kind === "call") runTexts.argumentHashes.add(hashArguments(item.call));
    if (item.kind === "result") runTexts.resultTexts.add(item.text);
    if (item.kind !== "attachment") continue;
    const result = items.find((other) => other.kind === "result" && startsWith(item.path, other.path));
    const lines = [`From ${AUTHOR_NAMES[getCategory(result ?? item)]}`, ...(attachmentLines.get(item) ?? [])];
    runTexts.attachments.add(lines.join("\n"));
  }
}

function collectReply(runTexts: RunTexts, body: string, isStreamed: boolean): void {
  const lines = isStreamed ? body.split(/\r?\n/).map((line) => line.replace(/^data: ?/, "")) : [body];
  const fragmentGroups = isStreamed ? groupDeltaFragments(body).map((group) => group.map(({ text }) => text)) : [];
  const fragments = new Set(fragmentGroups.flat());
  const joinedTexts = fragmentGroups.map((group) => listJsonLeaves(`"${group.join("")}"`)[0]?.text ?? "");
  for (const text of joinedTexts) runTexts.replies.add(text);
  for (const leaf of [...new Set(lines)].flatMap((line) => listJsonLeaves(line))) {
    if (leaf.path.includes("delta") && fragments.has(leaf.json.slice(1, -1))) continue;
    const rootKey = getPathKeys(leaf.path).find((key) => key !== "response") ?? "";
    const isOutput = OUTPUT_KEY.test(rootKey) && !isStructure(leaf) && !/^(null|\[\]|\{\})$/.test(leaf.json);
    if (isOutput) runTexts.replies.add(formatLeaf(leaf));
    else runTexts.fields.add(leaf.path.length > 0 ? `${getPathKeys(leaf.path).join(".")}: ${leaf.json}` : leaf.text);
  }
}

/** Collects every distinct text of these runs' requests and replies. */
export function collectRunTexts(contentStore: ContentStore, runs: Pick<Run, "setup" | "turns" | "drafts">[]): RunTexts {
  const keys = [...CATEGORIES, "resultTexts", "argumentHashes"];
  const runTexts = Object.fromEntries(keys.map((key) => [key, new Set()])) as RunTexts;
  const visitedIdsByKey = new Map<string, Set<string>>();

  function collectRequest({ surface }: Run["setup"], request: RequestChunk[]): void {
    const [parsed, memberIndex] = [parseRequest(surface, request), buildMemberIndex(request)];
    if (!parsed.ok || !memberIndex) return void runTexts.prompts.add(joinChunks(request));
    for (const [key, indexes] of memberIndex) {
      const visitedIds = visitedIdsByKey.getOrInsert(key, new Set());
      [indexes].flat().forEach((chunkIndex, entryIndex) => {
        const chunk = request[chunkIndex] as RequestChunk;
        if (visitedIds.has(chunk.id)) return;
        visitedIds.add(chunk.id);
        const path = Array.isArray(indexes) ? [key, entryIndex] : [key];
        const items = parsed.value.view.items.filter((item) => startsWith(item.path, path));
        if (key === "tools") for (const entry of listToolEntries(chunk.text)) runTexts.tools.add(entry);
        else collectChunk(runTexts, chunk, path, items);
      });
    }
  }

  for (const { setup, turns, drafts } of runs) {
    // The `tools` that the setup declares repeat its catalog and search tool, which are listed with the setup.
    visitedIdsByKey.getOrInsert("tools", new Set()).add(declareTools(contentStore, setup).tools?.id ?? "");
    const requests = new Map<string | null, string[]>();
    for (const { id, parentId, request } of [...turns, ...drafts]) {
      const ids = applyChunkDelta(requests.get(parentId) ?? [], request);
      requests.set(id, ids);
      collectRequest(setup, ids.map(contentStore.getChunk));
    }
    for (const { response } of turns)
      collectReply(runTexts, contentStore.getChunk(response.text).text, response.streamed === true);
  }
  return runTexts;
}
