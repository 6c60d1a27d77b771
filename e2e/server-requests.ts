import { DEFAULT_MODEL } from "@/lib/core/providers/baseten";

export const HELLO_REQUEST_BODY = JSON.stringify({
  model: DEFAULT_MODEL,
  messages: [{ role: "user", content: "Hello" }],
});

/** Sends the app's token, unless `init` overrides the headers. */
export function postRequest({ url, token }, path, body, init = {}) {
  return fetch(url + path, { method: "POST", body, headers: { "x-deferlab-token": token }, ...init });
}

/**
 * An endpoint handler that writes one event, then the last only after `finish` is called. A relay that buffers never
 * delivers the first.
 */
export function createPausedStream() {
  let finish;
  const finished = new Promise((resolve) => (finish = resolve));
  async function answer(request, response) {
    response.writeHead(200, { "content-type": "text/event-stream" }).write("data: first\n\n");
    await finished;
    response.end("data: last\n\n");
  }
  return { answer, finish };
}

export async function readNextChunk(response) {
  const reader = response.body.getReader();
  const { value } = await reader.read();
  reader.releaseLock();
  return Buffer.from(value).toString();
}
