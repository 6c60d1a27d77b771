import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readModelList } from "@/lib/core/providers/read-model-list";
import { readReply } from "./read-reply";
import { SURFACE_IDS } from "./surface-ids";

const createResponse = (body, status = 200) => ({
  status,
  body: typeof body === "string" ? body : JSON.stringify(body),
});
const createStreamResponse = (events, end = "\n\n") => ({
  status: 200,
  streamed: true,
  body: events.map((event) => `data: ${typeof event === "string" ? event : JSON.stringify(event)}`).join("\n\n") + end,
});
const createChatChunk = (delta, finish_reason = null, usage = undefined) => ({
  choices: [{ index: 0, delta, finish_reason }],
  usage,
});

/** An arbitrary that splits `text` into chunks at seeded offsets. */
const createSplitArbitrary = (text) =>
  fc.uniqueArray(fc.nat(text.length), { maxLength: 6 }).map((offsets) => {
    const boundaries = [0, ...offsets.sort((a, b) => a - b), text.length];
    return boundaries.slice(1).map((boundary, index) => text.slice(boundaries[index], boundary));
  });

const REASONING = "They want 天气 for Tokyo.";
const TEXT = "One moment 🌦.";
const ARGUMENTS = '{"city":"Tokyo","id":9223372036854775807}';
const EXPECTED = {
  reasoning: REASONING,
  text: TEXT,
  calls: [{ id: "call_1", name: "get_weather", arguments: ARGUMENTS, kind: "function" }],
  stop: "end",
  usage: { prompt: 278, cached: 192, output: 30 },
};

const WIRE = {
  chat: {
    whole: JSON.stringify({
      choices: [
        {
          finish_reason: "tool_calls",
          message: {
            reasoning_content: REASONING,
            content: TEXT,
            tool_calls: [{ id: "call_1", type: "function", function: { name: "get_weather", arguments: ARGUMENTS } }],
          },
        },
      ],
      usage: { prompt_tokens: 278, completion_tokens: 30, prompt_tokens_details: { cached_tokens: 192 } },
    }),
    events(reasoning, text, args) {
      const createUsage = (completion_tokens) => ({
        prompt_tokens: 278,
        completion_tokens,
        prompt_tokens_details: { cached_tokens: 192 },
      });
      return [
        ...reasoning.map((part) => createChatChunk({ reasoning_content: part }, null, createUsage(5))),
        ...text.map((part) => createChatChunk({ content: part }, null, createUsage(12))),
        createChatChunk({ tool_calls: [{ index: 0, id: "call_1", function: { name: "get_weather" } }] }),
        ...args.map((part) =>
          createChatChunk({ tool_calls: [{ index: 0, function: { arguments: part } }] }, null, createUsage(29)),
        ),
        createChatChunk({}, "tool_calls", createUsage(30)),
      ];
    },
  },
  messages: {
    whole: `{"stop_reason":"tool_use","content":[{"type":"thinking","thinking":"${REASONING}"},{"type":"text","text":"${TEXT}"},
      {"type":"tool_use","id":"call_1","name":"get_weather","input":${ARGUMENTS}}],
      "usage":{"input_tokens":80,"cache_read_input_tokens":192,"cache_creation_input_tokens":6,"output_tokens":30}}`,
    events(reasoning, text, args) {
      const createBlockEvents = (index, content_block, field, parts) => [
        { type: "content_block_start", index, content_block },
        ...parts.map((part) => ({ type: "content_block_delta", index, delta: { [field]: part } })),
      ];
      const usage = {
        input_tokens: "80",
        cache_read_input_tokens: "192",
        cache_creation_input_tokens: null,
        output_tokens: "30",
      };
      return [
        { type: "message_start", message: { content: [], usage: { input_tokens: 0, cache_creation_input_tokens: 6 } } },
        ...createBlockEvents(0, { type: "thinking", thinking: "" }, "thinking", reasoning),
        ...createBlockEvents(1, { type: "text", text: "" }, "text", text),
        ...createBlockEvents(
          2,
          { type: "tool_use", id: "call_1", name: "get_weather", input: {} },
          "partial_json",
          args,
        ),
        { type: "message_delta", delta: { stop_reason: "tool_use" }, usage },
      ];
    },
  },
  responses: {
    whole: JSON.stringify({
      status: "completed",
      output: [
        { type: "reasoning", summary: [{ type: "summary_text", text: REASONING }] },
        { type: "message", role: "assistant", content: [{ type: "output_text", text: TEXT }] },
        { type: "function_call", call_id: "call_1", name: "get_weather", arguments: ARGUMENTS },
      ],
      usage: { input_tokens: 278, output_tokens: 30, input_tokens_details: { cached_tokens: 192 } },
    }),
    events(reasoning, text, args) {
      const { output, usage } = JSON.parse(this.whole);
      const createItemEvents = (output_index, added, type, parts) => [
        { type: "response.output_item.added", output_index, item: added },
        ...parts.map((delta) => ({ type, output_index, delta })),
      ];
      return [
        { type: "response.created", response: { status: "in_progress", output: [] } },
        ...createItemEvents(0, { type: "reasoning" }, "response.reasoning_summary_text.delta", reasoning),
        ...createItemEvents(1, { type: "message", role: "assistant" }, "response.output_text.delta", text),
        ...createItemEvents(
          2,
          { ...output[2], call_id: "early", arguments: "" },
          "response.function_call_arguments.delta",
          args,
        ),
        { type: "response.output_item.done", output_index: 2, item: output[2] },
        { type: "response.completed", response: { output: [], usage } },
      ];
    },
  },
};

