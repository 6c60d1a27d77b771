import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decodeFile } from "@/lib/core/catalog/import/decode-file";
import { joinChunks } from "@/lib/core/json/chunks";
import { createGrouper } from "@/lib/core/traffic/conversations";
import { parsePastedRequests } from "@/lib/core/traffic/pasted-requests";
import { createExchangeReader } from "@/lib/core/traffic/read-exchange";
import { isLog, readLog } from "@/lib/core/traffic/read-log";

const toJson = JSON.stringify;
const url = "https://api.anthropic.com/v1/messages";
const model = "claude-sonnet-4-6";

/** The request and response of turn `index` of a conversation about `topic`. */
function createEntry(index, topic = "tides") {
  const messages = [{ role: "user", content: `Explain ${topic}.` }];
  for (let turn = 0; turn < index; turn++)
    messages.push({ role: "assistant", content: `Part ${turn}.` }, { role: "user", content: "Go on." });
  const content = [{ type: "text", text: `Part ${index}.` }];
  const usage = { input_tokens: 100 + index, output_tokens: 3 };
  const response = { id: `${topic}_${index}`, type: "message", model, content, stop_reason: "end_turn", usage };
  return { url, request: { model, max_tokens: 50, messages }, response };
}
const ENTRIES = [0, 1, 2].map((index) => createEntry(index));
const LINES = ENTRIES.map((entry) => toJson(entry));

const toHarEntry = ({ url, request, response, method = "POST", status = 200 }) => ({
  request: { method, url, postData: { text: toJson(request) } },
  response: { status, content: { text: toJson(response) } },
});
const toHar = (entries) => toJson({ log: { entries: entries.map(toHarEntry) } });
const readFiles = (files) =>
  readLog(Object.entries(files).map(([name, content]) => ({ name, bytes: () => [Buffer.from(content)] })));

async function analyzeLog(files) {
  const log = await readFiles(typeof files === "string" ? { log: files } : files);
  expect(log.error).toBeUndefined();
  const { exchanges, omissions } = log.value;
  const [grouper, analyzeExchange] = [createGrouper(), createExchangeReader()];
  const turns = [];
  for (const exchange of exchanges) turns.push(await analyzeExchange(grouper.addExchange(exchange)));
  const promptTokens = turns.map(({ sent }) => sent?.reply.usage.prompt);
  return { exchanges, omissions, turns, promptTokens, conversationCount: grouper.conversations.length };
}

const prettyEntries = ENTRIES.map((entry) => toJson(entry, null, 2));
const addPrefix = (prefix, texts) => texts.map((text) => prefix + text).join("\n");

test.each(
  Object.entries({
    "a timestamp before each entry": addPrefix("2027-01-08T10:00:00.120Z ", LINES),
    "a logger's prefix": addPrefix("[2027-01-08 10:00:00,120] INFO [agent] exchange: ", LINES),
    "pretty-printed entries": prettyEntries.join("\n"),
    "pretty-printed entries after a prefix": addPrefix("10:00:00 DEBUG ", prettyEntries),
    "a timestamp before each line of an entry": addPrefix(
      "2027-01-08T10:00:00Z ",
      prettyEntries.join("\n").split("\n"),
    ),
    "an array": toJson(ENTRIES),
    "a pretty-printed array": toJson(ENTRIES, null, "\t"),
    "a HAR whose first key is not log": toJson({
      comment: "x",
      log: { version: "1.2", entries: ENTRIES.map(toHarEntry) },
    }),
  }),
)("%s: replies and usage are read", async (_, text) => {
  expect(isLog(text)).toBe(true);
  expect(await analyzeLog(text)).toMatchObject({ promptTokens: [100, 101, 102], conversationCount: 1, omissions: [] });
});

