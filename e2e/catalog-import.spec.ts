import { mkdirSync, writeFileSync } from "node:fs";
import { startMcpServer } from "@/lib/core/catalog/testing/start-mcp-server";
import { createToolDefinition, expectToolCount, getCatalogTab, getDialog, pasteCatalog } from "./catalog-page";
import { expect, expectAccessible, test } from "./fixtures";
import {
  clickAndAwaitResponse,
  getButton,
  getPromptInput,
  getRegion,
  getTurnCard,
  importCatalog,
  openApp,
  runToEnd,
} from "./playground";
import { startApp } from "./start-app";

test.use({ loadsEditor: false });

const createJsonFile = (name, tools) => ({
  name,
  mimeType: "application/json",
  buffer: Buffer.from(JSON.stringify(tools)),
});

/** Returns all of the page's browser storage as text. */
const readBrowserStorage = (page) =>
  page
    .context()
    .storageState({ indexedDB: true })
    .then(async (state) => JSON.stringify(state) + (await page.evaluate(() => JSON.stringify(sessionStorage))));

test.beforeEach(({ page }) => openApp(page));

test("a paste is described before it is applied, and undo brings back the run", async ({ page }) => {
  await clickAndAwaitResponse(page);
  await pasteCatalog(
    page,
    "tools = [{'name': 'get_time', 'defer_loading': False}, None, {'name': 'get_date', 'defer_loading': True}]",
  );
  await expect(getDialog(page)).toContainText("2 tools, 1 sent up front");
  await expect(getDialog(page)).toContainText("Entry 2 was set aside: it is null, not a tool.");
  await expectToolCount(page, 84);
  await expectAccessible(page);
  await getButton(page, "Replace catalog").click();
  await expect(getButton(page, "get_time: up front")).toBeVisible();
  await expect(getButton(page, "get_date: deferred")).toBeVisible();
  await getButton(page, "Undo").click();
  await expectToolCount(page, 84);
  await expect(getTurnCard(page, 1)).toContainText("tool_search");
});

test("unreadable text gets its line, column and cause, a config gets the command that imports it, and neither is stored", async ({
  page,
}) => {
  await pasteCatalog(page, '[\n  {"name": "a"},\n  {"name": "b');
  await expect(getDialog(page).getByRole("alert")).toContainText("Line 3, column 14: the text ends too early");
  await getButton(page, "Replace catalog").click();
  await expect(page.getByRole("textbox", { name: "Tool catalog" })).toBeFocused();
  await page.keyboard.press("Escape");
  await getButton(page, "Discard it").click();
  await expectToolCount(page, 84);

  await pasteCatalog(page, { mcpServers: { files: { command: "npx", env: { KEY: "marker-secret" } } } });
  await expect(getDialog(page).getByRole("alert")).toContainText("deferlab import --config mcp.json --open");
  await page.keyboard.press("Escape");
  await getButton(page, "Discard it").click();
  expect(await readBrowserStorage(page)).not.toContain("marker-secret");
});

test("chosen and dropped files are servers, and a shared name is prefixed on each", async ({ page }) => {
  await getButton(page, "Import").click();
  await page
    .getByLabel("Choose files")
    .setInputFiles([
      createJsonFile("wiki.json", [createToolDefinition("find")]),
      createJsonFile("mail.json", [createToolDefinition("post")]),
    ]);
  await getButton(page, "Replace catalog").click();
  await getButton(page, "find: deferred").click();

  const dataTransfer = await page.evaluateHandle((text) => {
    const data = new DataTransfer();
    data.items.add(new File([text], "drive.yaml"));
    return data;
  }, "- name: find\n  description: Find a file.");
  await getRegion(page, "Run").dispatchEvent("drop", { dataTransfer });
  await expect(getDialog(page).getByRole("list", { name: "If added" })).toContainText(
    "wiki_find: Another server also has find",
  );
  await getButton(page, "Add to catalog").click();
  await expect(getButton(page, "wiki_find: up front")).toBeVisible();
  await expect(getButton(page, "drive_find: deferred")).toBeVisible();
  await getButton(page, "Revert the last catalog change").click();
  await expect(getButton(page, "find: up front")).toBeVisible();
  await expectToolCount(page, 2);
});

