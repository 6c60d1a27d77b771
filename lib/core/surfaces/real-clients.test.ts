import { expect, test } from "vitest";
import { detectSurface } from "./detect-surface";
import { parseReplyBody, readReply } from "./read-reply";
import { readRequest } from "./read-request";
import { SURFACES } from "./surfaces";

const createStreamResponse = (events) => ({
  status: 200,
  streamed: true,
  body: events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""),
});
const replayStream = (surface, events) =>
  SURFACES[surface].toHistoryEntries(parseReplyBody(surface, createStreamResponse(events)));
const createUserMessage = (content) => ({ role: "user", content });

test("a Messages stream keeps citations and a compaction", () => {
  const citation = { type: "char_location", cited_text: "Leeds", document_index: 0 };
  const createBlockStart = (index, block) => ({ type: "content_block_start", index, content_block: block });
  const createBlockDelta = (index, delta) => ({ type: "content_block_delta", index, delta });
  const [{ content }] = replayStream("messages", [
    createBlockStart(0, { type: "compaction", content: null }),
    createBlockDelta(0, { type: "compaction_delta", content: "So far: a parcel.", encrypted_content: "abc" }),
    createBlockStart(1, { type: "text", text: "" }),
    createBlockDelta(1, { type: "citations_delta", citation }),
    createBlockDelta(1, { type: "text_delta", text: "In Leeds." }),
  ]);
  expect(content).toEqual([
    { type: "compaction", content: "So far: a parcel.", encrypted_content: "abc" },
    { type: "text", text: "In Leeds.", citations: [citation] },
  ]);
});

test("a Chat stream keeps reasoning_details and a call's extra_content", () => {
  const createReasoningDelta = (fields) => ({ reasoning_details: [{ type: "reasoning.text", index: 0, ...fields }] });
  const encrypted = { type: "reasoning.encrypted", index: 1, data: "xyz" };
  const extra = { google: { thought_signature: "sig" } };
  const deltas = [
    createReasoningDelta({ text: "Look ", signature: null }),
    createReasoningDelta({ text: "it up.", signature: "s" }),
    { reasoning_details: [encrypted] },
    { tool_calls: [{ index: 0, id: "c1", function: { name: "track", arguments: "{" }, extra_content: extra }] },
    { tool_calls: [{ index: 0, function: { arguments: "}" } }] },
  ];
  expect(
    replayStream(
      "chat",
      deltas.map((delta) => ({ choices: [{ delta }] })),
    ),
  ).toMatchObject([
    {
      reasoning_details: [{ text: "Look it up.", signature: "s" }, encrypted],
      tool_calls: [{ id: "c1", function: { name: "track", arguments: "{}" }, extra_content: extra }],
    },
  ]);
});

test("the server's own calls come with their results, and are not the client's to answer", () => {
  const output = [
    { type: "mcp_call", id: "m1", name: "track", arguments: "{}", output: "In Leeds." },
    { type: "custom_tool_call", call_id: "c1", name: "sql", input: "select 1" },
  ];
  expect(readReply("responses", { status: 200, body: JSON.stringify({ output }) })).toMatchObject({
    hosted: [{ call: { name: "track" }, result: { text: "In Leeds." } }],
    calls: [{ name: "sql", arguments: "select 1" }],
  });
});

test("attachments differ by their content, and a text document has its text", () => {
  const createImageBlock = (url) => ({ type: "image", source: { type: "url", url } });
  const note = { type: "document", source: { type: "text", media_type: "text/plain", data: "Fragile." } };
  const { items } = readRequest("messages", {
    messages: [createUserMessage([createImageBlock("a.png"), createImageBlock("b.png"), note])],
  });
  expect(items.map(({ media, text }) => [media, text])).toEqual([
    ["image", ""],
    ["image", ""],
    ["document", "Fragile."],
  ]);
  expect(items[0].hash).not.toBe(items[1].hash);
});

test.each([
  ["messages", { model: "claude-opus-5", max_tokens: 9, messages: [createUserMessage("Hi")] }],
  ["messages", { model: "us.anthropic.claude-opus-5", max_tokens: 9, messages: [createUserMessage("Hi")] }],
  [
    "messages",
    { model: "claude-opus-5", max_tokens: 9, messages: [createUserMessage("Hi"), { role: "system", content: "x" }] },
  ],
  [
    "chat",
    { model: "claude-opus-5", max_tokens: 9, messages: [{ role: "system", content: "x" }, createUserMessage("Hi")] },
  ],
  ["chat", { model: "zai-org/GLM-5.3", max_tokens: 9, messages: [createUserMessage("Hi")] }],
])("the surface is %s for %j", (surface, body) => {
  expect(detectSurface(body)).toBe(surface);
});