describe.each(SURFACE_IDS)("%s", (surface) => {
  const wire = WIRE[surface];

  test("a stream gives the same turn as a non-streamed reply, however it is split", async () => {
    expect(readReply(surface, createResponse(wire.whole))).toMatchObject(EXPECTED);
    await fc.assert(
      fc.property(
        createSplitArbitrary(REASONING),
        createSplitArbitrary(TEXT),
        createSplitArbitrary(ARGUMENTS),
        fc.constantFrom("", "\n\n", "\n\ndata: [DONE]\n\n"),
        (a, b, c, end) => {
          expect(readReply(surface, createStreamResponse(wire.events(a, b, c), end))).toMatchObject(EXPECTED);
        },
      ),
    );
  });

  test("a stream that is truncated at any offset never reads as finished", () => {
    const { body } = createStreamResponse(wire.events([REASONING], [TEXT], [ARGUMENTS]), "");
    for (let length = 0; length < body.length; length += 7) {
      expect(readReply(surface, { status: 200, streamed: true, body: body.slice(0, length) }).stop).toBe("cut");
    }
  });

  test.each([
    [{ error: "model not found" }, 404, "model not found"],
    [{ type: "error", error: { type: "invalid_request_error", message: "bad tool" } }, 400, "bad tool"],
    [{ error: { code: 7 } }, 500, '{"code":7}'],
    [{ error: "late failure" }, 200, "late failure"],
    [
      "<html><head><title>502 Bad Gateway</title></head></html>",
      502,
      "An HTML page came back instead of JSON: 502 Bad Gateway",
    ],
    ["upstream timed out", 504, "upstream timed out"],
    [{ hello: 1 }, 200, "The response is not a reply of this surface."],
    ["", 529, "The response is empty."],
  ])("names the error %j", (body, status, error) => {
    expect(readReply(surface, createResponse(body, status))).toMatchObject({ stop: "failed", error, calls: [] });
  });

  test("an error in mid-stream fails the reply and keeps its text", () => {
    const events = [
      ...wire.events([REASONING], [TEXT], []).slice(0, -1),
      { type: "error", error: { message: "overloaded" } },
    ];
    expect(readReply(surface, createStreamResponse(events))).toMatchObject({
      stop: "failed",
      error: "overloaded",
      text: TEXT,
    });
  });

  test("no JSON makes the reader throw", async () => {
    await fc.assert(
      fc.property(fc.array(fc.jsonValue()), (values) => {
        const body = { choices: values, content: values, output: values, usage: values[0] };
        expect(readReply(surface, createResponse(body)).calls).toBeInstanceOf(Array);
        expect(readReply(surface, createStreamResponse([body, ...values])).calls).toBeInstanceOf(Array);
      }),
    );
  });
});

