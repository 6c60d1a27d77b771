import { getBilledUsage } from "@/lib/core/cache/predict-usage";
import { asArray, asObject, asString, isObject, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { readMessagesUsage } from "@/lib/core/surfaces/messages/read-messages";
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

// The format is undocumented. It was read from Claude Code 2.1.361.

const SEARCH_TOOL = "ToolSearch";
/** The model of a message that Claude Code wrote itself. */
const SYNTHETIC_MODEL = "<synthetic>";
/** The `agentId` of the rows that describe a session's side requests. */
const SIDE_REQUEST_AGENT_ID = "model-calls";
/** Rows that hold no usage, or repeat that of the `assistant` rows. */
const IGNORED_ROW_TYPES = new Set(
  `agent-name ai-title api-request api-request-blob api-request-route api-request-shape atis-latch call-started
  cost-state custom-title file-history-snapshot last-prompt mode permission-mode progress queue-operation
  summary tools-used`.split(/\s+/),
);

/** The main conversation of a file, or a subagent's. */
interface Thread {
  transcript: Transcript;
  tools: TranscriptTools;
  compacted: boolean;
}

const getBlocks = (message: JsonValue | undefined): JsonObject[] => {
  const content = asObject(message)?.content;
  return typeof content === "string" ? [{ type: "text", text: content }] : asArray(content).filter(isObject);
};

function createReader({
  sanitizeText,
  sanitizeTitle,
  sanitizeName,
  internTool,
}: TranscriptSanitizer): TranscriptReader {
  const threads = new Map<string | undefined, Thread>();
  const turnsByReply = new Map<string, TranscriptTurn>();
  const callIds = new Set<JsonValue>();
  let sideRequestModel = "";

  function getThread({ isSidechain, agentId }: JsonObject): Thread {
    const kind = isSidechain !== true ? "main" : agentId === SIDE_REQUEST_AGENT_ID ? "side" : "subagent";
    return threads.getOrInsertComputed(kind === "main" ? undefined : (asString(agentId) ?? ""), () => ({
      transcript: { agentId: "claude", surface: "messages", kind, title: "", method: "none", turns: [] },
      tools: NO_TOOLS,
      compacted: false,
    }));
  }

  const readTools = (entries: JsonValue | undefined): TranscriptTools["upFront"] =>
    asArray(entries).flatMap((entry) => {
      const { name, description, input_schema } = asObject(asObject(entry)?.schema ?? entry) ?? {};
      if (typeof name !== "string" || name === SEARCH_TOOL) return [];
      return internTool({ name, description: asString(description) ?? "", parameters: asObject(input_schema) ?? {} });
    });

  /** A side request has one attachment with what was `sent`, and then one with what `came`. */
  function readSideRequest(row: JsonObject, { sent, came, source }: JsonObject, thread: Thread): void {
    sideRequestModel = sanitizeName(asString(asObject(sent)?.model) ?? sideRequestModel);
    thread.transcript.title ||= sanitizeName(asString(source) ?? "");
    const usage = getBilledUsage(readMessagesUsage(asObject(came) ?? {}));
    if (usage) addTurn(thread, `${asString(row.uuid ?? row.timestamp)}`, row, sideRequestModel).usage = usage;
  }

  function readAttachment(row: JsonObject, thread: Thread): void {
    const attachment = asObject(row.attachment) ?? {};
    const { type, tools, entries, addedNames } = attachment;
    if (type === "model_call" && thread.transcript.kind === "side") readSideRequest(row, attachment, thread);
    else if (type === "deferred_tools_delta" && asArray(addedNames).length > 0) thread.transcript.method = "native";
    else if (type === "deferred_tools_record") thread.tools = withLoadedTools(thread.tools, readTools(entries));
    else if (type === "prompt_snapshot" && tools) thread.tools = { ...thread.tools, upFront: readTools(tools) };
  }

  function readUserRow({ message, isMeta, isCompactSummary, toolUseResult }: JsonObject, { transcript }: Thread): void {
    const { query, matches } = asObject(toolUseResult) ?? {};
    const turn = transcript.turns.at(-1);
    if (turn?.searchCount && typeof query === "string" && Array.isArray(matches) && matches.length === 0)
      turn.missedQuery = sanitizeText(query);
    if (transcript.title || isMeta || isCompactSummary) return;
    const typed = getBlocks(message).map(({ text }) => stripAgentNotes(asString(text) ?? ""));
    transcript.title = sanitizeTitle(typed.find(Boolean) ?? "");
  }

  function addTurn(thread: Thread, key: string, { timestamp }: JsonObject, model: string): TranscriptTurn {
    const { transcript, tools, compacted } = thread;
    const turn = { key, at: Date.parse(asString(timestamp) ?? ""), model, tools, calls: [], searchCount: 0, compacted };
    transcript.turns.push(turn);
    thread.compacted = false;
    return turn;
  }

  /** One reply may span several rows, each with one block and the usage so far. */
  function readAssistantRow(row: JsonObject, thread: Thread): "read" | "damaged" {
    const message = asObject(row.message) ?? {};
    const [blocks, requestId] = [getBlocks(message), asString(row.requestId)];
    const replyId = `${asString(message.id ?? row.uuid)} ${requestId}`;
    // Only Anthropic's ids are known to be unique across sessions.
    const key = requestId ? replyId : `${replyId} ${asString(row.timestamp)}`;
    if (row.isApiErrorMessage === true) {
      const turn = addTurn(thread, key, row, thread.transcript.turns.at(-1)?.model ?? "");
      turn.error = sanitizeText(asString(blocks[0]?.text) ?? "");
    }
    if (row.isApiErrorMessage === true || message.model === SYNTHETIC_MODEL) return "read";
    const usage = getBilledUsage(readMessagesUsage(message));
    if (!usage) return "damaged";
    // A fork repeats, with zero usage, the replies that a compaction kept. The parent's row has the billed usage.
    if (usage.prompt === 0 && usage.output === 0) return "read";
    const turn = turnsByReply.getOrInsertComputed(replyId, () =>
      addTurn(thread, key, row, sanitizeName(asString(message.model) ?? "")),
    );
    if (usage.output >= (turn.usage?.output ?? 0)) turn.usage = usage;
    for (const { type, id, name } of blocks) {
      if (type !== "tool_use" || typeof name !== "string" || (id && callIds.has(id))) continue;
      if (id) callIds.add(id);
      if (name !== SEARCH_TOOL) turn.calls.push(sanitizeName(name));
      else [turn.searchCount, thread.transcript.method] = [turn.searchCount + 1, "native"];
    }
    return "read";
  }

  return {
    readRow(row) {
      const { type } = row;
      if (type === "assistant") return readAssistantRow(row, getThread(row));
      if (type === "user") readUserRow(row, getThread(row));
      else if (type === "attachment") readAttachment(row, getThread(row));
      else if (type === "system") getThread(row).compacted ||= row.subtype === "compact_boundary";
      else if (!IGNORED_ROW_TYPES.has(asString(type) ?? "")) return "unknown";
      return "read";
    },
    getTranscripts: () => Array.from(threads.values(), ({ transcript }) => transcript),
  };
}

export const claudeTranscriptFormat: TranscriptFormat = {
  matchesRow: ({ type, sessionId, leafUuid, parentUuid, request }) =>
    typeof type === "string" &&
    request === undefined &&
    [sessionId, leafUuid, parentUuid].some((id) => typeof id === "string"),
  firstRowPattern: /^\s*\{\s*("parentUuid":|"type":\s*"(queue-operation|file-history-snapshot)")/,
  auxiliaryPath: /[/\\](memory|tool-results)[/\\]|(\.meta|sessions-index)\.json$/,
  createReader,
};
