import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { PAGES } from "@/components/shell/pages";
import { readFile } from "@/lib/core/document/file-codec";
import { getRequestTexts } from "@/lib/core/document/testing/requests";
import { test as base, expect, expectAccessible } from "./fixtures";
import {
  clickAndAwaitResponse,
  getButton,
  getPromptInput,
  getRegion,
  getTurnCard,
  importCatalog,
  openApp,
  runToEnd,
  typeInRequest,
} from "./playground";
import { captureDownload, closeDialog, getDialog, getTextbox } from "./sharing";
import { startApp } from "./start-app";
import { startStaticSite } from "./static-site";

const MARKUP = "</script><script>injected()</script><!--";
const PROMPT = `Post the message "${MARKUP}" to channel #support.`;

/** The request texts and the reported prompt and cached tokens of the run on `page`. */
async function downloadRun(page) {
  await getButton(page, "Share").click();
  const playground = readFile((await captureDownload(page, getButton(page, "Download"))).text).value;
  await closeDialog(page);
  const usages = playground.runs[0].turns.map(({ response }) =>
    /"prompt_tokens":\s*(\d+).*"cached_tokens":\s*(\d+)/s.exec(playground.texts[response.text]).slice(1).map(Number),
  );
  return { requests: getRequestTexts(playground), usages };
}

async function openCostTable(scope) {
  await scope.getByRole("tab", { name: "Cost" }).click();
  const table = getRegion(scope, "Tokens").getByRole("table").first();
  await expect(table).toContainText("Cached input");
  return table;
}

/** Steps the shared run to its answer. Each turn must report the served app's token count, and the run its cost. */
async function stepToAnswer(scope, { servedRun, servedCost }) {
  await expect(getRegion(scope, "Run")).toContainText(MARKUP);
  for (const [index, [tokenCount]] of servedRun.usages.entries()) {
    if (index > 0) await getButton(scope, "Step").click();
    await expect(getButton(scope, `Retry turn ${index + 1}`)).toBeEnabled();
    await expect(getTurnCard(scope, index + 1)).toContainText(`${tokenCount.toLocaleString("en")} prompt tokens`);
  }
  await expect(getTurnCard(scope, 3)).toContainText("The model answers");
  await expect(await openCostTable(scope)).toHaveText(servedCost);
}

async function expectLicenses(page) {
  await getButton(page, "More").click();
  const { text } = await captureDownload(page, page.getByRole("menuitem", { name: "Third-party licenses" }));
  for (const name of ["monaco-editor", "react-dom", "@fontsource-variable/inter"])
    expect(text.includes(`\n${name} `)).toBe(true);
}

const test = base.extend({
  site: [
    async ({}, provide) => {
      const site = await startStaticSite();
      await provide(site);
      site.stop();
    },
    { scope: "worker" },
  ],
  /** What a served app whose links point at `site` shares after one step, and that run when the app has finished it. */
  shared: [
    async ({ browser, site }, provide) => {
      const app = await startApp({ DEFERLAB_PUBLIC_URL: site.url });
      const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
      await openApp(page, app.url);
      await getPromptInput(page).fill(PROMPT);
      await clickAndAwaitResponse(page);
      await getButton(page, "Share").click();
      const link = await getTextbox(page, "Link").inputValue();
      const snippet = await getTextbox(page, "Embed").inputValue();
      const file = await captureDownload(page, getButton(page, "Download as a page"));
      await closeDialog(page);
      await runToEnd(page);
      await expect(getTurnCard(page, 3)).toContainText("The model answers");
      const servedRun = await downloadRun(page);
      const costTable = await openCostTable(page);
      const cachedTotal = servedRun.usages.reduce((sum, [, cachedCount]) => sum + cachedCount, 0);
      await expect(costTable).toContainText(cachedTotal.toLocaleString("en"));
      const servedCost = await costTable.textContent();
      await page.close();
      await app.stop();
      await provide({ link, snippet, file, servedRun, servedCost });
    },
    { scope: "worker" },
  ],
});

test("a link steps to the served app's run on a file server, where every page opens", async ({
  page,
  site,
  shared,
}) => {
  expect(shared.link).toContain(`${site.url}/#v`);
  await page.goto(shared.link);
  await stepToAnswer(page, shared);
  expect(await downloadRun(page)).toEqual(shared.servedRun);

  await getButton(page, "Share").click();
  await expect(getTextbox(page, "Embed")).toHaveValue(new RegExp(`^<iframe src="${site.url}/\\?embed#v`));
  await expect(getDialog(page)).not.toContainText("Short link");
  expect((await captureDownload(page, getButton(page, "Download a report"))).text).toContain("--color-surface:");
  await closeDialog(page);

  await expectLicenses(page);
  const manualUrl = await page.getByRole("link", { name: "Manual" }).evaluate(({ href }) => href);
  expect(manualUrl).toBe(`${site.url}/manual/index.html`);
  expect(await (await page.request.get(manualUrl)).text()).toContain("Deferlab manual");

  for (const { label } of [...PAGES.slice(1), PAGES[0]]) {
    await page.getByRole("navigation", { name: "Pages" }).getByRole("link", { name: label }).click();
    await expect(page).toHaveTitle(`${label} · Deferlab`);
    await expect(page.getByRole("heading", { level: 1 })).toBeAttached();
  }
  await page.reload();
  await expect(getTextbox(page, "Follow-up")).toBeVisible();
});

