import { expect, test } from "vitest";
import { findCatalogProblems } from "@/lib/core/catalog/problems/catalog-problems";
import { fixCatalog } from "@/lib/core/catalog/problems/fix-catalog";
import { getToolNames, readCatalogError, readValidCatalog } from "@/lib/core/catalog/testing/import-helpers";
import { decodeFile } from "./decode-file";
import { readCatalog } from "./read-catalog";

const createTool = (name, inputSchema = { type: "object", properties: {} }) => ({
  name,
  description: "Does it.",
  inputSchema,
});

test("a BOM says how a file is encoded, and a workbook is named", () => {
  const littleEndian = Buffer.from("\uFEFF[查😀]", "utf16le");
  for (const bytes of [littleEndian, Buffer.from(littleEndian).swap16(), Buffer.from("\uFEFF[查😀]")]) {
    expect(decodeFile(bytes, "a").value).toBe("[查😀]");
  }
  expect(decodeFile(Buffer.from("PK\x03\x04"), "a.xlsx").error).toContain("Excel workbook");
});

test.each([
  ["[{“name”: “a”}]", "curly quote"],
  ['[{"name": ‘a’}]', "curly quote"],
  ['{"version": 2, "runs": [], "texts": {}}', "saved playground"],
  ['[mcp_servers.a]\ncommand = "x"', "how to start MCP servers"],
  ['model = "m"\n[mcp_servers.a]\ncommand = "x"', "how to start MCP servers"],
  ['{"projects": {"/a": {"mcpServers": {"a": {"command": "x"}}}}}', "how to start MCP servers"],
])("%s is rejected with its cause", async (text, cause) => {
  expect((await readCatalogError(text)).message).toContain(cause);
});

test("sources with server names keep same-named tools distinct", async () => {
  const text = JSON.stringify([createTool("search")]);
  const { value } = await readCatalog(["docs", "code"].map((server) => ({ text, server })));
  expect(getToolNames(value)).toEqual(["docs_search", "code_search"]);
});

test("a log's tools are read", async () => {
  const line = JSON.stringify({ url: "/v1/messages", request: { model: "m", messages: [], tools: [createTool("a")] } });
  expect(getToolNames(await readValidCatalog(`${line}\n${line}`))).toEqual(["a"]);
});

test("Fix all repairs a root of type dict, and references follow a tuple", async () => {
  const pair = {
    type: "array",
    items: [{ type: "array", items: [{ type: "string" }] }],
    additionalItems: { type: "number" },
  };
  const [inner, rest] = ["items/0/items/0", "additionalItems"].map((path) => ({ $ref: `#/properties/pair/${path}` }));
  const fixed = fixCatalog(
    (await readValidCatalog([createTool("a", { type: "dict", properties: { pair, inner, rest } })])).tools,
  );
  expect(findCatalogProblems(fixed)).toEqual([]);
  expect(fixed[0].parameters).toMatchObject({
    type: "object",
    properties: {
      inner: { $ref: "#/properties/pair/prefixItems/0/prefixItems/0" },
      rest: { $ref: "#/properties/pair/items" },
    },
  });
});
