import { expect, test } from "vitest";
import { joinChunks } from "@/lib/core/json/chunks";
import { readLog } from "./read-log";
import { FIRST_LINE } from "./recording-format";

const KEY = "sk-marker-Q7wZ3pLx9VbN2mKd8RtY";
const url = "https://api.anthropic.com/v1/messages?beta=true";
const request = { model: "claude-opus-4-7", messages: [{ role: "user", content: `Grüße ${KEY}` }], api_key: KEY };
const response = { type: "message", content: [{ type: "text", text: "Hi" }], usage: { input_tokens: 9 } };
const headers = { "X-Api-Key": KEY, "x-claude-code-session-id": "one" };
const toJson = JSON.stringify;

function createLogFile(name, text, encoding: BufferEncoding = "utf8") {
  const bytes = Buffer.from(text, encoding);
  return {
    name,
    bytes: () =>
      Array.from({ length: Math.ceil(bytes.length / 7) }, (_, index) => bytes.subarray(index * 7, index * 7 + 7)),
  };
}
async function readLogOrThrow(...files) {
  const log = await readLog(files);
  if (log.ok === false) throw new Error(log.error);
  return log.value;
}

const createHarEntry = (address) => ({
  request: {
    url: address,
    headers: Object.entries(headers).map(([name, value]) => ({ name, value })),
    postData: { text: toJson(request) },
  },
  response: { status: 200, content: { text: btoa(toJson(response)), encoding: "base64" } },
});
const LOGS = {
  HAR: toJson(
    { log: { entries: [createHarEntry("https://api.anthropic.com/v1/messages/count_tokens"), createHarEntry(url)] } },
    null,
    2,
  ),
  ours: toJson({ url, headers, request, status: 200, response }),
  "claude-tap": toJson({
    request: { method: "POST", path: "/v1/messages", headers, body: request },
    response: { status: 200, body: response },
  }),
  "claude-trace": toJson({
    request: { timestamp: 1.7e9, url, headers, body: request },
    response: { status_code: 200, body_raw: toJson(response) },
  }),
};

test.each(Object.entries(LOGS))("%s keeps the reply and no secret, however it was saved", async (name, text) => {
  for (const saved of [
    createLogFile(name, text),
    createLogFile(name, `// Saved today\r${text.replaceAll("\n", "\r")}\r`),
    createLogFile(name, `\`\`\`json\n${text}\n\`\`\`\n`),
    createLogFile(name, `\uFEFF${text}\r\n\r\n`),
    createLogFile(name, `\uFEFF${text}`, "utf16le"),
  ]) {
    const { exchanges } = await readLogOrThrow(saved);
    expect(exchanges).toMatchObject([
      { path: "/v1/messages", status: 200, headers: { "x-claude-code-session-id": "one" } },
    ]);
    expect(JSON.parse(exchanges[0].response.text)).toEqual(response);
    expect(joinChunks(exchanges[0].request)).toContain("Grüße [key hidden]");
    expect(toJson(exchanges)).not.toContain("marker");
  }
});

test("a response file goes with the request file of its name", async () => {
  const { exchanges, omissions } = await readLogOrThrow(
    createLogFile("a.response.json", toJson(response)),
    createLogFile("a.request.json", toJson(request, null, 2)),
    createLogFile("b.request.json", toJson(request)),
    createLogFile("c.response.json", "{}"),
  );
  expect(exchanges.map(({ status }) => status)).toEqual([200, undefined]);
  expect(omissions).toMatchObject([{ kind: "unpaired-response", count: 1 }]);
});

test("a damaged line is named and the rest are read", async () => {
  const truncatedLine = LOGS.ours.slice(0, 90);
  expect(await readLogOrThrow(createLogFile("log", `${LOGS.ours}\n${truncatedLine}`))).toMatchObject({
    omissions: [{ kind: "damaged-line", location: "line 2", incomplete: true }],
  });
  expect(await readLogOrThrow(createLogFile("log", `${LOGS.ours}\n${truncatedLine}\n${LOGS.ours}`))).toMatchObject({
    omissions: [{ incomplete: true }],
    exchanges: { length: 2 },
  });
  expect(await readLogOrThrow(createLogFile("log", `${LOGS.ours}\n${truncatedLine}\n`))).toMatchObject({
    omissions: [{ incomplete: true }],
  });
  await expect(readLogOrThrow(createLogFile("x.har", LOGS.HAR.slice(0, -40)))).rejects.toThrow(
    "x.har: The HAR file ends before entry 2",
  );
});

test("a recording that stopped before its agent did is reported as incomplete", async () => {
  const recording = `${FIRST_LINE}${JSON.stringify({ incomplete: "The store is full." })}\n`;
  expect(await readLogOrThrow(createLogFile("run", recording))).toMatchObject({
    omissions: [{ kind: "lost-exchange", reason: "The store is full.", incomplete: true }],
  });
});
