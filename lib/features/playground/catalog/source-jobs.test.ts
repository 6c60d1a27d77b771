import { expect, test } from "vitest";
import { contentStore } from "@/lib/browser/worker/shared-content-store";
import { readCatalogText, writeCatalogText } from "@/lib/core/catalog/catalog-text";
import { generateCatalog } from "@/lib/core/catalog/generate-catalog";
import { readCatalog } from "@/lib/core/catalog/import/read-catalog";
import { createChunk } from "@/lib/core/json/chunks";
import { loadCounter } from "@/lib/core/prompt/counter";
import { createSetup } from "@/lib/core/run/setup";
import { LIMITS } from "@/lib/core/util/limits";
import {
  applySourceEdit,
  countToolParts,
  exportCatalog,
  getSourcePage,
  getToolPage,
  renameServer,
} from "./source-jobs";

const tools = generateCatalog(500);
const catalog = contentStore.intern(createChunk(writeCatalogText(tools))).id;
const setup = createSetup(catalog, { upFront: [tools[0].name, tools[1].name] });

test("pages fit the editor, cover the catalog, and change nothing when applied as they are", async () => {
  let start = 0;
  while (start < tools.length) {
    const page = getSourcePage(catalog, start);
    expect(page.text.length).toBeLessThan(LIMITS.editorCharacters * 1.01);
    expect((await applySourceEdit(setup, page, page.text)).value).toMatchObject({
      id: catalog,
      upFront: setup.upFront,
    });
    start += page.count;
  }
  expect(start).toBe(tools.length);
});

test("a renamed tool stays up front, and a flag in the text moves one", async () => {
  const page = getToolPage(catalog, 0);
  const renamed = await applySourceEdit(setup, page, page.text.replace(tools[0].name, "fetch"));
  expect(renamed.value.upFront).toEqual(["fetch", tools[1].name]);
  const flagged = await applySourceEdit(setup, page, page.text.replace("{", '{"defer_loading": true,'));
  expect(flagged.value.upFront).toEqual([tools[1].name]);
});

test("taking another tool's name is rejected", async () => {
  const page = getToolPage(catalog, 0);
  expect((await applySourceEdit(setup, page, page.text.replace(tools[0].name, tools[1].name))).error).toContain(
    tools[1].name,
  );
});

test("removing a tool transfers its state to no other tool", async () => {
  const { value } = await applySourceEdit(setup, getToolPage(catalog, 1), "[]");
  expect(readCatalogText(value.text)).toEqual(tools.toSpliced(1, 1));
  expect(value.upFront).toEqual([tools[0].name]);
});

test("a tool's parts add up to its token count", async () => {
  const parts = await countToolParts(catalog, 3, "kimi");
  expect(parts.reduce((sum, { tokens }) => sum + tokens, 0)).toBe((await loadCounter("kimi")).tool(tools[3]).tokens);
  expect(parts.every(({ tokens }) => tokens > 0)).toBe(true);
});

test("a tool that replaces one that was up front is deferred", async () => {
  const page = { catalog, start: 0, count: 1 };
  const change = await applySourceEdit(
    setup,
    page,
    '[{"name":"other","description":"Another.","inputSchema":{"properties":{}}}]',
  );
  expect(change.value.upFront).toEqual([tools[1].name]);
});

test("every export keeps the up-front choice, and MCP's imports back to the same catalog", async () => {
  const { value: renamed } = renameServer(setup, tools[0].server, "");
  for (const shape of ["chat", "messages", "responses", "mcp"]) {
    const text = await exportCatalog({ ...setup, catalog: renamed.id }, shape).text();
    const { value } = await readCatalog([{ text, name: "tools.json" }]);
    expect(value.upFront).toEqual(setup.upFront);
    expect(writeCatalogText(value.tools) === renamed.text).toBe(shape === "mcp");
  }
});

test("an export keeps the provider settings that its shape has", async () => {
  const settings = { strict: true, input_examples: [{ city: "Leeds" }], allowed_callers: ["direct"] };
  const importTools = async (text) => (await readCatalog([{ text }])).value.tools;
  const imported = await importTools(JSON.stringify([{ name: "t", input_schema: tools[0].parameters, ...settings }]));
  const { id } = contentStore.intern(createChunk(writeCatalogText(imported)));
  const responses = { strict: true, allowed_callers: ["direct"] };
  for (const [shape, expected] of Object.entries({
    mcp: settings,
    messages: settings,
    responses,
    chat: { strict: true },
  })) {
    const [tool] = await importTools(await exportCatalog(createSetup(id), shape).text());
    expect(tool.settings, shape).toEqual(expected);
  }
});

test.each([
  ['"hints": "refund it",', /hints must be a list/],
  ['"hints": [1],', /hints must be a list/],
  ['"descripton": "Mine",', /no field "descripton"/],
])("%s is rejected, and not dropped", async (member, cause) => {
  const page = getToolPage(catalog, 0);
  const text = `{${member} "name": "a", "inputSchema": {}}`;
  expect((await applySourceEdit(setup, page, text)).error).toMatch(cause);
});

test("a draft that began before another change applies only its own changes", async () => {
  const { text: base } = getSourcePage(catalog, 0);
  const removed = (await applySourceEdit(setup, getToolPage(catalog, 3), "[]")).value.id;
  const draft = base.replace(tools[5].description, "Mine.");
  const { value } = await applySourceEdit(
    { ...setup, catalog: removed },
    { ...getSourcePage(removed, 0), base },
    draft,
  );
  expect(readCatalogText(value.text)).toMatchObject(
    tools.with(5, { ...tools[5], description: "Mine." }).toSpliced(3, 1),
  );
  expect(value.conflicts).toEqual([]);
});

test("a draft of a tool that was since replaced or edited is a conflict, which the draft wins", async () => {
  const { text: base } = getSourcePage(catalog, 0);
  const draft = base.replace(tools[5].description, "Mine.");
  for (const current of [tools.slice(400), tools.with(5, { ...tools[5], description: "Theirs." })]) {
    const { id } = contentStore.intern(createChunk(writeCatalogText(current)));
    const { value } = await applySourceEdit(createSetup(id), { ...getSourcePage(id, 0), base }, draft);
    expect(value.conflicts).toEqual([tools[5].name]);
    expect(readCatalogText(value.text).find(({ name }) => name === tools[5].name).description).toBe("Mine.");
  }
});
