import { createToolDefinition, expectToolCount, getCatalogTab, pasteCatalog, replaceEditorText } from "./catalog-page";
import { expect, test } from "./fixtures";
import { clickAndAwaitResponse, getButton, getPromptInput, getRegion, openApp, selectMenuItem } from "./playground";
import { closeDialog, getDialog, getSavedRows, readStoredRows } from "./sharing";

test.use({ loadsEditor: false });

const getSavedTitles = async (page) => (await readStoredRows(page)).flatMap((row) => row.title ?? []);

test("a double click deletes one run, and each deletion has its own Undo", async ({ page }) => {
  await openApp(page);
  for (let runs = 1; runs < 4; runs++) {
    await clickAndAwaitResponse(page);
    await getButton(page, "Start over").click();
  }
  const runs = page.getByRole("combobox", { name: "Runs" }).getByRole("option");
  await getButton(page, "Delete this run").dblclick();
  await expect(runs).toHaveCount(3);
  await getButton(page, "Delete this run").click();
  await getButton(page, "Undo").first().dblclick();
  await expect(runs).toHaveCount(3);
  await getButton(page, "Undo").click();
  await expect(runs).toHaveCount(4);
});

test("Escape asks before it drops a paste, however often it is pressed; a rename survives Close", async ({ page }) => {
  await openApp(page);
  await clickAndAwaitResponse(page);
  await getButton(page, "Open a request").click();
  await getDialog(page).getByRole("textbox").fill("half a request");
  const question = page.getByRole("dialog", { name: "Discard your edit?" });
  for (let times = 0; times < 3; times++) {
    await page.keyboard.press("Escape");
    await expect(question).toBeVisible();
    await page.keyboard.press("Escape");
    await expect(question).toBeHidden();
  }
  await expect(getDialog(page).getByRole("textbox")).toHaveValue("half a request");
  await page.keyboard.press("Escape");
  await getButton(question, "Discard it").click();

  await getButton(page, "Saved").click();
  await getButton(page, "Rename Company stack").click();
  await page.keyboard.type("Renamed");
  await closeDialog(page);
  await expect.poll(() => getSavedTitles(page)).toEqual(["Renamed"]);
});

test("a playground that another tab deletes says so, and stays deleted until it is kept", async ({ page, context }) => {
  await openApp(page);
  await getPromptInput(page).fill("Mine");
  await expect.poll(() => getSavedTitles(page)).toHaveLength(1);
  const other = await context.newPage();
  await openApp(other);
  await getButton(other, "Saved").click();
  await getButton(other, "Delete Company stack").click();
  await expect(page.getByText("was deleted in another tab")).toBeVisible();
  await page.getByRole("tab", { name: "Model's view" }).click();
  expect(await getSavedTitles(page)).toEqual([]);
  await getButton(page, "Keep it").click();
  await expect(getSavedRows(other)).toHaveText([/^Company stack.*Mine/]);
});

for (const delivery of ["prompt", "late"]) {
  test(`one example in two tabs is saved once, if the other tab's message is ${delivery}`, async ({
    page,
    context,
  }) => {
    if (delivery === "late")
      await context.addInitScript(() => void (BroadcastChannel.prototype.postMessage = () => {}));
    for (const tab of [page, await context.newPage()]) {
      await openApp(tab);
      await selectMenuItem(tab, "Examples");
      await getDialog(tab).getByRole("listitem").getByRole("button").first().click();
      await expect(getButton(tab, "Dismiss the note")).toBeVisible();
    }
    await page.getByRole("tab", { name: "Changes" }).click();
    await getButton(page, "Saved").click();
    await expect(getSavedRows(page)).toHaveCount(1);
    await expect(page.getByText("other tab")).toHaveCount(0);
  });
}

