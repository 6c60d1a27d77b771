import { writeCatalogText } from "@/lib/core/catalog/catalog-text";
import { readCatalog } from "@/lib/core/catalog/import/read-catalog";
import type { Tool } from "@/lib/core/catalog/tool";
import { buildMemberIndex, getChunkTexts, joinChunks, type RequestChunk, type TextsById } from "@/lib/core/json/chunks";
import { describeTextError } from "@/lib/core/json/parse-json";
import { toCompactJson } from "@/lib/core/json/write-json";
import { getClientLoading, getInlineTools } from "@/lib/core/methods/client-loading";
import { detectMethodId } from "@/lib/core/methods/methods";
import { computeVisibility } from "@/lib/core/prompt/visibility";
import type { ProviderId } from "@/lib/core/providers/providers";
import { createTarget } from "@/lib/core/providers/target";
import type { ContentStore } from "@/lib/core/run/content-store";
import { parseRequest } from "@/lib/core/run/parse-request";
import { getEntryChunkIndexes, splitRequest } from "@/lib/core/run/request-chunks";
import { createRun, storeResponse, type Run, type Turn } from "@/lib/core/run/run";
import { createSetup, EFFORTS, type Setup } from "@/lib/core/run/setup";
import { isLoader, type RequestView } from "@/lib/core/surfaces/request-view";
import { findSearchTool } from "@/lib/core/surfaces/search-tool";
import { getInitialSystemPrompt, splitToolIndex } from "@/lib/core/surfaces/tool-index";
import { createRandomId, hashText } from "@/lib/core/util/ids";
import { fail, ok, type Result } from "@/lib/core/util/result";
import { computePrefixDelta, splitHistory, type HistoryPrefix } from "./history";
import type { PastedRequest } from "./pasted-requests";

export interface OpenedRuns {
  /** The last run contains the last request, as its draft. */
  runs: Run[];
  texts: TextsById;
  toolCount: number;
  /** The provider of the last request. */
  provider?: ProviderId;
  /** The turn or draft that holds the request pasted before the last. */
  earlierId?: string;
  notes: string[];
}

/** A request in a conversation. Only a `pasted` one is known to have been sent verbatim; the others are inferred. */
interface ConversationRequest extends HistoryPrefix {
  pasted?: boolean;
}

interface PastedConversation {
  request: readonly RequestChunk[];
  view: RequestView;
  prefixes: ConversationRequest[];
  provider: ProviderId;
  headers: PastedRequest["headers"];
}

const getFirstUserText = ({ items }: RequestView): string =>
  items.flatMap((item) => (item.kind === "user" ? item.text : []))[0] ?? "";

const hasSameOpening = (a: RequestView, b: RequestView): boolean =>
  a.surface === b.surface && getFirstUserText(a) === getFirstUserText(b);

/** Whether two requests have the same surface and first user message. */
export function areRelated(contentStore: ContentStore, ...pair: [PastedRequest, PastedRequest]): boolean {
  const [a, b] = pair.map(({ surface, text }) => parseRequest(surface, splitRequest(text).map(contentStore.intern)));
  return Boolean(a?.ok && b?.ok && hasSameOpening(a.value.view, b.value.view));
}

/** Joins the two if `next` continues `previous`, taking the reply to `previous` from the history of `next`. */
function joinConversations(previous: PastedConversation, next: PastedConversation): PastedConversation | undefined {
  const lastIndex = previous.prefixes.length - 1;
  const [sent, implied] = [previous.prefixes[lastIndex], next.prefixes[lastIndex]];
  const continues =
    hasSameOpening(previous.view, next.view) && sent && implied?.reply !== undefined && sent.length === implied.length;
  if (!continues) return undefined;
  const prefixes = [
    ...previous.prefixes.slice(0, lastIndex),
    { ...sent, reply: implied.reply },
    ...next.prefixes.slice(lastIndex + 1),
  ];
  return { ...next, prefixes };
}

function inferSetup(view: RequestView, catalog: string, tools: readonly Tool[]): Setup {
  const base = createSetup(catalog);
  const search = findSearchTool(view);
  const system = view.items.flatMap((item) => (item.kind === "system" ? item.text : [])).join("\n\n");
  const [, index] = splitToolIndex(system);
  const upFront = new Set(view.tools.flatMap(({ name, deferred, nestedFlag }) => (deferred || nestedFlag ? [] : name)));
  for (const { name } of getInlineTools(getClientLoading(view))) upFront.delete(name);
  const cap = view.outputCap ?? 0;
  return {
    ...base,
    surface: view.surface,
    model: view.model || base.model,
    method: detectMethodId(view) ?? base.method,
    prompt: getFirstUserText(view),
    system: getInitialSystemPrompt(view),
    index: index ? "auto" : "none",
    upFront: tools.flatMap(({ name }) => (upFront.has(name) ? name : [])),
    searchTool: search?.description
      ? { name: search.name, description: search.description, parameters: toCompactJson(search.parameters) }
      : { ...base.searchTool, name: search?.name ?? base.searchTool.name },
    outputCap: Number.isSafeInteger(cap) && cap > 0 ? cap : base.outputCap,
    effort: EFFORTS.find((effort) => effort === view.effort) ?? "default",
  };
}