describe("skipped input is reported", () => {
  test("a banner leaves the log complete", async () => {
    expect(await analyzeLog(["Starting", "Ready", ...LINES].join("\n"))).toMatchObject({
      promptTokens: [100, 101, 102],
      omissions: [{ kind: "non-request-line", count: 2, file: "log", location: "line 1", incomplete: false }],
    });
  });

  test("a line that lost its start or its end makes the log incomplete", async () => {
    const offsets = fc.integer({ min: 1, max: LINES[1].length - 3 });
    const property = fc.asyncProperty(offsets, fc.boolean(), async (offset, retainsStart) => {
      const damagedLine = retainsStart ? LINES[1].slice(0, offset) : LINES[1].slice(offset);
      expect(await analyzeLog([LINES[0], damagedLine, LINES[2]].join("\n"))).toMatchObject({
        promptTokens: [100, 102],
        omissions: [{ kind: "damaged-line", count: 1, location: "line 2", incomplete: true }],
      });
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  test("a HAR's other calls, unsupported model calls and missing bodies", async () => {
    const har = toHar([
      { url: "https://chat.example/api/channels/7/messages", request: { messages: [{ role: "admin", text: "Hi" }] } },
      { url: "https://chat.example/api/v1/messages", request: { text: "Hi" } },
      { url, method: "OPTIONS" },
      { url: "https://example.com/v1beta/models/gemini-3:generateContent", request: { contents: [] } },
      { url },
      ENTRIES[0],
    ]);
    expect(await analyzeLog(har)).toMatchObject({
      promptTokens: [100],
      omissions: [
        { kind: "other-call", count: 3, location: "entry 1", incomplete: false },
        { kind: "unread-call", count: 1, location: "entry 4", incomplete: true },
        { kind: "missing-body", count: 1, location: "entry 5", incomplete: true },
      ],
    });
  });

  test("a truncated HAR keeps its whole entries", async () => {
    expect(await analyzeLog(toHar(ENTRIES).slice(0, -40))).toMatchObject({
      promptTokens: [100, 101],
      omissions: [{ kind: "unreadable-file", incomplete: true }],
    });
  });
});

test("a HAR's status 0 is a failure, and an empty reply is a missing reply", async () => {
  const { turns } = await analyzeLog(
    toHar([
      { url, request: ENTRIES[0].request, status: 0 },
      { url, request: ENTRIES[1].request },
    ]),
  );
  expect(turns.map(({ sent }) => sent?.reply.stop)).toEqual(["failed", undefined]);
});

test.each([
  ["is not UTF-8 text", Buffer.from(toJson(createEntry(0, "marées")), "latin1")],
  ["is compressed with gzip", gzipSync(LINES[0])],
])("a log that %s gets one message, streamed or whole", async (message, bytes) => {
  const { error } = decodeFile(bytes, "It");
  expect(error).toContain(message);
  expect(await readFiles({ log: bytes })).toEqual({ ok: false, error: `log: ${error}` });
});

test("a catalog over the size limit is named as one", async () => {
  const catalog = toJson([{ name: "a", description: "x".repeat(4e7), input_schema: {} }]);
  expect(await readFiles({ catalog })).toMatchObject({
    error: expect.stringMatching(/larger than .*MB for a catalog/),
  });
});

describe("clouds", () => {
  const request = { ...ENTRIES[0].request, model: undefined };
  test.each([
    [
      "vertex",
      `https://aiplatform.googleapis.com/v1/projects/p/locations/l/publishers/anthropic/models/${model}:streamRawPredict`,
      model,
    ],
    [
      "bedrock",
      "https://bedrock-runtime.us-east-1.amazonaws.com/model/us.anthropic.claude-sonnet-4-6-v1%3A0/invoke",
      "us.anthropic.claude-sonnet-4-6-v1:0",
    ],
  ])("%s names the model in the URL", async (provider, url, expectedModel) => {
    const { turns } = await analyzeLog(toHar([{ ...ENTRIES[0], url, request }]));
    expect(turns[0].target).toMatchObject({ provider, surface: "messages", model: expectedModel });
    const [pasted] = (await parsePastedRequests(`curl ${url} -d '${toJson(request)}'`)).value;
    expect({ ...pasted, ...JSON.parse(pasted.text) }).toMatchObject({
      provider,
      surface: "messages",
      model: expectedModel,
    });
  });

  test("Bedrock's event stream is decoded", async () => {
    const events = [
      { type: "message_start", message: { ...ENTRIES[0].response, content: [] } },
      { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 3 } },
      { type: "message_stop" },
    ];
    const response = events
      .map((event) => `\0\0\u0001:event-type\u0007chunk{"bytes":"${btoa(toJson(event))}"}\u0002`)
      .join("");
    const url =
      "https://bedrock-runtime.us-east-1.amazonaws.com/model/anthropic.claude-sonnet-4-6/invoke-with-response-stream";
    expect((await analyzeLog(toJson({ url, request, response }))).promptTokens).toEqual([100]);
  });

  test("an Azure deployment is analyzed as the model that its reply names", async () => {
    const url = "https://shop.openai.azure.com/openai/deployments/production/chat/completions?api-version=1";
    const response = {
      model: "gpt-5.4",
      choices: [{ message: { content: "Hi" }, finish_reason: "stop" }],
      usage: { prompt_tokens: 9 },
    };
    const { turns } = await analyzeLog(toHar([0, 1].map(() => ({ url, request, response }))));
    for (const { target } of turns) expect(target).toMatchObject({ provider: "azure", model: "gpt-5.4" });
  });
});

test("a thread's requests are one conversation", async () => {
  const entries = ENTRIES.map(({ request, response }, index) => {
    const thread = index === 0 ? { type: "create" } : { type: "continue", previous_message_id: `tides_${index - 1}` };
    return { url, request: { ...request, thread, messages: request.messages.slice(-1) }, response };
  });
  expect((await analyzeLog(toHar(entries))).conversationCount).toBe(1);
});

test("claude-tap's export resolves its blobs, and reports a missing one", async () => {
  const records = ["a", "b"].map((hash) => ({
    __claude_tap_compact_record__: { version: 1 },
    record: {
      request: {
        method: "POST",
        path: "/v1/messages",
        body: { model, messages: [{ __claude_tap_blob_ref__: { hash } }] },
      },
      response: { status: 200, body: ENTRIES[0].response },
    },
  }));
  const { messages } = ENTRIES[0].request;
  const log = await analyzeLog(
    toJson({ __claude_tap_compact_trace__: { version: 1 }, records, blobs: { a: { payload: messages[0] } } }),
  );
  expect(log).toMatchObject({ promptTokens: [100], omissions: [{ location: "record 2", incomplete: true }] });
  expect(JSON.parse(joinChunks(log.exchanges[0].request))).toEqual({ model, messages });
});

describe("Claude Code's raw bodies", () => {
  const createFiles = (topic) =>
    [0, 1, 2].flatMap((index) => {
      const { request, response } = createEntry(index, topic);
      const system = index > 0 ? `billing: cc_prev_req=req_${topic}${index - 1};` : "billing:";
      return [
        [`bodies/${topic}-${index}.request.json`, toJson({ ...request, system })],
        [`bodies/req_${topic}${index}.response.json`, toJson(response)],
      ];
    });
  const getResponseIds = ({ exchanges }) => exchanges.map(({ response }) => JSON.parse(response.text).id).join();

  test("one conversation is paired in any file order", async () => {
    const property = fc.asyncProperty(fc.shuffledSubarray(createFiles("a"), { minLength: 6 }), async (files) => {
      expect(getResponseIds(await analyzeLog(Object.fromEntries(files)))).toBe("a_0,a_1,a_2");
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
  });

  test("each conversation's last response is paired by order, unless that is ambiguous", async () => {
    const [a, b] = [createFiles("a"), createFiles("b")];
    expect(getResponseIds(await analyzeLog(Object.fromEntries([...a, ...b])))).toBe("a_0,a_1,a_2,b_0,b_1,b_2");
    const { omissions } = await analyzeLog(Object.fromEntries([a[0], b[0], a[1], b[1]]));
    expect(omissions).toMatchObject([{ kind: "unpaired-response", count: 2 }]);
  });
});

test.each([
  "{ model: 'gpt-5.4', messages: [Array], stream: true }",
  "request { body: { messages: [Array] } }",
  "{ model: 'gpt-5.4', messages: [ { role: 'user', content: [Array] } ] }",
  "{ model: 'gpt-5.4', messages: [ [Object], [Object] ] }",
])("%s is explained as a truncated log", async (text) => {
  expect(await parsePastedRequests(text)).toMatchObject({ error: expect.stringContaining("This log is truncated") });
});
