import type { ServerResponse } from "node:http";
import { startEndpoint } from "./start-endpoint";

export const LOCAL_SLUG = "tiny:1b";

export function writeChunk(response: ServerResponse, delta: object, finishReason?: string, usage?: object): void {
  if (!response.headersSent) response.writeHead(200, { "content-type": "text/event-stream" });
  response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: finishReason }], usage })}\n\n`);
  if (finishReason) response.end("data: [DONE]\n\n");
}

/** Streams one call, with its arguments split across two chunks. */
export function writeCall(response: ServerResponse, name: string, text: string): void {
  writeChunk(response, { tool_calls: [{ index: 0, id: "1", function: { name, arguments: text.slice(0, 3) } }] });
  writeChunk(response, { tool_calls: [{ index: 0, function: { arguments: text.slice(3) } }] }, "tool_calls");
}

interface ChatBody {
  messages: { role: string; content: string }[];
  tools: { function: { name: string } }[];
}

/** Starts a mock OpenAI-compatible server with one model. `bodies` holds its parsed Chat Completions requests. */
export async function startLocalModel(handleChat: (response: ServerResponse, body: ChatBody) => unknown) {
  const bodies: ChatBody[] = [];
  const endpoint = await startEndpoint((request, response) => {
    if (request.url === "/v1/models") return response.end(JSON.stringify({ data: [{ id: LOCAL_SLUG }] }));
    const body = JSON.parse(request.body.toString()) as ChatBody;
    bodies.push(body);
    return handleChat(response, body);
  });
  return { ...endpoint, bodies };
}
