import { readFileSync } from "node:fs";
import { expect, expectAccessible, test } from "./fixtures";
import {
  getButton,
  getPromptInput,
  getRegion,
  importCatalog,
  openApp,
  recordRequests,
  runToEnd,
  selectMenuItem,
} from "./playground";

test.use({ loadsEditor: false });

const createTool = (name, description) => ({ name, description, inputSchema: { type: "object", properties: {} } });
const TOOLS = [
  createTool("create_pull_request", "Create a pull request in a repository."),
  createTool("list_branches", "List the branches of a repository."),
  createTool("get_weather", "Get the weather in a city."),
  createTool("pd_trigger", "Starts the rota."),
  createTool("bake", "Bake a loaf of bread."),
  createTool("bake_again", "Bake a loaf of bread."),
  createTool("mystery", ""),
];
const CSV =
  "Query;Expected tools\r\nopen a PR;create_pull_request\r\nwake the engineer;pd_trigger\r\nplay music;[]\r\n";

const getQueryInput = (page) => page.getByRole("textbox", { name: "Query", exact: true });
const getSavedQueries = (page) => getRegion(page, "Saved queries");
const getQueryRow = (page, text) =>
  getSavedQueries(page)
    .getByRole("listitem")
    .filter({ has: getButton(page, `Edit ${text}`) });
const getMetricCells = (page, strategy) => getSavedQueries(page).getByRole("row", { name: strategy }).getByRole("cell");
const importQueries = (page, name, text) =>
  page.getByLabel("Query file").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });

async function openLab(page) {
  await page.goto("/search");
  await expect(getQueryInput(page)).toBeVisible();
  await importCatalog(page, JSON.stringify(TOOLS));
  await expect(page.getByText("7 tools, 7 deferred")).toBeVisible();
}

test("a query shows each strategy's tools and reasons side by side", async ({ page }) => {
  await openLab(page);
  await getQueryInput(page).fill("open a PR");
  await expect(getRegion(page, "Deferlab").getByRole("listitem").first()).toContainText(
    /create_pull_request\+\d+ tokensMatch: open → create, PR → pull request/,
  );
  await expect(getRegion(page, "Deferlab")).toContainText("Loads 1 tool, about");
  await expect(getRegion(page, "Plain BM25")).toContainText("Loads 5 tools");
  await expect(getRegion(page, "Substring")).toBeHidden();
  await expectAccessible(page);

  await page.getByRole("combobox", { name: "Maximum results" }).selectOption("1");
  await expect(getRegion(page, "Plain BM25")).toContainText("Loads 1 tool");
});

test("a query is saved by keyboard, kept over a reload, and deleted with undo", async ({ page }) => {
  await openLab(page);
  await getQueryInput(page).fill("will it rain");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("textbox", { name: "Expected tools" })).toBeFocused();
  await page.keyboard.type("weath");
  await page.keyboard.press("Enter");
  await expect(page.getByText("The catalog has no tool named weath.")).toBeVisible();
  await expectAccessible(page);
  await getButton(page.getByRole("group", { name: "Suggestions" }), "get_weather").press("Enter");
  await getButton(page, "Save").press("Enter");
  await expect(getQueryRow(page, "will it rain")).toContainText("hit");

  await page.reload();
  await expect(getMetricCells(page, "Deferlab").first()).toHaveText("100.0%");
  await getButton(page, "Delete will it rain").click();
  await expect(getSavedQueries(page)).toContainText("Save queries with the tools");
  await getButton(page, "Undo").click();
  await expect(getQueryRow(page, "will it rain")).toBeVisible();
});

