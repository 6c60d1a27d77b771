import { describe, expect, test } from "vitest";
import {
  getRuleIds,
  getToolNames,
  readCatalogError,
  readValidCatalog,
} from "@/lib/core/catalog/testing/import-helpers";
import { LIMITS } from "@/lib/core/util/limits";
import { readCatalog } from "./read-catalog";

const parameters = { type: "object", properties: { city: { type: "string" } }, additionalProperties: false };
const [weather, time] = ["weather", "time"].map((name) => ({ name, description: `Get the ${name}.`, parameters }));
const toMcpTool = ({ parameters, ...rest }) => ({ ...rest, inputSchema: parameters });
const toChatTool = (tool) => ({ type: "function", function: tool });
const toMessagesTool = ({ parameters, ...rest }) => ({ ...rest, input_schema: parameters });
const toResponsesTool = (tool) => ({ type: "function", ...tool });
const toBedrockTool = ({ parameters, ...rest }) => ({ toolSpec: { ...rest, inputSchema: { json: parameters } } });
const bothTools = [weather, time];
const json = JSON.stringify(bothTools.map(toMcpTool), null, 2);
const reply = { jsonrpc: "2.0", id: 1, result: { tools: bothTools.map(toMcpTool) } };
const request = { model: "m", messages: [{ role: "user", content: "It's $5" }], tools: bothTools.map(toChatTool) };
const python = json.replaceAll('"', "'").replaceAll("false", "False");

describe("gives the same tools as a clean array", () => {
  test.each(
    Object.entries({
      Chat: bothTools.map(toChatTool),
      Messages: bothTools.map(toMessagesTool),
      Responses: bothTools.map(toResponsesTool),
      mixed: [toChatTool(weather), toMessagesTool(time)],
      "MCP extras": bothTools.map((tool) => ({
        ...toMcpTool(tool),
        annotations: {},
        icons: [],
        outputSchema: {},
        _meta: {},
      })),
      "legacy functions": { functions: bothTools },
      Gemini: { contents: [{ parts: [] }], tools: [{ functionDeclarations: bothTools }] },
      Bedrock: { messages: [{ role: "user" }], toolConfig: { tools: bothTools.map(toBedrockTool) } },
      "a tools object": { tools: bothTools },
      "tools by name": { weather: { ...weather, name: undefined }, time: { ...time, name: undefined } },
      "a tools/list reply": reply,
      frames: `: hi\r\nevent: message\r\nid: 1\r\ndata: {"jsonrpc":"2.0","id":0,"result":{}}\r\n\r\ndata: ${JSON.stringify(reply)}`,
      "JSON Lines": bothTools.map((tool) => JSON.stringify(tool)).join("\n"),
      "a JSON string": JSON.stringify(json),
      "a request": request,
      "a BOM and CRLF": `\uFEFF${json.replaceAll("\n", "\r\n")}`,
      "comments and trailing commas": `// tools\n${json.replaceAll("false", "false, /* closed */").replace(/\n]$/, ",]")}`,
      "a Markdown fence": `Here they are:\n\n\`\`\`sh\nnpm i\n\`\`\`\n\n\`\`\`json\n${json}\n\`\`\`\nEnjoy.`,
      Python: `import os\nfrom typing import Any\n\n# Tools\ntools: list[dict[str, Any]] = ${python}`,
      "Python variables": `p = ${JSON.stringify(parameters)}\nw = {"name": "weather", "description": ("Get the " 'weather.'), "parameters": p}\nt = {"name": "time", "description": """Get the time.""", "parameters": p}\ntools = (w, t)`,
      JavaScript: `import type {\n  Tool } from "sdk";\nexport const tools: Tool[] = ${json.replace(/"(\w+)":/g, "$1:").replace('"Get the time."', '`Get the ` + "time."')} as const;`,
      YAML: `tools:\n  - name: weather\n    description: Get the weather.\n    parameters: &p\n      type: object\n      properties:\n        city: {type: string}\n      additionalProperties: false\n  - name: time\n    description: >-\n      Get the\n      time.\n    parameters: *p\n`,
    }),
  )("%s", async (_, input) => {
    const parsedCatalog = await readValidCatalog(input);
    expect(parsedCatalog.tools).toEqual(bothTools);
    expect(parsedCatalog.notices).toEqual([]);
    expect(parsedCatalog.upFront).toEqual([]);
  });

  test("YAML merge keys", async () => {
    const text = `- &first ${JSON.stringify(weather)}\n- name: time\n  <<: *first\n  description: Get the time.`;
    expect((await readValidCatalog(text)).tools).toEqual(bothTools);
  });

  test("one tool alone", async () => {
    for (const toShape of [toChatTool, toMessagesTool, toResponsesTool, toMcpTool])
      expect((await readValidCatalog(toShape(time))).tools).toEqual([time]);
  });

  test("Gemini's capital type names are lowered, with a notice", async () => {
    const parsedCatalog = await readValidCatalog(json.replace(/"(object|string)"/g, (type) => type.toUpperCase()));
    expect(parsedCatalog.tools).toEqual(bothTools);
    expect(getRuleIds(parsedCatalog.notices)).toEqual(["schema-types", "schema-types"]);
  });
});

