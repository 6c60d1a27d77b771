import * as fc from "fast-check";
import { expect, test } from "vitest";
import { toCompactJson, toPrettyJson } from "@/lib/core/json/write-json";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import { LIMITS } from "@/lib/core/util/limits";
import { readCatalogText, writeCatalogText } from "./catalog-text";
import { generateCatalog } from "./generate-catalog";
import { mergeTools } from "./import/merge-tools";
import { readCatalog } from "./import/read-catalog";
import { quoteShellArgument } from "./mcp/command-options";
import { findCatalogProblems } from "./problems/catalog-problems";
import { fixCatalog } from "./problems/fix-catalog";
import { arbitraryCatalog } from "./testing/arbitrary-catalog";
import { getToolNames, readValidCatalog } from "./testing/import-helpers";

const shapes = [
  ...Object.values(SURFACES).map((surface) => (tool) => surface.declareTool(tool, false)),
  ({ parameters, ...rest }) => ({ ...rest, inputSchema: parameters }),
  ({ parameters, ...rest }) => ({ toolSpec: { ...rest, inputSchema: { json: parameters } } }),
];
const formatRequest = (tools) => toPrettyJson({ model: "m", messages: [], tools });
const containers = [
  toPrettyJson,
  formatRequest,
  (tools) => toCompactJson({ functionDeclarations: tools }),
  (tools) => tools.map(toCompactJson).join("\r\n"),
  (tools) => `event: message\ndata: ${toCompactJson({ jsonrpc: "2.0", id: 1, result: { tools } })}\n\n`,
  (tools) => `curl https://example.test -d ${quoteShellArgument(formatRequest(tools))}`,
  (tools) => `Text\n\`\`\`json\n${toPrettyJson(tools)}\n\`\`\``,
  (tools) => `const tools = ${toPrettyJson(tools)};`,
  (tools) => `tools:\n${tools.map((tool) => `  - ${toCompactJson(tool)}\n`).join("")}`,
];

test("any catalog survives each container in each shape", async () => {
  const property = fc.asyncProperty(arbitraryCatalog, fc.constantFrom(...shapes), async (tools, shape) => {
    for (const container of containers) {
      expect(writeCatalogText((await readValidCatalog(container(tools.map(shape)))).tools)).toBe(
        writeCatalogText(tools),
      );
    }
  });
  await fc.assert(property);
});

test("no text makes the reader throw, and what it reads can be stored", async () => {
  const fragments = fc.constantFrom(
    ..."[]{}(),:'\"`\\\n#*&-=",
    "```",
    "curl ",
    " -d ",
    "data: ",
    "<<E\n",
    "a",
    "1",
    "/*",
  );
  const keys = fc.constantFrom(
    "name",
    "tools",
    "function",
    "parameters",
    "openapi",
    "paths",
    "get",
    "$ref",
    "type",
    "error",
  );
  const damaged = fc
    .tuple(arbitraryCatalog, fc.constantFrom(...containers), fc.nat(), fc.nat(3), fragments)
    .map(([tools, container, offset, length, fragment]) => {
      const text = container(tools);
      return text.slice(0, offset % text.length) + fragment + text.slice((offset % text.length) + length);
    });
  const values = fc
    .anything({ key: keys, values: [keys, fc.constantFrom(null, 1, true)], maxDepth: 5 })
    .map((value) => JSON.stringify(value));
  const texts = fc.oneof(fc.string({ unit: "binary" }), fc.string({ unit: fragments }), damaged, values);
  const property = fc.asyncProperty(texts, async (text) => {
    const parsedCatalog = await readCatalog([{ text }]);
    if (!parsedCatalog.ok) return void expect(parsedCatalog.error.message).not.toBe("");
    expect(readCatalogText(writeCatalogText(fixCatalog(parsedCatalog.value.tools)))).toHaveLength(
      parsedCatalog.value.tools.length,
    );
  });
  await fc.assert(property, { numRuns: 2000 });
});

test("fixing everything leaves nothing to fix, and loses no tool", async () => {
  await fc.assert(
    fc.property(arbitraryCatalog, (tools) => {
      const fixed = fixCatalog(tools);
      expect(findCatalogProblems(fixed).filter(({ fix }) => fix)).toEqual([]);
      expect(new Set(getToolNames({ tools: fixed })).size).toBe(tools.length);
    }),
  );
});

test("merging gives unique names, and each tool can be found under its new one", async () => {
  const tool = fc.record({
    name: fc.constantFrom("x", "a_x", "b_x", "x_2"),
    server: fc.constantFrom(undefined, "a", "b"),
    description: fc.constantFrom("one", "two"),
    parameters: fc.constant({}),
  });
  const property = fc.property(fc.array(tool), fc.array(tool), (first, added) => {
    const existing = mergeTools([], first).tools;
    const { tools, names } = mergeTools(existing, added);
    expect(new Set(getToolNames({ tools })).size).toBe(tools.length);
    [...existing, ...added].forEach(({ description }, index) => {
      expect(tools.find(({ name }) => name === names[index]).description).toBe(description);
    });
  });
  await fc.assert(property, { numRuns: 500 });
});

test("a generated catalog of the largest size is within the limits, marked, and has no problems", async () => {
  const tools = generateCatalog(LIMITS.tools);
  const parsedCatalog = await readValidCatalog(writeCatalogText(tools));
  expect(parsedCatalog.tools).toHaveLength(LIMITS.tools);
  expect([...parsedCatalog.notices, ...findCatalogProblems(tools)]).toEqual([]);
  expect(tools.every(({ server }) => server.startsWith("synthetic-"))).toBe(true);
});