test("Compare keeps its form and its setup while one of its runs is looked at", async ({ page }) => {
  await openApp(page);
  const deferred = await getRegion(page, "Catalog")
    .getByText(/of \d+ deferred/)
    .first()
    .innerText();
  await page.getByRole("link", { name: "Decide" }).click();
  await expect(page.getByRole("heading", { name: "Measure it" })).toBeVisible();
  await getPromptInput(page).fill("Where is order 77?");
  await getButton(page, "Run comparison").click();
  await expect(getButton(page, "Run comparison")).toBeVisible();
  await page.getByRole("button", { name: /^Open.*Every tool/ }).click();
  await expect(getRegion(page, "Catalog")).toContainText(/(?<!\d)0 of \d+ deferred/);
  await page.goBack();
  await expect(page.getByRole("heading", { name: "Measure it" })).toBeVisible();
  await expect(getPromptInput(page)).toHaveValue("Where is order 77?");
  await page.getByRole("link", { name: "Playground" }).click();
  await expect(getRegion(page, "Catalog")).toContainText(deferred.split("\n")[0]);
});

test("Import keeps each file and each body that it is given, and asks before Escape drops them @editor", async ({
  page,
}) => {
  await openApp(page);
  const createRequestBody = (name) =>
    JSON.stringify({ model: "any", messages: [], tools: [createToolDefinition(name)] });
  await pasteCatalog(
    page,
    `curl https://example.test/v1/messages -d '${createRequestBody("one")}'\n${createRequestBody("two")}`,
  );
  for (const name of ["three", "four"]) {
    const buffer = Buffer.from(JSON.stringify([createToolDefinition(name)]));
    await page.getByLabel("Choose files").setInputFiles({ name: `${name}.json`, mimeType: "text/plain", buffer });
  }
  await expect(getDialog(page)).toContainText("4 tools");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog", { name: "Discard your edit?" })).toBeVisible();
  await page.keyboard.press("Escape");
  await getButton(page, "Replace catalog").click();
  await expectToolCount(page, 4);

  const pane = getRegion(page, "Catalog");
  await getCatalogTab(page, "Source").click();
  const editedTools = ["one", "two", "three", "four", "five"].map((name) => createToolDefinition(name));
  await replaceEditorText(pane, JSON.stringify(editedTools));
  await getCatalogTab(page, /^Tools/).click();
  await getButton(page, "one").click();
  await getButton(page, "Remove tool").click();
  await expectToolCount(page, 3);
  await getCatalogTab(page, "Source").click();
  await getButton(pane, "Apply").click();
  await expectToolCount(page, 4);

  await expect(pane).not.toContainText("Not applied yet");
  await replaceEditorText(pane, JSON.stringify([{ ...editedTools[1], description: "Mine." }]));
  await getCatalogTab(page, /^Tools/).click();
  await pasteCatalog(page, [createToolDefinition("other")]);
  await getButton(page, "Replace catalog").click();
  await expectToolCount(page, 1);
  await getCatalogTab(page, "Source").click();
  await getButton(pane, "Apply").click();
  await getButton(page, "Apply my edits").click();
  await expectToolCount(page, 2);
});

test("a cost is unknown until three prices are typed, which persist across a tab change, and a reset can be undone", async ({
  page,
}) => {
  await openApp(page);
  await page.getByRole("combobox", { name: "Model" }).selectOption("Type a slug…");
  await page.getByRole("textbox", { name: "Slug" }).fill("acme/unlisted");
  await page.keyboard.press("Enter");
  const getTab = (name) => getRegion(page, "Tokens").getByRole("tab", { name, exact: true });
  const getPriceField = (name) => page.getByRole("textbox", { name: `${name} price`, exact: true });
  await getTab("Cost").click();
  for (const [name, price] of [
    ["Input", "2"],
    ["Cached", "1"],
  ]) {
    await expect(getRegion(page, "Tokens")).toContainText("Cost unknown");
    await getPriceField(name).fill(price);
  }
  await getTab("Prompt tokens").click();
  await getTab("Cost").click();
  await expect(getRegion(page, "Tokens")).toContainText("Cost unknown");
  await getPriceField("Output").fill("3");
  await expect(getRegion(page, "Tokens")).toContainText("Step to see what a conversation costs");
  await getButton(page, "Reset prices").click();
  await expect(getPriceField("Input")).toHaveValue("");
  await getButton(page, "Undo").click();
  await expect(getPriceField("Input")).toHaveValue("2");
  await expect(getPriceField("Cached")).toHaveValue("1");
});