describe("servers", () => {
  const toolsWithServers = [
    { ...weather, server: "tools" },
    { ...time, server: "clock" },
  ];

  test.each([
    [{ tools: [weather], clock: [time] }],
    [{ tools: { tools: [weather] }, clock: { tools: [time] }, idle: [] }],
    [
      toolsWithServers.map(({ server, ...tool }) => ({
        type: "namespace",
        name: server,
        tools: [toResponsesTool(tool)],
      })),
    ],
  ])("come from keys and namespaces", async (input) => {
    expect((await readValidCatalog(input)).tools).toEqual(toolsWithServers);
  });

  test("come from files' names", async () => {
    const files = toolsWithServers.map(({ server, ...tool }) => ({
      name: `dir/${server}.json`,
      text: JSON.stringify([tool]),
    }));
    expect((await readCatalog(files)).value.tools).toEqual(toolsWithServers);
  });

  test("a broken file is named", async () => {
    const { error } = await readCatalog([{ text: json }, { name: "b.json", text: "[1 2]" }]);
    expect(error.message).toBe("b.json: Line 1, column 4: a comma or a closing ] is expected.");
  });
});

describe("requests", () => {
  const search = { name: "tool_search", description: "Search.", parameters };

  test("flags are kept and the search tool is left out", async () => {
    const tools = [toChatTool(search), toChatTool(weather), { ...toChatTool(time), defer_loading: true }];
    const parsedCatalog = await readValidCatalog({ ...request, tools });
    expect(parsedCatalog).toMatchObject({ tools: bothTools, upFront: ["weather"], request: { searchTool: search } });
    expect(parsedCatalog.flags).toEqual(new Map([["time", true]]));
  });

  test("a tool called tool_search in a plain list is a tool", async () => {
    expect(getToolNames(await readValidCatalog([search, time]))).toEqual(["tool_search", "time"]);
  });

  test("a search tool under another name is left out only where the request has no other", async () => {
    const tools = [toChatTool({ ...search, name: "search_tools" }), { ...toChatTool(time), defer_loading: true }];
    expect(getToolNames(await readValidCatalog({ ...request, tools }))).toEqual(["time"]);
    expect(getToolNames(await readValidCatalog({ ...request, tools: [...tools, toChatTool(search)] }))).toEqual([
      "search_tools",
      "time",
    ]);
    expect(getToolNames(await readValidCatalog(tools))).toEqual(["search_tools", "time"]);
  });

  test("a provider's own fields are kept, with a notice if they would change a request", async () => {
    const parsedCatalog = await readValidCatalog([
      toChatTool({ ...time, strict: true }),
      toResponsesTool({ ...weather, strict: false }),
    ]);
    expect(parsedCatalog.notices).toMatchObject([{ rule: "unsent-field", tool: "time" }]);
  });

  test("Responses: tools that a search returned are deferred", async () => {
    const output = { type: "tool_search_output", tools: [toResponsesTool(time)] };
    const tools = [{ type: "tool_search", execution: "client" }, toResponsesTool(weather), { type: "web_search" }];
    const parsedCatalog = await readValidCatalog({ model: "m", input: [output, output], tools });
    expect(parsedCatalog).toMatchObject({ tools: bothTools, upFront: ["weather"] });
    expect(parsedCatalog.notices).toMatchObject([{ rule: "search-tool" }, { rule: "set-aside", severity: "warning" }]);
  });

  const [userMessage] = request.messages;
  const createAdditionalToolsItem = (...tools) => ({ type: "additional_tools", role: "developer", tools });
  const addition = { type: "tool_addition", tool: { type: "tool_definition", definition: toMessagesTool(time) } };
  test.each([
    { tools: [toMessagesTool(weather)], messages: [userMessage, { role: "system", content: [addition] }] },
    {
      tools: [toChatTool(weather)],
      messages: [userMessage, { role: "system", tools: [toChatTool(time), toChatTool(weather)] }],
    },
    {
      tools: [toResponsesTool(weather)],
      input: [
        userMessage,
        createAdditionalToolsItem(toResponsesTool(time)),
        createAdditionalToolsItem(toResponsesTool(time)),
      ],
    },
    {
      input: [
        createAdditionalToolsItem(toResponsesTool(weather)),
        userMessage,
        createAdditionalToolsItem(toResponsesTool(time)),
      ],
    },
  ])("tools that are added in the conversation are deferred, unless they lead it (%#)", async (added) => {
    expect(await readValidCatalog({ model: "m", ...added })).toMatchObject({
      tools: bothTools,
      upFront: ["weather"],
      notices: [],
    });
  });

  const body = JSON.stringify(request, null, 1);
  const commandPrefix = `curl https://user:secret@example.test/v1/chat/completions?key=secret \\\n -H "Authorization: Bearer secret"`;
  test.each(
    Object.entries({
      "single quotes": `export KEY=secret\n${commandPrefix} -d '${body.replaceAll("'", "'\\''")}' | jq`,
      "double quotes": `$ ${commandPrefix} --data="${body.replace(/["$]/g, "\\$&")}"`,
      "a browser's quoting": `${commandPrefix} --data-raw $'${body.replaceAll("'", "\\'").replaceAll("\n", "\\n")}'`,
      "a here-document": `${commandPrefix} --json @- <<'END'\n${body}\nEND`,
      "a fence": `\`\`\`bash\n${commandPrefix} -d'${body.replaceAll("'", `'"'"'`)}'\n\`\`\``,
    }),
  )("curl with %s keeps the body and drops the credentials", async (_, command) => {
    const parsedCatalog = await readValidCatalog(command);
    expect(parsedCatalog).toMatchObject({ tools: bothTools, request: { body, path: "/v1/chat/completions" } });
    expect(JSON.stringify(parsedCatalog)).not.toMatch(/secret|example/);
  });

  test("an error in a curl body is reported at its position in the command", async () => {
    expect((await readCatalogError(`curl x \\\n -d '{"a": 1 "b": 2}'`)).position).toMatchObject({
      line: 2,
      column: 14,
    });
    expect((await readCatalogError("curl x -d @body.json")).message).toContain("give that file");
  });
});

