import * as z from "zod";
import type { ToolServer, ToolServerInfo } from "@/lib/core/catalog/mcp/tool-server";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { rejectWithoutToken } from "./http/access";
import { readBody } from "./http/read-body";
import { createErrorResponse, createJsonResponse } from "./http/responses";
import type { Services } from "./services";

// Stored on globalThis: the launcher and the app run in one process but are bundled separately, so they share no
// module.
const globalState = globalThis as { deferlabToolServers?: ToolServer[] };

/** Only the launcher calls this: no request can name a command or an address. */
export function setToolServers(servers: ToolServer[]): void {
  globalState.deferlabToolServers = servers;
}

export function listToolServers(): ToolServerInfo[] | undefined {
  return globalState.deferlabToolServers?.map(({ name, tools }) => ({ name, tools }));
}

const toolCallSchema = z.object({ server: z.string(), tool: z.string(), arguments: z.string() });

export async function handleToolCall(request: Request, { settings }: Pick<Services, "settings">): Promise<Response> {
  const rejection = rejectWithoutToken(request, settings, "Running a tool");
  if (rejection) return rejection;
  const body = await readBody(request, () => false);
  if (!body.ok) return body.error;
  const call = toolCallSchema.safeParse(tryParseJson(body.value.toString())).data;
  if (!call)
    return createErrorResponse("bad_request", "A tool call is JSON with the texts server, tool and arguments.");
  const server = globalState.deferlabToolServers?.find(({ name }) => name === call.server);
  if (!server)
    return createErrorResponse("not_found", "Deferlab was not started with that MCP server. Reload the page.");
  const result = await server.call(call.tool, call.arguments, request.signal);
  return result.ok ? createJsonResponse({ text: result.value }) : createErrorResponse("tool_failed", result.error);
}
