import type { Tool } from "@/lib/core/catalog/tool";
import { computeChunkDelta, createChunk, type RequestChunk } from "@/lib/core/json/chunks";
import { FIRST_LINE } from "@/lib/core/traffic/recording-format";

const WORDS = "the build fails when a branch is merged after review and its tests time out on the second runner".split(
  " ",
);

/**
 * Generates a recording with up to five conversations at a time, and `wordCount` words in each result. `sent` is the
 * total of request bytes.
 */
export function writeLongRecording(
  tools: Tool[],
  { conversationCount = 50, turnCount = 100, wordCount = 1100 } = {},
): { text: string; requests: number; sent: number } {
  const width = Math.min(5, conversationCount);
  const declared = tools.map(({ name, description, parameters }, index) => ({
    name,
    description,
    input_schema: parameters,
    defer_loading: index > 4,
  }));
  const search = { name: "tool_search", description: "Search for tools.", input_schema: { type: "object" } };
  const toolList = createChunk(JSON.stringify([search, ...declared]));
  const [lines, stored] = [[FIRST_LINE], new Set<string>()];
  function storeChunk(text: string | RequestChunk): string {
    const chunk = typeof text === "string" ? createChunk(text) : text;
    if (!stored.has(chunk.id)) lines.push(`${JSON.stringify(chunk)}\n`);
    stored.add(chunk.id);
    return chunk.id;
  }
  const states = Array.from({ length: conversationCount }, (_, number) => {
    const entry = JSON.stringify({ role: "user", content: `Look into issue ${number}.` });
    return { entries: [storeChunk(entry)], before: [] as string[], bytes: toolList.text.length + entry.length };
  });
  let sent = 0;
  for (let count = 0; count < conversationCount * turnCount; count++) {
    const [number, turn] = [
      width * Math.floor(count / (width * turnCount)) + (count % width),
      Math.floor(count / width) % turnCount,
    ];
    const state = states[number] as (typeof states)[number];
    // One conversation in ten changes its system prompt halfway.
    const system = JSON.stringify(number % 10 === 0 && turn >= turnCount / 2 ? "Be brief." : "Be helpful.");
    const head = [
      '{"model":',
      '"claude-sonnet-4-5"',
      ',"max_tokens":',
      "1024",
      ',"system":',
      system,
      ',"tools":',
      toolList,
      ',"messages":[',
    ];
    const comma = storeChunk(",");
    const ids = [
      ...head.map(storeChunk),
      ...state.entries.flatMap((id, index) => (index > 0 ? [comma, id] : id)),
      storeChunk("]}"),
    ];
    const call = { type: "tool_use", id: `call_${count}`, name: tools[0]?.name, input: { page: turn } };
    const usage = { input_tokens: 1200, cache_read_input_tokens: 1200 * turn, output_tokens: 30 };
    const response = storeChunk(
      JSON.stringify({ type: "message", role: "assistant", content: [call], stop_reason: "tool_use", usage }),
    );
    const metadata = {
      at: 1.8e12 + count * 1000,
      path: "/v1/messages",
      host: "api.anthropic.com",
      status: 200,
      streamed: false,
      duration: 900,
      ended: "whole",
      responseHeaders: {},
    };
    const request = computeChunkDelta(state.before, ids);
    const line = {
      exchange: `${number}-${turn}`,
      base: turn > 0 ? `${number}-${turn - 1}` : undefined,
      request,
      headers: storeChunk("{}"),
      response,
    };
    lines.push(`${JSON.stringify({ ...metadata, ...line })}\n`);
    sent += state.bytes;
    // Texts after the last exchange would make the recording read as truncated.
    if (turn === turnCount - 1) continue;

    const content = Array.from({ length: wordCount }, (_, index) => WORDS[(index * index + count) % WORDS.length]).join(
      " ",
    );
    const added = [
      { role: "assistant", content: [call] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: call.id, content: `${count}: ${content}` }] },
    ].map((entry) => JSON.stringify(entry));
    state.entries.push(...added.map(storeChunk));
    state.before = ids;
    state.bytes += added.join().length;
  }
  return { text: lines.join(""), requests: conversationCount * turnCount, sent };
}
