// An MCP server with a selectable failure mode. It writes raw text, so it can send replies that the official server
// cannot. `node mcp-fixture.mjs MODE` uses stdio; `createMcpReply` provides the same replies for HTTP.
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const formatTool = (name) =>
  `{"name":"${name}","description":"The ${name} tool.","inputSchema":{"type":"object","properties":{"id":{"type":"integer","maximum":9223372036854775807,"default":1.0}}}}`;

/** The response of each tool in "acting" mode. `hang` never responds, and `die` exits the process. */
const TOOL_HANDLERS = {
  exact: () => '"result":{"content":[],"structuredContent":{"id":9223372036854775807}}',
  large: () => `"result":{"content":[{"type":"text","text":"${"é".repeat(500_000)}"}]}`,
  refuse: () => '"error":{"code":-32602,"message":"No such order"}',
  variables: () => `"result":${JSON.stringify({ structuredContent: Object.keys(process.env) })}`,
  hang: () => undefined,
  die: () => process.exit(7),
};

const PAGES = {
  acting: () => `{"tools":[${Object.keys(TOOL_HANDLERS).map(formatTool)}]}`,
  paged: (cursor = "0") =>
    `{"tools":[${formatTool(`page_${cursor}`)}],"nextCursor":${cursor === "2" ? "null" : `"${Number(cursor) + 1}"`}}`,
  looping: (cursor = "first") => `{"tools":[${formatTool(`page_${cursor}`)}],"nextCursor":"again"}`,
  emptyCursor: (cursor) =>
    cursor === undefined ? `{"tools":[${formatTool("one")}],"nextCursor":""}` : `{"tools":[${formatTool("two")}]}`,
  endsEmpty: () => `{"tools":[${formatTool("one")}],"nextCursor":""}`,
  breaking: (cursor) => (cursor === undefined ? `{"tools":[${formatTool("one")}],"nextCursor":"2"}` : undefined),
  awkward: () =>
    `{"tools":[${formatTool("fine")},{"name":"no_schema","description":null},{"name":"listy","inputSchema":{"type":"array"}},7]}`,
};

/** The reply to one message, or undefined for a notification. */
export function createMcpReply(mode, text) {
  const { id, method, params } = JSON.parse(text);
  if (id === undefined) return undefined;
  const formatReply = (member) => `{"jsonrpc":"2.0","id":${JSON.stringify(id)},${member}}`;
  if (method === "tools/call") {
    const member = TOOL_HANDLERS[params.name]();
    return member && formatReply(member);
  }
  if (method === "initialize") {
    const serverInfo = { name: mode, version: "1" };
    const result = { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo };
    return formatReply(`"result":${JSON.stringify(result)}`);
  }
  const page = method === "tools/list" && PAGES[mode]?.(params?.cursor);
  if (page) return formatReply(`"result":${page}`);
  return formatReply(`"error":{"code":-32603,"message":"The database is down"}`);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const mode = process.argv[2];
  if (mode === "crashing") {
    console.error(`Error: TOKEN is ${process.env.TOKEN}, BASETEN_API_KEY is ${process.env.BASETEN_API_KEY}`);
    process.exit(3);
  } else if (mode === "hanging") {
    console.error(`pid ${process.pid}`);
    process.on("SIGTERM", () => {});
    setInterval(() => {}, 1000);
  } else {
    console.log("A banner that is not JSON");
    createInterface(process.stdin).on("line", (line) => {
      const reply = createMcpReply(mode, line);
      if (reply) console.log(reply);
    });
  }
}
