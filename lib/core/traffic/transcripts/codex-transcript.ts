import { qualifyMcpName } from "@/lib/core/agents/agent";
import type { TokenUsage } from "@/lib/core/cache/token-usage";
import { asArray, asCount, asObject, asString, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { findCodeCalls } from "@/lib/core/methods/code-mode";
import { readTools } from "@/lib/core/surfaces/read-tools";
import { countBilledCalls } from "@/lib/core/surfaces/responses/read-responses";
import {
  NO_TOOLS,
  stripAgentNotes,
  withLoadedTools,
  type Transcript,
  type TranscriptFormat,
  type TranscriptReader,
  type TranscriptSanitizer,
  type TranscriptTools,
  type TranscriptTurn,
} from "./transcript";

// The format was read from the rollout files of Codex 0.182.0.

const CODE_TOOL = "exec";
const DEFERRAL_NOTE = "<tools>\nDeferred tool namespaces:";
/** A project's instructions are sent as a user message. */
const INSTRUCTIONS_HEADING = "# AGENTS.md";

function readUsage(value: JsonValue | undefined): TokenUsage | undefined {
  const { input_tokens, cached_input_tokens, cache_write_input_tokens, output_tokens } = asObject(value) ?? {};
  const prompt = asCount(input_tokens);
  if (prompt === undefined) return undefined;
  const [cached = 0, output = 0] = [asCount(cached_input_tokens), asCount(output_tokens)];
  return { prompt, cached, written: asCount(cache_write_input_tokens), output };
}

function createReader({
  sanitizeText,
  sanitizeTitle,
  sanitizeName,
  internTool,
}: TranscriptSanitizer): TranscriptReader {
  const transcript: Transcript = {
    agentId: "codex",
    surface: "responses",
    kind: "main",
    title: "",
    method: "none",
    turns: [],
  };
  let [tools, model, compacted, hasUsageRecords] = [NO_TOOLS, "", false, false];
  let rootSessionId: string | undefined;
  let previousTotal: number | undefined;
  /** The calls of OpenAI's own tools in the pending turn. */
  const hostedCalls: JsonObject[] = [];
  /** A reply's items precede its usage. */
  let pendingTurn: TranscriptTurn | undefined;
  let lastSearch: { turn: TranscriptTurn; query: string } | undefined;

  const getPendingTurn = (): TranscriptTurn =>
    (pendingTurn ??= { key: "", at: NaN, model, tools, calls: [], searchCount: 0, compacted });

  function completeTurn(
    key: string,
    timestamp: JsonValue | undefined,
    usage: TokenUsage | undefined,
  ): "read" | "damaged" {
    if (!usage) return "damaged";
    usage.billedCalls = countBilledCalls({ output: hostedCalls.splice(0) });
    transcript.turns.push(Object.assign(getPendingTurn(), { key, at: Date.parse(asString(timestamp) ?? ""), usage }));
    [pendingTurn, compacted] = [undefined, false];
    return "read";
  }

  const readDefinitions = (value: JsonValue | undefined): TranscriptTools["loaded"] =>
    readTools(value).map(({ name, namespace, description, parameters }) =>
      internTool({ name: qualifyMcpName({ name, namespace }), description, parameters }),
    );

  function readMessage({ role, content }: JsonObject): void {
    if (role !== "developer" && (role !== "user" || transcript.title)) return;
    const texts = asArray(content).map((part) => asString(asObject(part)?.text) ?? "");
    if (role === "user") {
      const typed = texts.map(stripAgentNotes).find((text) => text && !text.startsWith(INSTRUCTIONS_HEADING));
      transcript.title = sanitizeTitle(typed ?? "");
    } else if (transcript.method === "none" && texts.some((text) => text.startsWith(DEFERRAL_NOTE)))
      transcript.method = "native";
  }

  function readItem(item: JsonObject): void {
    const { type, name } = item;
    if (type === "message") readMessage(item);
    else if (type === "web_search_call" || type === "image_generation_call") hostedCalls.push(item);
    else if (type === "additional_tools") {
      tools = { ...tools, upFront: readDefinitions(item.tools) };
      if (tools.upFront.some((tool) => tool.name === CODE_TOOL)) transcript.method = "code-mode";
    } else if (type === "tool_search_call") {
      lastSearch = { turn: getPendingTurn(), query: asString(asObject(item.arguments)?.query) ?? "" };
      lastSearch.turn.searchCount++;
      if (transcript.method === "none") transcript.method = "native";
    } else if (type === "tool_search_output") {
      const found = readDefinitions(item.tools);
      if (lastSearch && found.length === 0) lastSearch.turn.missedQuery = sanitizeText(lastSearch.query);
      tools = withLoadedTools(tools, found);
    } else if ((type === "function_call" || type === "custom_tool_call") && typeof name === "string") {
      const codeCalls = name === CODE_TOOL ? findCodeCalls(asString(item.input) ?? "") : [];
      getPendingTurn().calls.push(
        ...[qualifyMcpName({ name, namespace: asString(item.namespace) }), ...codeCalls].map(sanitizeName),
      );
    }
  }

  /** `message` is the summary that the last request returned. It is empty if the server compacted the history. */
  function readCompaction({ message }: JsonObject): void {
    const turn = transcript.turns.at(-1);
    if (turn && message) turn.isSummaryRequest = true;
    [tools, compacted] = [{ ...tools, loaded: [] }, true];
  }

  /** The only usage in older files. Codex repeats the event, with the same total, when only its rate limits change. */
  function readTokenCount({ info }: JsonObject, timestamp: JsonValue | undefined): "read" | "damaged" {
    const { total_token_usage, last_token_usage } = asObject(info) ?? {};
    const total = readUsage(total_token_usage)?.prompt;
    if (hasUsageRecords || !total || total === previousTotal) return "read";
    previousTotal = total;
    return completeTurn(`${rootSessionId} ${total}`, timestamp, readUsage(last_token_usage));
  }

  return {
    readRow({ type, timestamp, payload: value }) {
      const payload = asObject(value) ?? {};
      if (type === "response_item") readItem(payload);
      else if (type === "event_msg")
        return payload.type === "token_count" ? readTokenCount(payload, timestamp) : "read";
      else if (type === "token_usage_record") {
        hasUsageRecords = true;
        // An endpoint may repeat a response id, but the turn's running total differs.
        const turnTotal = readUsage(payload.turn_token_usage)?.prompt;
        const key = `${asString(payload.turn_id)} ${asString(payload.response_id ?? timestamp)} ${turnTotal}`;
        return completeTurn(key, timestamp, readUsage(payload.usage));
      } else if (type === "turn_context") model = sanitizeName(asString(payload.model) ?? model);
      else if (type === "compacted") readCompaction(payload);
      else if (type === "session_meta") {
        // A fork has its own row first, and then its ancestors'.
        if (rootSessionId === undefined && asObject(payload.source)?.subagent !== undefined)
          transcript.kind = "subagent";
        rootSessionId = asString(payload.forked_from_id ?? payload.id) ?? "";
      } else if (type !== "world_state") return "unknown";
      return "read";
    },
    getTranscripts: () => [transcript],
  };
}

export const codexTranscriptFormat: TranscriptFormat = {
  firstRowPattern: /^\s*\{[^{]*"type":\s*"session_meta"/,
  matchesRow: ({ type, payload }) =>
    ["session_meta", "response_item", "event_msg"].some((each) => each === type) && asObject(payload) !== undefined,
  createReader,
};
