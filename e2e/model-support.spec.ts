import { VENDOR_MODEL_SLUGS } from "@/lib/core/providers/providers";
import { readFile } from "node:fs/promises";
import { startGateway, stripDeferLoading } from "@/lib/features/probe/testing/start-gateway";
import { expect, expectAccessible, test } from "./fixtures";
import { getButton, getRegion, runToEnd } from "./playground";
import { startApp } from "./start-app";

test.use({ loadsEditor: false });

const getCellButton = (page, name) => page.getByRole("table").getByRole("button", { name });
const getDetailsRegion = (page) => getRegion(page, "Selected cell");

async function openPage(page, url = "/models") {
  await page.goto(url);
  await expect(getButton(page, "Open in the playground")).toBeEnabled();
}

async function startProbe(page, name, estimate) {
  await getButton(page, name).click();
  await expect(page.getByRole("dialog").last()).toContainText(estimate);
  await getButton(page, "Start probing").click();
}

test("a cell is explained, and opens in the playground by keyboard", async ({ page }) => {
  await openPage(page);
  for (const [name, count] of [
    ["Support for deferred", 36],
    ["Claude and GPT", 3 * VENDOR_MODEL_SLUGS.length],
  ]) {
    await expect(page.getByRole("table", { name }).getByRole("button", { name: / on / })).toHaveCount(count);
  }
  await getCellButton(page, "Kimi K3 on Responses: Not callable").press("Enter");
  await expect(getDetailsRegion(page)).toContainText("do not become tools that it can call");
  await expect(getDetailsRegion(page)).toContainText("use Chat Completions or Messages instead");
  await getButton(page, "Open in the playground").press("Enter");
  await expect(page.getByRole("combobox", { name: "Model" })).toHaveValue("moonshotai/Kimi-K3");
  await expect(page.getByRole("radio", { name: "Responses" })).toBeChecked();
  await runToEnd(page);
  await expect(getRegion(page, "Run")).toContainText("not among the tools that I can call");
});

test("probing all on the simulator agrees with the table, and the evidence survives a reload", async ({ page }) => {
  test.slow();
  await openPage(page);
  await startProbe(page, "Probe all", "36 cells: up to 108 requests");
  await expect(page.getByText("Probe agrees")).toHaveCount(36, { timeout: 60_000 });

  await openPage(page);
  await getCellButton(page, "GLM 5.3 Fast on Messages: Never restores. Probed: Never restores").click();
  await expect(getDetailsRegion(page).locator("time")).toContainText(String(new Date().getFullYear()));
  await expect(getDetailsRegion(page).getByRole("listitem")).toHaveText([
    /Called the canary/,
    /Searched−\d{3}/,
    /Called nothing\+\d\d/,
  ]);
  await page.getByText("Test tool referenced").click();
  await expect(page.getByText(/"tool_reference"/)).toBeVisible();
  await expectAccessible(page);

  const downloadPromise = page.waitForEvent("download");
  await getButton(page, "Download results").click();
  expect(JSON.parse(await readFile(await (await downloadPromise).path(), "utf8"))).toHaveLength(36);
  await getButton(page, "Clear results").click();
  await expect(page.getByText("Probe agrees")).toHaveCount(0);
  await getButton(page, "Undo").click();
  await expect(page.getByText("Probe agrees")).toHaveCount(36);
});

test("any slug can be added and probed, on a phone too", async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto("/models");
  await expect(getRegion(page, "Selected cell")).toBeHidden();
  await page.getByRole("textbox", { name: "Another model" }).fill(" acme/new ");
  await page.keyboard.press("Enter");
  const dialog = page.getByRole("dialog", { name: "acme/new on Chat Completions" });
  await expect(dialog).toContainText("Not served");
  await startProbe(page, "Probe this cell", "up to 3 requests");
  await expect(dialog).toContainText(/Not served.*404/);
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expectAccessible(page);
  for (const table of await page.getByRole("table").all())
    expect(await table.evaluate(({ scrollWidth }) => scrollWidth)).toBeLessThan(390);
});

test("a live endpoint shows its cost first, is probed within its rate limit, and can be stopped", async ({ page }) => {
  const gateway = await startGateway(stripDeferLoading);
  const app = await startApp({ BASETEN_API_KEY: "marker-key", BASETEN_BASE_URL: gateway.url });
  const countPostRequests = () => gateway.requests.filter(({ method }) => method === "POST").length;
  try {
    await openPage(page, `${app.url}/models#token=${app.token}`);
    await page.getByRole("combobox", { name: "Endpoint" }).selectOption("baseten");
    await getButton(page, "Probe GLM 5.3").click();
    await expect(page.getByRole("dialog")).toContainText(/up to 9 requests.*Estimated cost: \$0\.016/);
    await getButton(page, "Cancel").click();
    expect(countPostRequests()).toBe(0);

    await startProbe(page, "Probe GLM 5.3", "up to 9 requests");
    await expect(getCellButton(page, "GLM 5.3 on Responses: Works. Probed: Works")).toBeVisible();
    await startProbe(page, "Probe all", "waits about 7 minutes");
    await expect(page.getByText(/Waiting \d+ s for the rate limit/)).toBeVisible();
    await getButton(page, "Stop probing").click();
    await expect(page.getByRole("progressbar")).toBeHidden();
    expect(countPostRequests()).toBe(15);
    await getCellButton(
      page,
      "GLM 5.3 on Chat Completions: Ignores the flag. Probed: Ignores the flag. Baseten’s table: Works",
    ).click();
    await expect(getDetailsRegion(page)).toContainText("Baseten’s table: Works");

    await page.getByRole("combobox", { name: "Endpoint" }).selectOption("simulator");
    await expect(getDetailsRegion(page)).toContainText("Not probed yet");
  } finally {
    await Promise.all([app.stop(), gateway.stop()]);
  }
});
