import * as fc from "fast-check";
import { expect, test } from "vitest";
import { findRequests } from "./find-requests";

const BODY = { model: "ours", stream: true, messages: [{ role: "user", content: 'It\'s {"messages": []}\nor "so"' }] };
const LINE = JSON.stringify(BODY);
const PRETTY = JSON.stringify(BODY, null, 2);
const URL = "https://api.anthropic.com/v1/messages";
const CURL = `curl ${URL}?beta=true \\\n -H 'x-api-key: k' \\\n -d '${LINE.replaceAll("'", "'\\''")}'`;
const PYTHON = LINE.replace("true", "True");
const REPLY = JSON.stringify({ model: "ours", tools: [], output: [{ role: "assistant" }] });

const FORMS = [
  ["a time and a level", `2027-01-02T10:00:00Z [INFO] {main} sending: ${LINE} (12 ms)\nINFO got ${REPLY}`],
  ["logfmt", `level=info url=${URL} body=${JSON.stringify(LINE)} took=3`, URL],
  ["any key, at any depth", JSON.stringify({ a: [{ to: URL, b: { payload: BODY } }], c: JSON.parse(REPLY) }), URL],
  ["a log line in a container's log", JSON.stringify({ log: `INFO ${LINE}\n`, stream: "stdout" })],
  ["a gateway's copies", JSON.stringify({ model: "ours", messages: BODY.messages, sent: BODY, kept: { body: BODY } })],
  ["curl under a heading", `## The curl that doesn't work\n\n${CURL}\n\nIt's a 400.`, URL],
  ["curl after variables", `KEY="a b" OTHER=x ${CURL} | jq .`, URL],
  ["curl in a fence", `See:\n\`\`\`sh\n${CURL}\n\`\`\``, URL],
  ["raw HTTP", `POST /v1/messages HTTP/1.1\r\nHost: api.anthropic.com\r\nAccept: */*\r\n\r\n${PRETTY}`, URL],
  ["Copy as fetch", `fetch("${URL}", ${JSON.stringify({ headers: { a: "*/*" }, body: LINE }, null, 2)});`, URL],
  ["code", `await fetch('${URL}', { headers: { key: env.KEY }, body: JSON.stringify(${PRETTY}) })`, URL],
  [
    "variables",
    `const messages = ${JSON.stringify(BODY.messages)};\nb = {model: "ours", stream: true, messages: messages}`,
  ],
  [
    "YAML",
    `model: ours\nstream: true\nmessages:\n  - role: user\n    content: ${JSON.stringify(BODY.messages[0].content)}`,
  ],
  [
    "an SDK's line with objects and extra_json",
    `DEBUG Request options: {'url': '/v1/messages', 'timeout': Timeout(connect=5.0, read=600), 'post_parser': <function parse.<locals>.parser at 0x7f>, 'json_data': ${PYTHON.replace('"stream":True,', "")}, 'extra_json': {'stream': True}}`,
    "/v1/messages",
  ],
];

test.each(FORMS)("%s", async (_, text, url) => {
  const { value, error } = await findRequests(text);
  expect(error ?? value.map((found) => [found.body, found.url])).toEqual([[BODY, url]]);
});

test.each([() => "> ", () => "web-1  | ", (line) => `10:00:01.${line} [INFO] `])(
  "a prefix on every line (%#)",
  async (getPrefix) => {
    const lines = ["sending:", ...PRETTY.split("\n")].map((text, line) => getPrefix(line) + text);
    expect((await findRequests(lines.join("\n"))).value).toMatchObject([{ body: BODY }]);
    expect((await findRequests(lines.slice(0, -1).join("\n"))).ok).toBe(false);
  },
);

test("any forms, one after the other, are each read", async () => {
  const forms = FORMS.filter(([name]) => !["variables", "YAML"].includes(name)).map(([, text]) => text);
  await fc.assert(
    fc.asyncProperty(fc.array(fc.constantFrom(CURL, LINE, PRETTY, ...forms), { minLength: 2 }), async (texts) => {
      const { value, error } = await findRequests(texts.join("\n"));
      expect(error ?? value.map(({ body }) => body)).toEqual(texts.map(() => BODY));
    }),
  );
});

test("a body keeps its exact text among other text", async () => {
  expect((await findRequests(`Sent:\n${PRETTY}\nDone.`)).value[0].exact).toBe(PRETTY);
});

test.each([
  ["truncated", `INFO ${LINE}\nINFO ${LINE.slice(0, 70)}\nINFO ${LINE}`, /not closed/],
  ["without a comma", `${LINE}\n${LINE.replace(",", " ")}`, /comma/],
  ["abridged by the logger", `${LINE}\nsent { model: 'ours', messages: [ [Object] ] }`, /^This log is truncated/],
])("a request that is %s is an error, also beside a complete one", async (_, text, message) => {
  expect((await findRequests(text)).error).toMatchObject({ line: 2, message: expect.stringMatching(message) });
});

test("an API's examples and plain prose hold no request", async () => {
  expect((await findRequests(JSON.stringify({ openapi: "3.1.0", paths: { example: BODY } }))).value).toEqual([]);
  expect((await findRequests("INFO: a: b\n  c")).value).toEqual([]);
});

test("no text throws or hangs", async () => {
  const part = fc.constantFrom(..."{}[]()<'\"\\\n:, ", "curl ", "-d ", "messages", "x", LINE);
  await fc.assert(
    fc.asyncProperty(fc.array(part, { maxLength: 30 }), async (parts) => {
      expect(await findRequests(parts.join(""))).toHaveProperty("ok");
    }),
    { numRuns: 500 },
  );
});