test.each([
  ["chat", { choices: [{ message: { content: "" }, finish_reason: "length" }] }, "cap"],
  ["messages", { content: [], stop_reason: "max_tokens" }, "cap"],
  ["messages", { content: [], stop_reason: "pause_turn" }, "pause"],
  ["responses", { output: [], status: "incomplete", incomplete_details: { reason: "max_output_tokens" } }, "cap"],
  ["responses", { output: [], status: "incomplete", incomplete_details: { reason: "content_filter" } }, "cut"],
  ["responses", { output: [], status: "failed", error: null }, "failed"],
])("a 200 on %s can still be incomplete: %j", (surface, body, stop) => {
  const reply = readReply(surface, createResponse(body));
  expect(reply.stop).toBe(stop);
  expect(reply.usage.prompt).toBeUndefined();
});

test.each([
  [{ input_tokens: 20, cache_read_input_tokens: 192, cache_creation_input_tokens: 64 }, 276],
  [{ input_tokens: 276, cache_read_input_tokens: 192 }, 276],
  [{ input_tokens: 84, cache_read_input_tokens: 192 }, 276],
  [{ input_tokens: 276, cache_read_input_tokens: 192, cache_creation_input_tokens: 0 }, 468],
])("the Messages prompt for %j is %i", (usage, prompt) => {
  expect(readReply("messages", createResponse({ content: [], stop_reason: "end_turn", usage })).usage.prompt).toBe(
    prompt,
  );
});

test.each([
  [
    "one index for all",
    [
      [0, "a", "f", '{"n":'],
      [0, "", "", "1}"],
      [0, "b", "f", ""],
      [0, "", "", '{"n":2}'],
    ],
  ],
  [
    "neither index nor id",
    [
      [undefined, "", "f", '{"n":1}'],
      [undefined, "", "f", '{"n":2}'],
    ],
  ],
  [
    "the name in every delta",
    [
      [0, "a", "f", '{"n":'],
      [0, "a", "f", "1}"],
      [0, "", "f", ""],
      [1, "b", "f", '{"n":2}'],
    ],
  ],
  [
    "objects for arguments",
    [
      [0, "a", "f", { n: 1 }],
      [1, "b", "f", null],
      [1, "", "", { n: 2 }],
    ],
  ],
])("parallel calls stay apart in a Chat stream with %s", (_, fragments) => {
  const chunks = fragments.map(([index, id, name, args]) =>
    createChatChunk({ tool_calls: [{ index, id, function: { name, arguments: args } }] }),
  );
  expect(readReply("chat", createStreamResponse([...chunks, createChatChunk({}, "tool_calls")])).calls).toMatchObject([
    { name: "f", arguments: '{"n":1}' },
    { name: "f", arguments: '{"n":2}' },
  ]);
});

test("a hosted search is not a call for the client to answer", () => {
  const content = [{ type: "server_tool_use", id: "s", name: "tool_search_tool_bm25", input: {} }];
  const output = [{ type: "tool_search_call", execution: "server", arguments: {} }];
  expect(readReply("messages", createResponse({ content })).calls).toEqual([]);
  expect(readReply("responses", createResponse({ output })).calls).toEqual([]);
});

test("a model list's prices are per token, as numbers or strings, and may be missing", () => {
  const pricing = { prompt: "0.0000014", completion: 0.0000044, input_cache_read: "0.00000014" };
  expect(
    readModelList(JSON.stringify({ data: [{ id: "a", context_length: "8192", pricing }, { id: "b" }, 3] })),
  ).toEqual([{ slug: "a", contextTokens: 8192, prices: { input: 1.4, output: 4.4, cached: 0.14 } }, { slug: "b" }]);
});
