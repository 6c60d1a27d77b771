// Rows in the shape of Claude Code's and Codex's transcripts, with made-up content.

const START_TIME = Date.UTC(2026, 0, 1);
const formatTimestamp = (seconds: number): string => new Date(START_TIME + seconds * 1000).toISOString();

export const toJsonLines = (rows: readonly object[]): string => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

export const createToolSchema = (name: string, sentenceCount = 20): object => ({
  name,
  description: `Runs ${name}. ${"It returns the matching records. ".repeat(sentenceCount)}`,
  input_schema: { type: "object", properties: { id: { type: "string" } } },
});

export const createClaudeRow = (type: string, fields: object, seconds = 0): object => ({
  parentUuid: null,
  isSidechain: false,
  type,
  timestamp: formatTimestamp(seconds),
  sessionId: "session",
  ...fields,
});

interface ReplyOptions {
  /** The prompt tokens that were read from the cache, and those that were written to it. */
  cached?: number;
  written?: number;
  output?: number;
  model?: string;
  seconds?: number;
}

export function createClaudeReply(id: string, block: object, options: ReplyOptions = {}): object {
  const { cached = 0, written = 0, output = 20, model = "claude-sonnet-4-5", seconds } = options;
  const usage = {
    input_tokens: 3,
    cache_creation_input_tokens: written,
    cache_read_input_tokens: cached,
    output_tokens: output,
  };
  const message = { id: `msg_${id}`, type: "message", role: "assistant", model, content: [block], usage };
  return createClaudeRow("assistant", { message, requestId: `req_${id}` }, seconds);
}

export const createCodexRow = (type: string, payload: object, seconds = 0): object => ({
  timestamp: formatTimestamp(seconds),
  type,
  payload,
});

export const createCodexMessage = (role: string, text: string): object =>
  createCodexRow("response_item", { type: "message", role, content: [{ type: "input_text", text }] });

/** Both rows of a request's usage. `total` is the sum of the prompt tokens up to and including this request. */
export function createCodexUsage(id: string, total: number, options: ReplyOptions): [record: object, event: object] {
  const { cached = 0, written = 0, output = 20, seconds } = options;
  const usage = { input_tokens: cached + written, cached_input_tokens: cached, output_tokens: output };
  const info = { total_token_usage: { input_tokens: total }, last_token_usage: usage };
  return [
    createCodexRow("token_usage_record", { turn_id: "turn", response_id: `resp_${id}`, usage }, seconds),
    createCodexRow("event_msg", { type: "token_count", info }, seconds),
  ];
}
