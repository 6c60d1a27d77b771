import { ProtocolError, SdkHttpError } from "@modelcontextprotocol/client";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { asObject, asString, isObject, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { fail, getErrorMessage, ok, type Result } from "@/lib/core/util/result";
import type { Connection } from "./connect-server";
import { formatToolError, formatToolResult } from "./result-text";
import { ANNOTATION_HINTS, DEFAULT_CALL_TIMEOUT_SECONDS, type ServedTool, type ToolServer } from "./tool-server";

export interface ReconnectingServer extends ToolServer {
  close(): Promise<void>;
}

const HEADER_NAME_PATTERN = /^[\w!#$%&'*+.^`|~-]+$/;

/** MCP wraps a value in base64 unless it is non-empty printable ASCII that cannot be mistaken for that wrapper. */
function encodeHeaderValue(text: string): string {
  const isPlain = /^[ -~]+$/.test(text) && text === text.trim() && !text.startsWith("=?base64?");
  return isPlain ? text : `=?base64?${new TextEncoder().encode(text).toBase64()}?=`;
}

/**
 * Returns an `Mcp-Param-*` header for each argument in `value` that `schema` marks with `x-mcp-header`. The client's
 * `callTool` does this only outside browsers, and rejects a result with an unknown block type after the tool has run.
 */
function getParameterHeaders(schema: JsonValue | undefined, value: unknown): [string, string][] {
  if (value === undefined || value === null) return [];
  if (typeof value === "object") {
    const properties = asObject(asObject(schema)?.properties) ?? {};
    return Object.entries(value).flatMap(([key, member]) => getParameterHeaders(properties[key], member));
  }
  const name = asString(asObject(schema)?.["x-mcp-header"]) ?? "";
  return HEADER_NAME_PATTERN.test(name) ? [[`Mcp-Param-${name}`, encodeHeaderValue(String(value))]] : [];
}

function getListedTools({ pages }: Connection): JsonObject[] {
  return pages.flatMap(({ tools }) => tools.filter(isObject));
}

function getServedTools(connection: Connection): ServedTool[] {
  return getListedTools(connection).flatMap(({ name, annotations }) => {
    const hintEntries = ANNOTATION_HINTS.map((hint) => [hint, asObject(annotations)?.[hint]] as const);
    const hints = Object.fromEntries(hintEntries.filter(([, value]) => typeof value === "boolean"));
    return typeof name === "string" ? { name, hints } : [];
  });
}

/** The client serializes numbers as doubles, and a rounded id would identify a different object. */
function readArguments(text: string): Result<unknown> {
  if (!isObject(tryParseJson(text || "{}"))) return fail("the arguments are not a JSON object");
  let isExact = true;
  const value: unknown = JSON.parse(text || "{}", (_, item: unknown) => {
    isExact &&= typeof item !== "number" || Math.abs(item) <= Number.MAX_SAFE_INTEGER;
    return item;
  });
  return isExact ? ok(value) : fail("the arguments hold a number too large to be sent exactly");
}

async function sendToolCall(connection: Connection, name: string, args: unknown, signal: AbortSignal): Promise<string> {
  const schema = getListedTools(connection).find((tool) => tool.name === name)?.inputSchema;
  const headers = Object.fromEntries(getParameterHeaders(schema, args));
  try {
    return formatToolResult(await connection.callTool({ name, arguments: args }, { signal, headers }));
  } catch (error) {
    // The server responded with an error, which is passed to the model as the result.
    if (error instanceof ProtocolError) return formatToolError(error.message);
    throw error;
  }
}

/** Holds a connection for tool calls. The next call reopens an ended connection; calls are never retried. */
export function createReconnectingServer(
  initialConnection: Connection,
  reconnect: () => Promise<Result<Connection>>,
  timeoutSeconds = DEFAULT_CALL_TIMEOUT_SECONDS,
): ReconnectingServer {
  let currentConnection: Promise<Result<Connection>> = Promise.resolve(ok(initialConnection));
  const tools = getServedTools(initialConnection);

  async function reconnectIfEnded(previous: Result<Connection>): Promise<Result<Connection>> {
    if (previous.ok && !previous.value.ended.aborted) return previous;
    if (previous.ok) await previous.value.close();
    return reconnect();
  }

  async function callTool(tool: string, argumentsText: string, stopSignal: AbortSignal): Promise<Result<string>> {
    const createNotRunFailure = (reason: string): Result<string> => fail(`${tool} was not run: ${reason}.`);
    if (!tools.some(({ name }) => name === tool))
      return createNotRunFailure(`${initialConnection.server} has no such tool`);
    const args = readArguments(argumentsText);
    if (!args.ok) return createNotRunFailure(args.error);
    const connection = await (currentConnection = currentConnection.then(reconnectIfEnded));
    if (!connection.ok)
      return createNotRunFailure(`${initialConnection.server} could not be connected again, since ${connection.error}`);
    if (stopSignal.aborted) return createNotRunFailure("it was stopped");

    const { ended, close } = connection.value;
    const timeoutSignal = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000));
    try {
      return ok(
        await sendToolCall(connection.value, tool, args.value, AbortSignal.any([stopSignal, timeoutSignal, ended])),
      );
    } catch (error) {
      const createInterruptedFailure = (reason: string): Result<string> =>
        fail(`${reason}. The tool may have done its work.`);
      // The client throws the same error for a timeout and for a stop.
      if (stopSignal.aborted) return createInterruptedFailure("Stopped");
      if (timeoutSignal.aborted)
        return createInterruptedFailure(`${initialConnection.server} did not answer within ${timeoutSeconds} s`);
      const reason = getErrorMessage(ended.aborted ? ended.reason : error).slice(0, 500);
      await close();
      // A restarted server rejects the old session id: with 404 as MCP specifies, or with 400.
      if (error instanceof SdkHttpError && [400, 404].includes(error.status) && /session/i.test(reason))
        return createNotRunFailure(`${initialConnection.server} has ended the session. Run it again to reconnect`);
      return createInterruptedFailure(`${initialConnection.server} failed: ${reason}`);
    }
  }

  return {
    name: initialConnection.server,
    tools,
    call: callTool,
    close: () => currentConnection.then((connection) => (connection.ok ? connection.value.close() : undefined)),
  };
}