test("a huge paste stays out of the textarea, and one past the limit is rejected", async ({ page }) => {
  const createCatalogJson = (count) =>
    JSON.stringify(
      Array.from({ length: count }, (_, index) => createToolDefinition(`tool_${index}`)),
      null,
      1,
    );
  await importCatalog(page, createCatalogJson(5000));
  await expectToolCount(page, "5,000");
  expect(await page.getByRole("list", { name: "Tools" }).getByRole("listitem").count()).toBeLessThan(60);
  await page
    .getByRole("list", { name: "Tools" })
    .locator("..")
    .evaluate((list) => list.scrollTo(0, list.scrollHeight));
  await expect(getButton(page, "tool_4999")).toBeInViewport();
  await pasteCatalog(page, createCatalogJson(20_001));
  await expect(page.getByRole("textbox", { name: "Tool catalog" })).toHaveValue("");
  await expect(getDialog(page).getByRole("alert")).toContainText("more than the limit of 20,000 tools");
});

test("a generated catalog is marked synthetic, and runs", async ({ page }) => {
  await getButton(page, "Import").click();
  await page.getByRole("tab", { name: "Generate" }).click();
  await page.getByLabel("Number of tools").fill("1500");
  await expectAccessible(page);
  await getButton(page, "Replace catalog").click();
  await expectToolCount(page, "1,500");
  await expect(getRegion(page, "Catalog").getByText("Synthetic", { exact: true })).toBeVisible();
  await runToEnd(page);
  await expect(getTurnCard(page, 2)).toContainText("get_invoice(");
});

test.describe("from an MCP server", () => {
  async function connectMcpServer(page, url, headers = "") {
    await getButton(page, "Import").click();
    await page.getByRole("tab", { name: "MCP server" }).click();
    await page.getByLabel("Server address").fill(url);
    await page.getByLabel("Headers").fill(headers);
    await getButton(page, "Connect").click();
  }

  test("every page is read, and headers are never saved", async ({ page }) => {
    const server = await startMcpServer("paged", { cors: true, framed: true, token: "marker-secret" });
    await connectMcpServer(page, server.url, "Authorization: Bearer marker-secret");
    await expect(getDialog(page)).toContainText("3 tools, all deferred");
    await expectAccessible(page);
    await getButton(page, "Replace catalog").click();
    await expect.poll(() => readBrowserStorage(page)).toContain("9223372036854775807");
    expect(await readBrowserStorage(page)).not.toContain("marker-secret");
    await server.stop();
  });

  test("when CORS prevents it, the command that works is shown", async ({ page, faults }) => {
    const server = await startMcpServer("paged");
    await connectMcpServer(page, server.url, "X-Team: a b");
    await expect(getDialog(page).getByRole("alert")).toContainText(
      `deferlab import ${server.url} --header 'X-Team: a b' --open`,
    );
    faults.splice(0, Infinity, ...faults.filter((message) => !message.includes(server.url)));
    await server.stop();
  });
});

test("the command line opens the app on its catalogs, and a reload keeps the work", async ({ newProfile }, info) => {
  mkdirSync(info.outputDir, { recursive: true });
  writeFileSync(info.outputPath("clock.json"), JSON.stringify([createToolDefinition("get_time"), 7]));
  const command = ["import", "--open", "--", process.execPath, "lib/core/catalog/testing/mcp-fixture.mjs", "paged"];
  for (const [args, count] of [
    [[info.outputPath("clock.json")], 1],
    [command, 3],
  ]) {
    const app = await startApp({}, args);
    const page = await newProfile();
    await page.goto(`${app.url}/#token=${app.token}`);
    await expectToolCount(page, count);
    await getPromptInput(page).fill("My own prompt");
    await getCatalogTab(page, /^Problems/).click();
    await expect(getRegion(page, "Catalog")).toContainText(count === 1 ? "Entry 2 was set aside" : "No problems");
    await page.reload();
    await expect(getPromptInput(page)).toHaveValue("My own prompt");
    await expectToolCount(page, count);
    if (count === 1) await expect(getRegion(page, "Catalog")).toContainText("Entry 2 was set aside");
    await page.close();
    await app.stop();
  }
});
