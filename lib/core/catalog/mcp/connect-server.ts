import {
  Client,
  ProtocolError,
  SdkHttpError,
  type RequestOptions,
  type StandardSchemaV1,
  type Transport,
} from "@modelcontextprotocol/client";
import { TOO_MANY_TOOLS } from "@/lib/core/catalog/import/read-source";
import { createUniqueServerName } from "@/lib/core/catalog/tool-names";
import { findInexactNumbers, tryParseJson } from "@/lib/core/json/parse-json";
import { asObject, getValueAtPath, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import { LIMITS, SIZE_LIMIT_LABEL } from "@/lib/core/util/limits";
import { sumBy } from "@/lib/core/util/numbers";
import { getErrorMessage } from "@/lib/core/util/result";

/** Creates a transport that also passes each raw message to `onText`, before the client parses it. */
export type TransportFactory = (onText: (text: string) => void) => Transport;

export interface ListOptions {
  /** Defaults to the name that the server reports. */
  name?: string;
  /** The names of the servers of `--mcp`, whose calls are routed by name. A conflicting name gets a numeric suffix. */
  taken?: string[];
  /** Aborts when the server disconnects, or listing its tools times out. */
  signal: AbortSignal;
}

export interface Connection {
  server: string;
  /** In a shape that `readCatalog` reads. A cursor on the last page was repeated, which it reports as a partial list. */
  pages: (ToolListPage & { server: string })[];
  /** Aborts, with the reason, when the server disconnects or the connection is closed. */
  ended: AbortSignal;
  callTool(params: { name: string; arguments: unknown }, options: RequestOptions): Promise<JsonObject>;
  close(): Promise<void>;
}

type ToolListPage = { tools: JsonValue[]; nextCursor?: string };

/** The client's own validation would reject an entire page because of one invalid tool. */
const PASSTHROUGH_SCHEMA: StandardSchemaV1 = {
  "~standard": { version: 1, vendor: "deferlab", validate: (value) => ({ value }) },
};
/** The caller's signal enforces the timeout. */
const NO_TIMEOUT = 2 ** 31 - 1;
const INVALID_PARAMS = -32602;

/** The client's parsing rounds large integers, so a message with an inexact number is parsed again. */
function createPage(result: unknown, rawMessages: string[]): ToolListPage | undefined {
  const { tools: clientTools, nextCursor } = asObject(result as JsonValue) ?? {};
  if (!Array.isArray(clientTools)) return undefined;
  let tools = clientTools;
  for (const text of rawMessages) {
    const inexactSpans = findInexactNumbers(text);
    if (!inexactSpans.ok) throw new Error(`its reply's ${inexactSpans.error.message}`);
    // A server's other messages, and its lines that are not JSON, have no tools.
    const exactTools = inexactSpans.value.length > 0 && getValueAtPath(tryParseJson(text), ["result", "tools"]);
    if (Array.isArray(exactTools)) tools = exactTools;
  }
  return { tools, nextCursor: typeof nextCursor === "string" ? nextCursor : undefined };
}

function hasSameTools(page: ToolListPage, other: ToolListPage | undefined): boolean {
  return page.tools.length === other?.tools.length && toCompactJson(page.tools) === toCompactJson(other.tools);
}

async function listPages(client: Client, rawMessages: string[], signal: AbortSignal): Promise<ToolListPage[]> {
  const pages: ToolListPage[] = [];
  const cursors = new Set<string | undefined>();
  let [count, size] = [0, 0];
  for (let cursor: string | undefined; !cursors.has(cursor); cursor = pages.at(-1)?.nextCursor) {
    cursors.add(cursor);
    const request = { method: "tools/list", params: cursor === undefined ? {} : { cursor } };
    rawMessages.length = 0;
    const [outcome] = await Promise.allSettled([
      client.request(request, PASSTHROUGH_SCHEMA, { signal, timeout: NO_TIMEOUT }),
    ]);
    const rejection: unknown = outcome.status === "rejected" ? outcome.reason : undefined;
    const page = outcome.status === "fulfilled" ? createPage(outcome.value, rawMessages) : undefined;
    // An empty cursor is valid, but some servers use it to end the list, and then reject it or restart from the first
    // page.
    if (
      cursor === "" &&
      (page ? hasSameTools(page, pages[0]) : rejection instanceof ProtocolError && rejection.code === INVALID_PARAMS)
    )
      break;
    if (!page && rejection && pages.length > 0)
      throw new Error(`page ${pages.length + 1} of its list failed: ${getErrorMessage(rejection)}`);
    if (!page) throw rejection ?? new Error("its tools/list reply has no list of tools");
    if (page.tools.length > 0 && page.nextCursor === cursor && hasSameTools(page, pages.at(-1))) break;
    pages.push(page);
    if ((count += page.tools.length) > LIMITS.tools) throw new Error(`it lists ${TOO_MANY_TOOLS}`);
    if ((size += sumBy(rawMessages, ({ length }) => length)) > LIMITS.textBytes)
      throw new Error(`its list is larger than ${SIZE_LIMIT_LABEL}`);
  }
  return pages;
}

/** Returns `result` with `structuredContent` from `rawMessages`, since the client's parsing rounds large integers. */
function getExactResult(result: unknown, rawMessages: string[]): JsonObject {
  const serializeStructuredContent = (value: unknown): string | undefined =>
    JSON.stringify(asObject(value as JsonValue)?.structuredContent);
  const exact = rawMessages.map((text) => asObject(getValueAtPath(tryParseJson(text), ["result"])));
  const matching = exact.find(
    (candidate) =>
      candidate &&
      serializeStructuredContent(JSON.parse(toCompactJson(candidate))) === serializeStructuredContent(result),
  );
  return { ...asObject(result as JsonValue), structuredContent: matching?.structuredContent };
}

async function connectWithMode(
  createTransport: TransportFactory,
  { name, taken = [], signal }: ListOptions,
  mode: "legacy" | "auto",
): Promise<Connection> {
  const client = new Client({ name: "deferlab", version: "1" }, { versionNegotiation: { mode } });
  const rawPages: string[] = [];
  const onPageMessage = (text: string): void => void rawPages.push(text);
  const listeners = new Set([onPageMessage]);
  const transport = createTransport((text) => listeners.forEach((listener) => listener(text)));
  const closed = new AbortController();
  const close = (): Promise<void> => (closed.abort(new Error("the connection was closed")), transport.close());

  const callTool: Connection["callTool"] = async (params, options) => {
    const rawMessages: string[] = [];
    const onResultMessage = (text: string): void =>
      void (text.includes('"structuredContent"') && rawMessages.push(text));
    listeners.add(onResultMessage);
    // Only the 2026 protocol defines parameter headers, and an older server's CORS policy would reject them.
    const headers = client.getProtocolEra() === "modern" ? options.headers : undefined;
    const result = await client
      .request({ method: "tools/call", params }, PASSTHROUGH_SCHEMA, { ...options, headers, timeout: NO_TIMEOUT })
      .finally(() => listeners.delete(onResultMessage));
    return getExactResult(result, rawMessages);
  };

  // Some steps of `client.connect` ignore the abort signal.
  const aborted = new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  try {
    await Promise.race([client.connect(transport, { signal, timeout: NO_TIMEOUT }), aborted]);
    const server = name ?? createUniqueServerName(client.getServerVersion()?.name ?? "", taken);
    const pages = await listPages(client, rawPages, signal).catch((error: unknown) => {
      const hasNoTools = error instanceof ProtocolError && !client.getServerCapabilities()?.tools;
      throw hasNoTools ? new Error("it offers no tools") : error;
    });
    listeners.delete(onPageMessage);
    rawPages.length = 0;
    const ended = AbortSignal.any([signal, closed.signal]);
    return { server, pages: pages.map((page) => ({ server, ...page })), ended, callTool, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Connects to a server and lists its tools, without calling any. Throws on failure. */
export async function connectServer(createTransport: TransportFactory, options: ListOptions): Promise<Connection> {
  try {
    return await connectWithMode(createTransport, options, "legacy");
  } catch (error) {
    // Servers that support only the 2026 protocol reject `initialize`, but probing for them first stalls some older
    // servers.
    const isRejected = error instanceof ProtocolError || (error instanceof SdkHttpError && error.status === 400);
    if (!isRejected) throw error;
    return connectWithMode(createTransport, options, "auto");
  }
}
