import type { EXAMPLE_CATALOGS } from "@/lib/core/catalog/examples/example-catalogs";
import type { View } from "@/lib/core/document/playground";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { removeValue, renameKey, setValue } from "@/lib/core/json/splice";
import { asObject } from "@/lib/core/json/value";
import type { Setup } from "@/lib/core/run/setup";
import { readTools } from "@/lib/core/surfaces/read-tools";

export const EXAMPLE_GROUPS = ["How it works", "When it goes wrong quietly", "The documented 400s"] as const;

export interface PlaygroundExample {
  /** Stored in a document's `example` field. */
  id: string;
  group: (typeof EXAMPLE_GROUPS)[number];
  title: string;
  summary: string;
  lookFor: string;
  catalog: keyof typeof EXAMPLE_CATALOGS;
  /** Index into the catalog's `prompts`. */
  prompt?: number;
  setup?: Partial<Setup>;
  /** Setup overrides for a second run, which is run to its end for comparison with the first. */
  beside?: Partial<Setup>;
  view?: Partial<View>;
  /** The number of turns that are sent to the simulator before the example opens. */
  sent?: number;
  /** A deliberately incorrect edit of the request at `turnIndex`. */
  mistake?: { turnIndex: number; editRequest(request: string): string };
}

const SYSTEM_PROMPT_WITH_TIME = "You are a helpful assistant. The time is 09:41.";

function nestFlags(request: string): string {
  const flagged = readTools(asObject(tryParseJson(request))?.tools).filter(({ deferred }) => deferred);
  return flagged.reduce(
    (text, { path }) =>
      setValue(removeValue(text, [...path, "defer_loading"]), [...path, "function", "defer_loading"], true),
    request,
  );
}

