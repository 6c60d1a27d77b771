import { readFileSync } from "node:fs";
import { generateCatalog } from "@/lib/core/catalog/generate-catalog";
import { expect, expectAccessible, test } from "./fixtures";
import {
  clickAndAwaitResponse,
  getButton,
  getRegion,
  getTurnCard,
  importCatalog,
  openApp,
  recordRequests,
  runToEnd,
} from "./playground";

test.use({ loadsEditor: false });

const getTokensPane = (page) => getRegion(page, "Tokens");
const getTurnBar = (page, number) =>
  getTokensPane(page).getByRole("button", { name: new RegExp(`^Turn ${number}\\b`) });
const showTab = (scope, name) => scope.getByRole("tab", { name, exact: true }).click();
const getField = (page, name) => getTokensPane(page).getByRole("textbox", { name, exact: true });
const parseNumber = (text) => Number(text.replace(/[^\d.-]/g, ""));

async function openAndFinishRun(page) {
  await openApp(page);
  await runToEnd(page);
  await expect(getTokensPane(page).getByText(/^\d+% fewer$/)).toBeVisible();
}

async function readChartTable(page) {
  await getButton(getTokensPane(page), "Table").click();
  const rows = await getTokensPane(page)
    .getByRole("table", { name: /as a table$/ })
    .getByRole("row")
    .all();
  const cells = await Promise.all(rows.map((row) => row.locator("th, td").allTextContents()));
  await getButton(getTokensPane(page), "Table").click();
  return cells;
}

test("claims no saving until a tool is called, then shows segments that add up", async ({ page }) => {
  await openApp(page);
  await expect(getTokensPane(page).getByText("Not run yet")).toBeVisible();
  await clickAndAwaitResponse(page);
  await expect(getTokensPane(page).getByText("No saving to show")).toBeVisible();
  await runToEnd(page);
  await expect(getTokensPane(page).getByText(/^\d+% fewer$/)).toBeVisible();

  const [columns, ...rows] = await readChartTable(page);
  expect(columns).toEqual([
    "Turn",
    "Up front",
    "System",
    "Tool index",
    "Conversation",
    "Loaded on demand",
    "Total",
    "Source",
    "Every tool, estimated",
  ]);
  for (const row of rows)
    expect(row.slice(1, 6).reduce((sum, cell) => sum + parseNumber(cell), 0)).toBe(parseNumber(row[6]));
  expect(rows[0].slice(7)).toEqual(["Simulated", "not needed"]);

  await getTokensPane(page).getByRole("combobox", { name: "Chart" }).selectOption("Cumulative");
  expect(parseNumber((await readChartTable(page)).at(-1)[6])).toBe(
    rows.reduce((sum, row) => sum + parseNumber(row[6]), 0),
  );
  await getTokensPane(page).getByRole("combobox", { name: "Chart" }).selectOption("Cached");
  expect((await readChartTable(page)).slice(1).map((row) => parseNumber(row[1]) > 0)).toEqual([false, true, true]);
  await expect(
    getTokensPane(page).getByText(/of the 1,048,576-token context window. With every tool, it would take/),
  ).toBeVisible();
});

test("a bar has a tooltip and selects its turn, by pointer and by keyboard, and a first run has no problem", async ({
  page,
}) => {
  await openAndFinishRun(page);
  await getTurnBar(page, 1).click();
  await expect(page.getByRole("tooltip")).toContainText("Turn 1");
  await expect(getRegion(page, "Inspector").getByText("Turn 1", { exact: true })).toBeVisible();
  await page.mouse.move(0, 0);
  await page.keyboard.press("ArrowDown");
  await expect(page.getByRole("tooltip")).toContainText("Turn 2");
  await page.keyboard.press("Enter");
  await expect(getTurnBar(page, 2)).toHaveAttribute("aria-current", "true");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("tooltip")).toBeHidden();

  await expect(getTurnCard(page, 3)).toBeVisible();
  await expect(getRegion(page, "Run")).not.toContainText("never called");
  await expect(page.getByRole("group", { name: "Turns with a problem" })).toBeHidden();
});

