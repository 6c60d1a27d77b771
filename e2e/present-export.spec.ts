import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect, expectAccessible, test } from "./fixtures";
import { getButton, getPromptInput, importCatalog, openApp, recordRequests, runToEnd } from "./playground";

test.use({ loadsEditor: false });

const MARKUP = "</style><img src=x>";
const CATALOG = [
  { name: "get_weather", server: MARKUP, description: `${MARKUP} Get the weather in a city` },
  { name: "get_time", server: "clock", description: "<script>alert(1)</script> Get the time" },
].map((tool) => ({ ...tool, inputSchema: { type: "object", properties: { city: { type: "string" } } } }));

async function shareRun(page) {
  await openApp(page);
  await importCatalog(page, JSON.stringify(CATALOG));
  await getPromptInput(page).fill(`Get the weather in "${MARKUP}"`);
  await runToEnd(page);
  await getButton(page, "Share").click();
}

test("the report opens from disk, fetches nothing, pages by its links and keeps markup as text", async ({
  page,
  newProfile,
}, info) => {
  await shareRun(page);
  const downloading = page.waitForEvent("download");
  await getButton(page, "Download a report").click();
  const file = info.outputPath("report.html");
  await (await downloading).saveAs(file);
  expect(readFileSync(file, "utf8")).not.toMatch(/<script|<img|<link|@import|@font-face|127\.0\.0\.1/);

  const reader = await newProfile();
  const fetched = [];
  reader.on("request", (request) => fetched.push(request.url()));
  await reader.goto(pathToFileURL(file).href);
  const pages = reader.locator("main > section");
  await expect(pages.nth(1)).toContainText(`get_weather: ${MARKUP}`);
  await expect(pages.first().locator(".diagram-frame")).toHaveCSS("border-top-style", "solid");
  await expect(pages.last()).toContainText(/Do not defer\.[^]*Next step/);
  await expect(reader.locator("svg[role=group]:visible")).toHaveCount(3);
  for (let index = 1; index < (await pages.count()); index++) {
    await pages
      .nth(index - 1)
      .getByRole("link", { name: "Next" })
      .click();
    await expect(pages.nth(index).getByRole("heading", { level: 2 }).first()).toBeInViewport();
  }
  expect(fetched).toEqual([pathToFileURL(file).href]);
  await expectAccessible(reader);

  await reader.setViewportSize({ width: 390, height: 844 });
  const scales = await reader
    .locator("svg[role=group]:visible")
    .evaluateAll((charts) => charts.map((chart) => chart.getScreenCTM().a >= 1));
  expect(scales).toEqual([true, true, true]);
});

test("Markdown has the user's words in code, and a link opens straight into Present, which sends no request", async ({
  page,
  newProfile,
}) => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await shareRun(page);
  await getButton(page, "Copy as Markdown").click();
  const readClipboard = () => page.evaluate(() => navigator.clipboard.readText());
  await expect.poll(readClipboard).toContain("| Prompt tokens |");
  expect(await readClipboard()).toContain(`\`Get the weather in "${MARKUP}"\``);

  const link = page.getByRole("textbox", { name: "Link", exact: true });
  await expect(link).toHaveValue(/#/);
  const plain = await link.inputValue();
  await page.getByRole("checkbox", { name: "Open in Present" }).check();
  await expect
    .poll(async () => (await link.inputValue()).includes("#") && (await link.inputValue()) !== plain)
    .toBe(true);

  const recipient = await newProfile();
  const requests = recordRequests(recipient);
  await recipient.goto(await link.inputValue());
  const present = recipient.getByRole("dialog", { name: "Present" });
  await expect(present).toContainText("Recorded elsewhere");
  await expect(present.getByRole("heading", { name: MARKUP, exact: true })).toBeVisible();
  for (let press = 0; press < 7; press++) await recipient.keyboard.press("ArrowRight");
  await expect(present).toContainText("Totals");
  // The run's cost and the every-tool cost, under one label.
  expect((await present.innerText()).match(/\$[\d.]+|1,000 conversations/g)).toHaveLength(3);
  expect(requests).toEqual([]);
});