export const PLAYGROUND_EXAMPLES: readonly PlaygroundExample[] = [
  {
    id: "basic",
    group: "How it works",
    title: "The basic flow",
    summary: "The model searches a company's tools, loads the one that it needs and calls it.",
    lookFor:
      "Press Step three times. The model searches, a tool_reference loads create_refund, and the model calls it. The chart shows how much of the catalog never entered the prompt.",
    catalog: "company",
  },
  {
    id: "two-searches",
    group: "How it works",
    title: "Several servers, two searches",
    summary: "One request needs a tool from orders, then one from chat.",
    lookFor:
      "Run to end. The model searches once for track_shipment on orders and again for post_message on chat. Each search costs a request, and what the first one loaded stays in the prompt.",
    catalog: "company",
    prompt: 1,
  },
  {
    id: "responses",
    group: "How it works",
    title: "The same flow on Responses",
    summary: "No flag and no references: the client returns whole definitions.",
    lookFor:
      "Step once. The request declares no deferred tools, and the next one carries their definitions in tool_search_output.",
    catalog: "company",
    setup: { surface: "responses" },
  },
  {
    id: "growing-list",
    group: "How it works",
    title: "Why not just add the tool to the list?",
    summary: "A growing list loses the cache at each load. Native loading keeps it.",
    lookFor:
      "Press Present. Each search adds its matches to tools, at the start of the prompt, so all that follows is billed in full again. The other run makes the same calls natively, and keeps the cache throughout.",
    catalog: "company",
    prompt: 1,
    setup: { method: "growing-list" },
    beside: { method: "native" },
  },
  {
    id: "too-small",
    group: "How it works",
    title: "Too small to be worth deferring",
    summary: "The weather example: two short tools, both deferred.",
    lookFor:
      "Run to end. It works, but the chart shows more prompt tokens than sending every tool: the search tool, the tool index and the extra request cost more than the two schemas.",
    catalog: "weather",
  },
  {
    id: "ignored-flag",
    group: "When it goes wrong quietly",
    title: "A model that ignores the flag",
    summary: "GLM 5.2 answers 200 on Chat Completions, with every schema in the prompt.",
    lookFor:
      "Run to end. Nothing fails, yet the model calls create_refund without searching, and the first request is larger than sending every tool. Switch to Responses, where this model does defer.",
    catalog: "company",
    setup: { model: "zai-org/GLM-5.2" },
  },
  {
    id: "never-restores",
    group: "When it goes wrong quietly",
    title: "A reference that never restores",
    summary: "On Messages, GLM 5.3 Fast hides a schema and does not bring it back.",
    lookFor:
      "Run to end. The search finds create_refund and the reference is correct, but the schema never enters the prompt, so the tool is never called. Switch to Chat Completions, where it works.",
    catalog: "company",
    setup: { model: "zai-org/GLM-5.3-Fast", surface: "messages" },
    view: { inspectorTab: "model" },
  },
  {
    id: "not-callable",
    group: "When it goes wrong quietly",
    title: "A definition that cannot be called",
    summary: "On Responses, Kimi K3 searches, but what you return never becomes a tool.",
    lookFor:
      "Run to end. The result holds the whole definition of create_refund, and the model still cannot call it. The Dispatcher method works on the same surface.",
    catalog: "company",
    setup: { model: "moonshotai/Kimi-K3", surface: "responses" },
  },
  {
    id: "never-searches",
    group: "When it goes wrong quietly",
    title: "A model that never searches",
    summary: "On Responses, GLM 5.3 Fast does not call tool_search.",
    lookFor:
      "Run to end. The request succeeds with no search, so create_refund is never loaded. The Dispatcher method declares the search as a plain function, which this model does call.",
    catalog: "company",
    setup: { model: "zai-org/GLM-5.3-Fast", surface: "responses" },
  },
  {
    id: "nested-flag",
    group: "When it goes wrong quietly",
    title: "The flag in the wrong place",
    summary: "defer_loading is inside function, where Baseten does not read it.",
    lookFor:
      "Step. Nothing fails, but every schema is in the prompt and the model has no need to search. The fix below the request moves the flag beside function.",
    catalog: "company",
    mistake: { turnIndex: 0, editRequest: nestFlags },
  },
  {
    id: "ignored-hosted-search",
    group: "When it goes wrong quietly",
    title: "A hosted search that nobody runs",
    summary: "A request written for Anthropic's own search, sent to a Baseten model.",
    lookFor:
      "Step. The flag hides the schemas, the search tool is ignored, and the model has no way to reach create_refund. Choose the Native method, where your code searches.",
    catalog: "company",
    setup: { surface: "messages", method: "hosted" },
  },
  {
    id: "bare-search",
    group: "When it goes wrong quietly",
    title: "A search with empty arguments",
    summary: "On Responses, tool_search is declared with no description or parameters.",
    lookFor:
      "Step. The search has no query parameter, so the model sends {}, and Deferlab searches for your message instead. The fix below the request gives the search its parameters.",
    catalog: "company",
    setup: { surface: "responses" },
    mistake: {
      turnIndex: 0,
      editRequest: (request) => setValue(request, ["tools", 0], { type: "tool_search", execution: "client" }),
    },
  },
  {
    id: "broken-cache",
    group: "When it goes wrong quietly",
    title: "A broken cache",
    summary: "The time in the system prompt changes between two requests.",
    lookFor:
      "The Changes tab shows that the time went from 09:41 to 09:42. Press Step: little of turn 2 is cached. On branch 1 the time stays the same, so the cache is kept.",
    catalog: "company",
    setup: { system: SYSTEM_PROMPT_WITH_TIME },
    view: { inspectorTab: "changes" },
    sent: 2,
    mistake: { turnIndex: 1, editRequest: (request) => request.replace("09:41", "09:42") },
  },
  {
    id: "no-tool-name",
    group: "The documented 400s",
    title: "A reference without tool_name",
    summary: "The search works, and the request after it fails.",
    lookFor:
      "The reference in the next request says name where Chat Completions needs tool_name. Step to get the 400, then apply the fix below the request and step again.",
    catalog: "weather",
    sent: 1,
    mistake: {
      turnIndex: 1,
      editRequest: (request) => renameKey(request, ["messages", 3, "content", 0, "tool_name"], "name"),
    },
  },
  {
    id: "all-deferred",
    group: "The documented 400s",
    title: "Every tool deferred",
    summary: "Messages needs one tool up front, and here even the search tool is deferred.",
    lookFor:
      "The search tool has defer_loading too. Step to get “At least one tool must have defer_loading=false”, then apply the fix below the request and step again.",
    catalog: "weather",
    setup: { surface: "messages" },
    mistake: { turnIndex: 0, editRequest: (request) => setValue(request, ["tools", 0, "defer_loading"], true) },
  },
  {
    id: "cache-control",
    group: "The documented 400s",
    title: "cache_control on a deferred tool",
    summary: "Marking the last tool for caching is a common habit, and Messages refuses it here.",
    lookFor:
      "The last tool, get_stock_price, has both defer_loading and cache_control. Step to get the 400, then apply the fix below the request and step again.",
    catalog: "weather",
    setup: { surface: "messages" },
    mistake: {
      turnIndex: 0,
      editRequest: (request) => setValue(request, ["tools", 2, "cache_control"], { type: "ephemeral" }),
    },
  },
];
