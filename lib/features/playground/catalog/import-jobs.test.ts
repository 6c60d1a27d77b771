import { afterAll, beforeEach, expect, test } from "vitest";
import { contentStore } from "@/lib/browser/worker/shared-content-store";
import { readCatalogText } from "@/lib/core/catalog/catalog-text";
import { findServedTool } from "@/lib/core/catalog/mcp/tool-server";
import { createChunk } from "@/lib/core/json/chunks";
import { createSetup } from "@/lib/core/run/setup";
import { startEndpoint } from "@/lib/server/testing/start-endpoint";
import { getImportHistory } from "./applied-changes";
import { applyImport, previewImport } from "./import-jobs";
import { applySourceEdit, exportCatalog, getSourcePage, getToolPage, renameServer } from "./source-jobs";

const createTool = (name, description = `Does ${name}.`, properties = { id: { type: "string" } }) => ({
  name,
  description,
  inputSchema: { type: "object", properties },
});
const createFile = (name, tools) => ({ name, text: JSON.stringify(tools) });

let listedTools;
let setup;
let catalogText;

const endpoint = await startEndpoint(({ body }, response) => {
  const { id, method, params } = JSON.parse(body);
  if (id === undefined) return response.writeHead(202).end();
  const serverInfo = { name: "shop", version: "1" };
  const result =
    method === "initialize" ? { ...params, serverInfo, capabilities: { tools: {} } } : { tools: listedTools };
  response.setHeader("content-type", "application/json").end(JSON.stringify({ jsonrpc: "2.0", id, result }));
});
afterAll(() => endpoint.stop());
const SERVER = { server: { url: `${endpoint.url}/mcp`, headers: {} } };

function commitChange({ value }) {
  setup = { ...setup, ...getImportHistory(value, setup), catalog: value.id, upFront: value.upFront };
  catalogText = value.text;
}
async function importTools(input, mode = "add") {
  const { value } = await previewImport(input, setup);
  commitChange(applyImport(value.ticket, mode, setup));
  return value.counts;
}
const getTools = () => readCatalogText(catalogText);
const getLabels = () => getTools().map(({ server, name }) => `${server}/${name}`);
async function editTool(index, edit) {
  const page = getToolPage(setup.catalog, index);
  commitChange(await applySourceEdit(setup, page, JSON.stringify(edit(JSON.parse(page.text)))));
}

beforeEach(() => {
  listedTools = ["check_stock", "refund", "cancel", "ship"].map((name) => createTool(name));
  setup = createSetup(contentStore.intern(createChunk("[]")).id);
});

test("importing a server again updates it, and keeps edits, hints, renames, removals and up-front choices", async () => {
  await importTools(SERVER);
  await editTool(0, (tool) => ({ ...tool, name: "stock", hints: ["any left"] }));
  await editTool(1, (tool) => ({ ...tool, ...createTool("refund", "Mine.", { id: { type: "integer" } }) }));
  await editTool(2, () => []);
  commitChange(renameServer(setup, "shop", "store"));
  setup.upFront = ["stock"];
  const properties = { id: { type: "string", minLength: 1 }, reason: { type: "string" } };
  listedTools = ["check_stock", "refund", "cancel", "track"].map((name) => createTool(name, "New.", properties));

  expect(await importTools(SERVER)).toEqual({ added: 1, updated: 2, removed: 1, matched: 2 });
  expect(getLabels()).toEqual(["store/stock", "store/refund", "store/track"]);
  expect(getTools()).toMatchObject([
    { description: "New.", hints: ["any left"], parameters: { properties } },
    { description: "Mine.", parameters: { properties: { ...properties, id: { type: "integer", minLength: 1 } } } },
    { description: "New." },
  ]);
  expect(setup.upFront).toEqual(["stock"]);
  const served = { name: "shop", tools: listedTools };
  expect(getTools().map((tool) => findServedTool(served, tool).name)).toEqual(["check_stock", "refund", "track"]);
  expect(catalogText).not.toMatch(/check_stock|shop|Does/);

  expect(await importTools(SERVER)).toMatchObject({ added: 0, updated: 0, removed: 0 });
  await importTools(SERVER, "replace");
  expect([getLabels().length, setup.removedTools]).toEqual([4, undefined]);
});

