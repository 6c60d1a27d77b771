import {
  createToolDefinition,
  downloadCatalogExport,
  expectToolCount,
  getCatalogTab,
  getDialog,
  replaceEditorText,
} from "./catalog-page";
import { expect, expectAccessible, test } from "./fixtures";
import { clickAndAwaitResponse, getButton, getRegion, importCatalog, openApp, recordRequests } from "./playground";

const NUMBERS = '{"maximum":9223372036854775807,"default":1.0}';
const EDGE_CASE_CATALOG = JSON.stringify([
  createToolDefinition("small"),
  {
    ...createToolDefinition("files.read", { paths: { type: "array" }, size: "NUMBERS", "a[b]": true }),
    description: "<img src=x> 😀 <|endoftext|>",
  },
]).replace('"NUMBERS"', NUMBERS);

test.beforeEach(async ({ page }) => {
  await openApp(page);
  await importCatalog(page, EDGE_CASE_CATALOG);
});

test("problems name the tool, path, effect and provider, and the safe ones are fixed", async ({ page }) => {
  await getButton(page, "files.read: deferred").click();
  await getCatalogTab(page, "Problems 4").click();
  const group = page.getByRole("group", { name: "property-key" });
  for (const text of [
    "files.read",
    "/inputSchema/properties/a[b]",
    "only once the tool loads",
    "Applies to Anthropic",
  ]) {
    await expect(group).toContainText(text);
  }
  await expectAccessible(page);
  await getButton(page, "Rename to files_read").click();
  await expect(getCatalogTab(page, "Problems 3")).toBeVisible();
  await getButton(page, "Fix all").click();
  await expect(getCatalogTab(page, "Problems 1")).toBeVisible();
  await expect(getButton(page, "Fix all")).toBeDisabled();
  await getCatalogTab(page, /^Tools/).click();
  await expect(getButton(page, "files_read: up front")).toBeVisible();
  const bodies = recordRequests(page);
  await clickAndAwaitResponse(page);
  expect(bodies[0]).toContain(NUMBERS);
});

test("a tool shows what its tokens are spent on, and is edited in place", async ({ page }) => {
  await getButton(page, "Sort by tokens").click();
  const first = page.getByRole("list", { name: "Tools" }).getByRole("listitem").first();
  await expect(first).toContainText(/files\.read\d+/);
  const tokenCount = Number(/(\d+)deferred/.exec(await first.textContent())[1]);
  await getButton(page, "files.read").click();
  await expect(getDialog(page).getByRole("table")).toContainText(`${tokenCount} tokens`);
  await expect(getDialog(page).getByRole("rowheader", { name: "size" })).toBeVisible();
  await expect(getDialog(page).locator(".view-lines")).toContainText("<img");
  await expectAccessible(page);

  await replaceEditorText(getDialog(page), '{"name": "reader", "inputSchema": {"type": "array"}}');
  await getButton(page, "Save").click();
  await expect(getDialog(page).getByRole("alert").filter({ hasText: "cannot be read" })).toContainText("root type");
  await getButton(getDialog(page), "Close").click();
  await getButton(page.getByRole("dialog", { name: "Discard your edit?" }), "Cancel").click();
  await replaceEditorText(getDialog(page), JSON.stringify(createToolDefinition("reader")));
  await getButton(page, "Save").click();
  await getButton(page, "reader").click();
  await getButton(page, "Remove tool").click();
  await expectToolCount(page, 1);
});

test("the source is edited, and broken text is never lost", async ({ page }) => {
  const pane = getRegion(page, "Catalog");
  await getCatalogTab(page, "Source").click();
  await replaceEditorText(pane, '[{"name": "unfinished"');
  await getButton(pane, "Apply").click();
  await expect(pane).toContainText("Line 1, column 23");
  await page.reload();
  await expect(pane.locator(".view-lines")).toContainText("unfinished");
  await expectToolCount(page, 2);
  await replaceEditorText(pane, JSON.stringify(["a", "b", "c"].map((name) => createToolDefinition(name))));
  await getButton(pane, "Apply").click();
  await expectToolCount(page, 3);
  await expect(getButton(pane, "Apply")).toBeDisabled();
});

test("a large catalog's source comes a page at a time, and an edit changes only that page", async ({ page }) => {
  const pane = getRegion(page, "Catalog");
  await importCatalog(
    page,
    JSON.stringify(Array.from({ length: 4000 }, (_, index) => createToolDefinition(`tool_${1000 + index}`))),
  );
  await getCatalogTab(page, "Source").click();
  await getButton(pane, "Later tools").click();
  const range = pane.getByText(/^Tools [\d,]{3,} to/);
  const [from, to] = (await range.textContent()).replaceAll(",", "").match(/\d+/g).map(Number);
  await replaceEditorText(pane, JSON.stringify([createToolDefinition("only")]));
  await getButton(pane, "Apply").click();
  await expectToolCount(page, (4000 - (to - from)).toLocaleString("en-US"));
  const names = JSON.parse(await downloadCatalogExport(page, "MCP")).map(({ name }) => name);
  expect(names.slice(from - 2, from + 1)).toEqual([`tool_${998 + from}`, "only", `tool_${1000 + to}`]);
});

test("the catalog is exported in each surface's shape", async ({ page }) => {
  await getButton(page, "small: deferred").click();
  const chat = await downloadCatalogExport(page, "Chat Completions");
  expect(chat).toContain(NUMBERS);
  expect(JSON.parse(chat).map((entry) => [entry.function.name, entry.defer_loading])).toEqual([
    ["small", undefined],
    ["files.read", true],
  ]);
  expect(JSON.parse(await downloadCatalogExport(page, "Messages"))[1]).toMatchObject({
    input_schema: { type: "object" },
    defer_loading: true,
  });
  const responses = await downloadCatalogExport(page, "Responses");
  expect(JSON.parse(responses)[1]).toMatchObject({ type: "function", name: "files.read", defer_loading: true });
});