test("says when every tool would not fit", async ({ page }) => {
  const largeTools = generateCatalog(60).map((tool) => ({
    ...tool,
    description: `${tool.description} ${"1 ".repeat(9000)}`,
  }));
  await openApp(page);
  await importCatalog(page, JSON.stringify(largeTools));
  await expect(getTokensPane(page).getByText(/^Every tool would not fit: 1,\d{3},\d{3} tokens/)).toBeVisible();
  await page.getByRole("link", { name: "Should I defer?" }).click();
  await expect(page.getByText(/Sending them all would not fit/)).toBeVisible();
});

test("cost follows edited prices, which survive a reload", async ({ page }) => {
  await openAndFinishRun(page);
  await showTab(getTokensPane(page), "Cost");
  const readCost = async () => parseNumber(await getTokensPane(page).locator("strong").textContent());
  await expect(getTokensPane(page).getByText(/from models\.dev, October 2026/)).toBeVisible();
  const asRun = await readCost();
  const lineItems = getTokensPane(page).getByRole("table", { name: "Cost of the run" });
  await expect(lineItems.getByRole("row", { name: /^Cached input/ })).toContainText("$0.14");
  await expect(lineItems.getByRole("row", { name: /^Total/ })).toContainText(`$${asRun.toFixed(2)}`);

  await getField(page, "Input price").fill("5");
  await getField(page, "Input price").pressSequentially("x");
  await page.keyboard.press("Tab");
  await expect(getTokensPane(page).getByText(/from models\.dev, October 2026/)).toBeVisible();

  await getField(page, "Input price").fill("free");
  await expect(getTokensPane(page).getByText("Enter a number from 0 to 10,000.")).toBeVisible();
  expect(await readCost()).toBe(asRun);
  await getField(page, "Input price").fill("$2.80");
  await getField(page, "Cached price").fill("0.28");
  await getField(page, "Output price").fill("8,8");
  await expect.poll(readCost).toBeCloseTo(2 * asRun, 1);

  await page.reload();
  await expect(getField(page, "Input price")).toHaveValue("2.8");
  await expect(getTokensPane(page).getByText(/from an edit on \d+ \w+ \d{4}/)).toBeVisible();
  await getButton(page, "Reset prices").click();
  await expect.poll(readCost).toBe(asRun);
});

test("a chart saves as a standalone SVG and a PNG, and its baseline is an estimate until it is measured", async ({
  page,
}) => {
  await openAndFinishRun(page);
  async function saveChart(format) {
    await getButton(page, "Save chart").click();
    const [file] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("menuitem", { name: `Save as ${format}` }).click(),
    ]);
    expect(file.suggestedFilename()).toBe(`prompt-tokens-per-turn.${format.toLowerCase()}`);
    return readFileSync(await file.path());
  }
  const svg = (await saveChart("SVG")).toString();
  expect(svg).toMatch(/^<svg xmlns="http:\/\/www\.w3\.org\/2000\/svg"[^]*Simulated; every tool estimated[^]*Turn 3/);
  expect(svg).not.toMatch(/var\(|light-dark|class=/);
  const png = await saveChart("PNG");
  expect([png.toString("latin1", 1, 4), png.readUInt32BE(16)]).toEqual([
    "PNG",
    2 * Number(/width="(\d+)"/.exec(svg)[1]),
  ]);

  await expect(getTokensPane(page).getByText("Simulated; every tool estimated")).toBeVisible();
  const sent = recordRequests(page);
  await getButton(page, "Measure baseline").click();
  await expect(getTokensPane(page).getByText("Simulated; every tool measured")).toBeVisible();
  expect(sent.map((body) => JSON.parse(body).tools.length)).toEqual([84]);
  expect(sent[0]).not.toContain("defer_loading");
});

for (const [colorScheme, width] of [
  ["light", 1440],
  ["dark", 390],
]) {
  test(`every tab is accessible in the pane and the larger view, ${colorScheme} at ${width}`, async ({ page }) => {
    await page.emulateMedia({ colorScheme });
    await openAndFinishRun(page);
    await page.setViewportSize({ width, height: 900 });
    if (width < 1000) await showTab(page, "Tokens");
    for (const large of [false, true]) {
      if (large) await getButton(page, "Larger view").click();
      const scope = large ? page.getByRole("dialog") : getTokensPane(page);
      for (const [name, charts] of Object.entries({ "Prompt tokens": 3, Cost: 1 })) {
        await showTab(scope, name);
        await expect(scope.locator("figure:has([data-mark])")).toHaveCount(large ? charts : 1);
        await expectAccessible(page);
      }
    }
  });
}