/** The run's texts are added to `texts`. */
export function buildPastedRun(
  setup: Setup,
  prefixes: ConversationRequest[],
  provider: ProviderId,
  texts: TextsById,
): { run: Run; pastedIds: string[] } {
  const ids = prefixes.map(() => createRandomId(6));
  const nodes = prefixes.map((prefix, index) => ({
    id: ids[index] ?? "",
    parentId: ids[index - 1] ?? null,
    request: computePrefixDelta(prefixes[index - 1], prefix),
    ...(prefix.pasted && { pasted: true as const }),
    at: Date.now(),
  }));
  const turns = nodes.slice(0, -1).map((node, index): Turn => {
    const body = prefixes[index]?.reply?.() ?? "";
    const stored = storeResponse({ status: 200, body, headers: {}, milliseconds: 0, from: "endpoint" });
    Object.assign(texts, stored.texts);
    return { ...node, response: stored.response, endpoint: "pasted", target: { provider }, recorded: "history" };
  });
  return {
    run: { ...createRun(setup), provider, turns, drafts: nodes.slice(-1), leaf: ids.at(-1) ?? null },
    pastedIds: ids.filter((_, index) => prefixes[index]?.pasted),
  };
}

/** Returns the request text without the entries that define no tool, which the catalog parser does not need. */
function extractToolSource({ request, view }: PastedConversation): string {
  const entryIndexes = getEntryChunkIndexes(buildMemberIndex(request));
  const definingEntries = new Set(
    view.items.flatMap((item) => (isLoader(item) && item.definitions.length > 0 ? item.path[1] : [])),
  );
  const omittedIndexes = new Set(
    entryIndexes.filter(
      (chunkIndex, index) => index > 0 && !definingEntries.has(index) && !request[chunkIndex]?.text.includes('"tools"'),
    ),
  );
  return joinChunks(request.filter((_, index) => !omittedIndexes.has(index) && !omittedIndexes.has(index + 1)));
}

/**
 * Converts pasted `requests` to runs: each history becomes turns, and a request that continues the previous one joins
 * its run. Parsed chunks are cached in `contentStore`, so displaying the runs does not parse them again.
 */
export async function openRequests(
  contentStore: ContentStore,
  requests: readonly PastedRequest[],
): Promise<Result<OpenedRuns>> {
  const opened: OpenedRuns = { runs: [], texts: {}, toolCount: 0, notes: [] };
  const conversations: PastedConversation[] = [];
  for (const { surface, provider, text, headers } of requests) {
    const request = splitRequest(text).map(contentStore.intern);
    Object.assign(opened.texts, getChunkTexts(request));
    const parsed = parseRequest(surface, request);
    if (!parsed.ok) return fail(`${describeTextError(parsed.error)}.`);
    const prefixes = splitHistory(request, parsed.value).map((prefix) => ({ ...prefix, pasted: !prefix.reply }));
    const current = { request, view: parsed.value.view, prefixes, provider, headers };
    const previous = conversations.at(-1);
    const joined = previous && joinConversations(previous, current);
    conversations.splice(conversations.length - (joined ? 1 : 0), 1, joined ?? current);
  }

  const pasted: string[] = [];
  for (const conversation of conversations) {
    const { view, prefixes, provider } = conversation;
    const catalogResult = await readCatalog([{ text: extractToolSource(conversation) }]);
    if (!catalogResult.ok) return fail(catalogResult.error.message);
    const search = findSearchTool(view);
    const loading = getClientLoading(view);
    const catalogNames = new Set(catalogResult.value.tools.map(({ name }) => name));
    const inlineTools = [
      ...getInlineTools(loading),
      ...computeVisibility(view, createTarget(view.model ?? "", view.surface, { provider })).loaded,
    ].flatMap(({ name, description, parameters }) => (catalogNames.has(name) ? [] : { name, description, parameters }));
    const tools = [...catalogResult.value.tools, ...inlineTools].filter(
      ({ name }) => name !== search?.name && name !== loading.dispatch?.tool.name,
    );
    const text = writeCatalogText(tools);
    const catalog = hashText(text);
    opened.texts[catalog] = text;
    opened.provider = provider;
    opened.toolCount = tools.length;

    const { run, pastedIds } = buildPastedRun(inferSetup(view, catalog, tools), prefixes, provider, opened.texts);
    opened.runs.push({ ...run, headers: conversation.headers });
    pasted.push(...pastedIds);
  }
  const dropped = new Set(requests.flatMap((request) => request.dropped));
  if (dropped.size > 0) opened.notes.push(`Dropped from the body: ${[...dropped].join(", ")}.`);
  return ok({ ...opened, earlierId: pasted.at(-2) });
}