test("imported queries are scored, a miss says why, and a hint fixes it without reaching the model", async ({
  page,
}) => {
  await openLab(page);
  await importQueries(page, "queries.csv", CSV);
  await expect(getMetricCells(page, "Deferlab")).toHaveText(["50.0%", "50.0%", "1 of 1", "0.3", /^\d+$/]);
  await expect(getMetricCells(page, "Plain BM25").nth(2)).toHaveText("1 of 1");
  await page.getByRole("checkbox", { name: "Only misses and false matches (1)" }).check();
  await expect(getQueryRow(page, "open a PR")).toBeHidden();
  await expect(getQueryRow(page, "wake the engineer")).toContainText("No word of the query matches it");

  await getButton(page, "Add as hint to pd_trigger").click();
  await expect(getQueryRow(page, "wake the engineer")).toContainText("but this score ignores it");
  await getQueryInput(page).fill("wake the engineer");
  await expect(getRegion(page, "Deferlab")).toContainText("pd_trigger");
  await expect(getMetricCells(page, "Deferlab").first()).toHaveText("50.0%");

  await getButton(getQueryRow(page, "wake the engineer"), "pd_trigger").click();
  await expect(page.getByRole("textbox", { name: "Search hints" })).toHaveValue("wake the engineer");
  await page.getByRole("textbox", { name: "Search hints" }).fill("wake someone up\n\nsummon an engineer");
  await expectAccessible(page);
  await getButton(page, "Save").click();
  await expect(getRegion(page, "Since the catalog changed")).toContainText("Recall was 50.0% and is 100.0%");
  await expect(getRegion(page, "Since the catalog changed")).toContainText(/better.*wake the engineer.*\+pd_trigger/);
  await expectAccessible(page);

  const requests = recordRequests(page);
  await page.getByRole("link", { name: "Playground", exact: true }).click();
  await getPromptInput(page).fill("Wake the engineer");
  await runToEnd(page);
  expect(requests[1]).toMatch(/"tool_name":\s*"pd_trigger"/);
  expect(requests.join()).not.toContain("summon");
});

test("an edited description that loses a query is reported, and a miss has its rank", async ({ page }) => {
  await openLab(page);
  await page.getByRole("combobox", { name: "Maximum results" }).selectOption("1");
  await importQueries(
    page,
    "q.jsonl",
    '{"query":"rota","gold":["pd_trigger"]}\n{"query":"bread","gold":["bake_again"]}',
  );
  await expect(getQueryRow(page, "bread")).toContainText(/rank 2.*1 tool comes before it and the limit is 1/);
  await getButton(getQueryRow(page, "rota"), "rota").click();
  await getButton(getRegion(page, "Deferlab"), "pd_trigger").click();
  await page.getByRole("textbox", { name: "Description" }).fill("Rings a bell.");
  await getButton(page, "Save").click();
  await expect(getRegion(page, "Since the catalog changed")).toContainText(/worse.*rota.*−pd_trigger/);
});

test("a bad file names its line and changes nothing, and an export reads back", async ({ page }) => {
  await openLab(page);
  await importQueries(page, "queries.csv", CSV);
  await importQueries(page, "bad.jsonl", '{"query":"a"}\n{"text":"b"}');
  await expect(page.getByText('bad.jsonl: Line 2 has no "query" text')).toBeVisible();
  await expect(getSavedQueries(page)).toContainText("3 queries with Deferlab");
  const download = page.waitForEvent("download");
  await getButton(getSavedQueries(page), "Export").click();
  expect(readFileSync(await (await download).path(), "utf8").split("\n")).toEqual([
    '{"query":"open a PR","gold":["create_pull_request"]}',
    '{"query":"wake the engineer","gold":["pd_trigger"]}',
    '{"query":"play music","gold":[]}',
    "",
  ]);
});

test("a query is taken from a run, with the tool that the model called", async ({ page }) => {
  await openApp(page);
  await importCatalog(page, JSON.stringify(TOOLS));
  await getPromptInput(page).fill("What's the weather in Oslo?");
  await runToEnd(page);
  await selectMenuItem(page, "Search lab");
  await expect(getQueryInput(page)).toHaveValue("weather Oslo");
  await getButton(page, "From runs").click();
  await expect(page.getByRole("checkbox", { name: "weather Oslo get_weather" })).toBeChecked();
  await getButton(page, "Save 1 query").click();
  await expect(getQueryRow(page, "weather Oslo")).toContainText("hit");
});

test("the strategy chosen in the lab is the run's", async ({ page }) => {
  await openLab(page);
  await page.getByRole("combobox", { name: "Search strategy" }).selectOption("bm25");
  await expect(getRegion(page, "Plain BM25")).toContainText("in use");
  await page.getByRole("link", { name: "Playground", exact: true }).click();
  await getPromptInput(page).fill("Will it rain?");
  await runToEnd(page);
  await expect(page.getByText("Your search loads nothing").first()).toBeVisible();
});

test("tools that are hard to find or alike are listed, on a phone too", async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await openLab(page);
  await importQueries(page, "queries.csv", CSV);
  await expect(getRegion(page, "Hard to find or easily confused").getByRole("listitem")).toHaveText([
    /mystery.*hard to find.*no description/,
    /bake_again.*easily confused.*bake/,
  ]);
  await expect(getQueryRow(page, "open a PR")).toBeVisible();
  expect(
    await page
      .locator("main > div")
      .first()
      .evaluate((lab) => lab.scrollWidth - lab.clientWidth),
  ).toBe(0);
  await expectAccessible(page);
});