test("the embed steps in another origin's sandboxed frame, and opens in Deferlab", async ({ page, site, shared }) => {
  writeFileSync(
    join(site.directory, "wiki.html"),
    `<link rel="icon" href="data:,"><body style="margin:0">${shared.snippet}`,
  );
  await page.setViewportSize({ width: 600, height: 700 });
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto(`http://localhost:${new URL(site.url).port}/wiki.html`);
  const frame = page.frameLocator("iframe");
  await stepToAnswer(frame, shared);
  await expect(getRegion(frame, "Tokens").getByRole("figure").first()).toBeVisible();
  await expect(frame.locator("body")).toHaveCSS("background-color", "rgb(21, 23, 28)");
  expect(await frame.locator("html").evaluate((html) => html.scrollWidth)).toBe(600);

  const [opened] = await Promise.all([
    page.context().waitForEvent("page"),
    frame.getByRole("link", { name: "Open in Deferlab" }).click(),
  ]);
  await expect(getButton(opened, "Share")).toBeEnabled();
  await expect(getTurnCard(opened, 3)).toContainText("The model answers");
});

test("the embed saves nothing where storage is available", async ({ page, shared }) => {
  await page.goto(shared.link.replace("#", "?embed#"));
  await stepToAnswer(page, shared);
  await expectAccessible(page);
  const stored = await page.evaluate(async () => [
    localStorage.length,
    sessionStorage.length,
    await indexedDB.databases(),
  ]);
  expect(stored).toEqual([0, 0, []]);
});

test("a page over 5 MB is refused with its size, and the file can still be downloaded", async ({ page, site }) => {
  const downloadNames = [];
  page.on("download", (download) => downloadNames.push(download.suggestedFilename()));
  await page.route("**/page-template.txt", (route) => route.fulfill({ body: "a".repeat(5_250_000) }));
  await page.goto(`${site.url}/`);
  await getButton(page, "Share").click();
  await getButton(page, "Download as a page").click();
  await expect(getDialog(page)).toContainText("The page would be 5.3 MB, over the limit of 5 MB");
  await captureDownload(page, getButton(page, "Download"));
  expect(downloadNames).toEqual([expect.stringMatching(/\.deferlab\.json$/)]);
});

test("the downloaded page works from disk, offline", async ({ page, context, site, shared }) => {
  const { name, text } = shared.file;
  // The limit is 5 MB, and the rest is for a large run.
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(4.1e6);
  expect(text.includes("injected")).toBe(false);
  expect(text.includes("connect-src 'none'")).toBe(true);
  writeFileSync(join(site.directory, name), text);
  await context.setOffline(true);
  await page.goto(pathToFileURL(join(site.directory, name)).href);
  await stepToAnswer(page, shared);
  expect(await downloadRun(page)).toEqual(shared.servedRun);
  await expect(getRegion(page, "Tokens").getByRole("figure").first()).toBeVisible();

  await page.reload();
  await expect(getTextbox(page, "Follow-up")).toBeVisible();
  await getButton(page, "Present").click();
  await expect(page.locator(".slide").first()).toBeVisible();
  await page.keyboard.press("Escape");

  await typeInRequest(page, 2, '"temperature": 0,');
  await getButton(page, "Step").click();
  await expect(getRegion(page, "Run")).toContainText("Branch 2 of 2");

  await page.getByRole("link", { name: "Decide", exact: true }).click();
  await page.getByRole("link", { name: "Search lab", exact: true }).click();
  await expect(page.getByText("Hybrid search needs Deferlab's server")).toBeVisible();
  await getButton(page, "Add your search").click();
  await expect(getButton(page, "Choose a results file")).toBeVisible();
  await expect(getTextbox(page, "Search URL")).toBeHidden();
  await getButton(page, "Cancel").click();

  await expectLicenses(page);
  await getButton(page, "Import").click();
  await expect(getDialog(page).getByRole("tab")).toHaveText(["Paste or files", "Generate"]);
  await closeDialog(page);

  // The page can write a page of its own.
  await importCatalog(page, JSON.stringify([{ name: "water_plants", description: "Water the plants." }]));
  await getButton(page, "Share").click();
  await expect(getTextbox(page, "Link")).toBeHidden();
  writeFileSync(
    join(site.directory, "copy.html"),
    (await captureDownload(page, getButton(page, "Download as a page"))).text,
  );
  await page.goto(pathToFileURL(join(site.directory, "copy.html")).href);
  await expect(getRegion(page, "Catalog")).toContainText("water_plants");
});
