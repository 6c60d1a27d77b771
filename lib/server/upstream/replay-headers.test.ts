import { expect, test } from "vitest";
import { ContentStore } from "@/lib/core/run/content-store";
import { openRequests } from "@/lib/core/traffic/open-request";
import { parsePastedRequests } from "@/lib/core/traffic/pasted-requests";
import { sendThroughSdk } from "./send-through-sdk";

test("a pasted command is replayed with its own API version and betas", async () => {
  const body = JSON.stringify({ model: "claude-opus-5", max_tokens: 9, messages: [{ role: "user", content: "Hi" }] });
  const options = `-H 'x-api-key: k' -H 'Anthropic-Version: 2026-10-21' -H 'anthropic-beta: a' --header 'anthropic-beta: b'`;
  const pasted = await parsePastedRequests(`curl http://127.0.0.1/v1/messages ${options} -d '${body}'`);
  const [{ headers }] = (await openRequests(new ContentStore(), pasted.value)).value.runs;
  expect(headers).toEqual({ "anthropic-version": "2026-10-21", "anthropic-beta": "a,b" });

  let sentHeaders;
  const endpoint = { id: "test", provider: "anthropic", url: "http://127.0.0.1" };
  await sendThroughSdk(endpoint, { route: "messages", body, headers }, async (_url, request) => {
    sentHeaders = request.headers;
    return { status: 200, headers: {}, body: [] };
  });
  expect(sentHeaders).toMatchObject(headers);
});