test("an edit that is typed back leaves no trace", async () => {
  await importTools(SERVER);
  const imported = catalogText;
  for (const description of ["Mine.", "Does check_stock."]) await editTool(0, (tool) => ({ ...tool, description }));
  expect(catalogText).toBe(imported);
});

test.each(["mcp", "chat", "messages", "responses"])(
  "adding a catalog's own %s export changes nothing",
  async (shape) => {
    await importTools(SERVER);
    await importTools({
      sources: [createFile("other.json", [createTool("refund", "Another."), createTool("ping", "")])],
    });
    await editTool(0, (tool) => ({ ...tool, name: "stock" }));
    setup.upFront = ["stock"];
    const before = setup;
    await importTools({ sources: [{ name: `tools-${shape}.json`, text: await exportCatalog(setup, shape).text() }] });
    expect(setup).toEqual(before);
  },
);

test("different files with one name are different servers, together or one after the other", async () => {
  const files = ["a", "b"].map((name) => createFile("tools.json", [createTool("search", name), createTool(name)]));
  const expected = ["tools/tools_search", "tools/a", "tools-2/tools-2_search", "tools-2/b"];
  for (const file of files) await importTools({ sources: [file] });
  expect(getLabels()).toEqual(expected);
  await importTools({ sources: files }, "replace");
  expect(getLabels()).toEqual(expected);
  for (const file of files) expect(await importTools({ sources: [file] })).toMatchObject({ added: 0, matched: 2 });
});

test("a newer version of a file updates its server, and a paste removes nothing", async () => {
  await importTools({ sources: [createFile("shop.json", listedTools)] });
  await importTools({ sources: [createFile("shop (1).json", listedTools.with(0, createTool("check_stock", "New.")))] });
  await importTools({ sources: [{ server: "shop", text: JSON.stringify([createTool("refund", "Newer.")]) }] });
  expect(getTools().map(({ description }) => description)).toEqual(["New.", "Newer.", "Does cancel.", "Does ship."]);
});

test.each(["{ messages: [Array], tools: [Array] }", "[ { name: 'a', parameters: [Object] } ]"])(
  "%s is explained as a truncated log",
  async (text) =>
    expect((await previewImport({ sources: [{ text }] }, setup)).error.message).toMatch(/log is truncated/i),
);

test("a skipped tool stays listed until it is imported or the catalog is replaced", async () => {
  listedTools.push({ name: "broken", inputSchema: { type: "array" } }, 7);
  await importTools(SERVER);
  await editTool(0, () => []);
  await importTools(SERVER);
  expect(setup.skippedTools.map(({ tool }) => tool)).toEqual(["broken", undefined]);
  listedTools[4] = createTool("broken");
  await importTools(SERVER);
  expect(setup.skippedTools).toHaveLength(1);
  await importTools({ generate: 1 }, "replace");
  expect(setup.skippedTools).toBeUndefined();
});

test("a renamed tool keeps its server's address when the same edit adds and removes other tools", async () => {
  await importTools(SERVER);
  const { serverId } = getTools()[0];
  const page = getSourcePage(setup.catalog, 0);
  const [stock, refund, cancel] = JSON.parse(page.text);
  const added = ["first", "second"].map((name) => createTool(name, `Is ${name}.`, {}));
  const edited = [...added, { ...cancel, name: "stop" }, { ...stock, name: "stock", description: "Mine." }, refund];
  commitChange(await applySourceEdit(setup, page, JSON.stringify(edited)));
  expect(getTools().map((tool) => tool.serverId)).toEqual([undefined, undefined, serverId, serverId, serverId]);
  const served = { name: "shop", tools: listedTools };
  const getServedName = (tool) => findServedTool(served, tool).name;
  expect(getTools().slice(2).map(getServedName)).toEqual(["cancel", "check_stock", "refund"]);
});