describe("what cannot be read", () => {
  test("an RPC error is the cause", async () => {
    const { message } = await readCatalogError({
      jsonrpc: "2.0",
      id: 1,
      error: { code: -32601, message: "Method not found" },
    });
    expect(message).toBe("The server answered with error -32601: Method not found");
  });

  test("a page with a cursor is partial, until its last page follows", async () => {
    const first = JSON.stringify({ tools: [weather], nextCursor: "2" });
    expect(getRuleIds((await readValidCatalog(first)).notices)).toEqual(["partial-list"]);
    expect(
      (await readValidCatalog(`${first}\n${JSON.stringify({ tools: [time], nextCursor: null })}`)).notices,
    ).toEqual([]);
  });

  test.each(["mcpServers", "servers"])("a config with %s gives the command and nothing of itself", async (key) => {
    const error = await readCatalogError({ [key]: { a: { command: "a", env: { TOKEN: "secret" }, tools: ["*"] } } });
    expect(error.command).toBe("deferlab import --config mcp.json --open");
    expect(JSON.stringify(error)).not.toContain("secret");
  });

  test.each([json, python, `data: ${JSON.stringify(reply)}`, `\`\`\`json\n${json}`])(
    "any truncation is an error",
    async (text) => {
      for (let end = text.search(/[[{]/) + 1; end < text.length; end++) {
        expect((await readCatalogError(text.slice(0, end))).position.line).toBe(text.slice(0, end).split("\n").length);
      }
    },
  );

  test("JSON Lines and YAML files that end within a line are rejected or reported", async () => {
    const yaml =
      "- name: a\n  parameters: {}\n- name: time\n  description: Get the time.\n  parameters:\n    type: object\n";
    const jsonLines = [weather, time].map((tool) => `${JSON.stringify(tool)}\n`).join("");
    for (const text of [yaml, jsonLines]) {
      for (let end = text.indexOf("time") - 8; end <= text.length; end++) {
        const truncated = text.slice(0, end);
        const { ok, value } = await readCatalog([{ name: "tools", text: truncated }]);
        const isReported = !ok || getRuleIds(value.notices).includes("unfinished-line");
        const endsAtValue = /[^:]\n$|"additionalProperties":false}}$/.test(truncated);
        expect(isReported, truncated).toBe(!endsAtValue);
      }
    }
    expect((await readValidCatalog(yaml.trimEnd())).notices.map(({ rule }) => rule)).not.toContain("unfinished-line");
  });

  test.each(["tools = [make_tool()]", "tools = []\ntools.append(x)", "[{name: `a${b}`}]", "[...others]"])(
    "code is never run: %s",
    async (text) => expect((await readCatalogError(text)).position).toBeDefined(),
  );

  test.each(["hello there", "{}", "42", '{"name": "app", "version": "1.0.0"}', "[1, 2]"])(
    "%s has no tools",
    async (text) => {
      expect((await readCatalogError(text)).message).toContain("No tools were found");
    },
  );

  // Each of these takes minutes, or overflows the stack, in a parser that backtracks or rescans.
  test.each([
    ["blank comment frames", `${":  \n  ".repeat(100)}x`],
    ["an endless fence", `x\n${"`".repeat(500_000)}`],
    ["unfinished here-documents", `curl ${"<<a ".repeat(100_000)}`],
    ["deep YAML", `a: ${"[".repeat(200_000)}`],
    ["a YAML key given twice", "tools: []\ntools: []"],
  ])("%s: the parser terminates with an error message", async (_, text) => {
    expect((await readCatalogError(text)).message).toMatch(/^(Line \d|No tools)/);
  });

  test("each limit is named", async () => {
    const tooManyTools = Array.from({ length: LIMITS.tools + 1 }, (_, index) => ({ name: `t${index}` }));
    expect((await readCatalogError(tooManyTools)).message).toContain("20,000 tools");
    expect((await readCatalogError(" ".repeat(LIMITS.textBytes + 1))).message).toContain("32 MB");
    expect((await readCatalogError("[".repeat(100_000))).message).toContain("200 levels");
    expect((await readCatalogError("a: &a [*a, *a]")).message).toMatch(/200 levels|alias/);
    const doubling = Array.from({ length: 60 }, (_, index) => `a${index + 1} = [a${index}, a${index}]`);
    expect((await readCatalogError(`a0 = [1]\n${doubling.join("\n")}`)).message).toContain("32 MB");
  });
});
