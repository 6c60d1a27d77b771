import { PLAYGROUND_EXAMPLES } from "@/lib/features/playground/examples/playground-examples";
import { expect, expectAccessible, test } from "./fixtures";
import {
  clickAndAwaitResponse,
  getButton,
  getPromptInput,
  getRegion,
  getTurnCard,
  openApp,
  runToEnd,
  selectMenuItem,
} from "./playground";

test.use({ loadsEditor: false });

const getExampleNote = (page) => page.getByRole("note", { name: "What to look for" });

async function openExample(page, id) {
  const { title, lookFor } = PLAYGROUND_EXAMPLES.find((entry) => entry.id === id);
  await selectMenuItem(page, "Examples");
  await getButton(page.getByRole("dialog", { name: "Examples" }), title).click();
  await expect(getExampleNote(page)).toContainText(lookFor);
  await expect(getButton(page, "Step")).toBeEnabled();
}

test("each example shows on the screen what its note says @editor", async ({ page }) => {
  test.slow();
  const expectedText = {
    basic: ["Tokens", /\d+% fewer/],
    "two-searches": ["Run", /track_shipment\([^]*tool_search\([^]*post_message\(/],
    responses: ["Inspector", /\/v1\/responses/],
    "too-small": ["Tokens", /more prompt tokens than sending every tool/],
    "ignored-flag": ["Tokens", /more prompt tokens than sending every tool/],
    "never-restores": ["Run", /searched, but called no tool/],
    "growing-list": ["Run", /cache is lost[^]*cache is lost/],
    "not-callable": ["Run", /searched, but called no tool/],
    "never-searches": ["Run", /answered without searching/],
    "nested-flag": ["Tokens", /more prompt tokens than sending every tool/],
    "ignored-hosted-search": ["Run", /never runs it/],
    "bare-search": ["Run", /sent no query/],
    "broken-cache": ["Run", /Branch/],
    "no-tool-name": ["Run", /400[^]*tool_name/],
    "all-deferred": ["Run", /At least one tool must have defer_loading=false/],
    "cache-control": ["Run", /400[^]*cache_control/],
  };
  await openApp(page);
  for (const { id } of PLAYGROUND_EXAMPLES) {
    await openExample(page, id);
    if (id === "broken-cache") await expect(getRegion(page, "Inspector")).toContainText("09:42");
    await runToEnd(page);
    await expect(getRegion(page, expectedText[id][0])).toContainText(expectedText[id][1]);
    await expect(getExampleNote(page)).toBeVisible();
  }
});

test("an example leaves the user's work saved, and its note outlasts a reload until dismissed", async ({ page }) => {
  await openApp(page);
  await getPromptInput(page).fill("Void invoice MINE-7.");
  await clickAndAwaitResponse(page);
  await openExample(page, "too-small");
  await expect(getPromptInput(page)).toHaveValue("What's the weather in Tokyo?");
  await runToEnd(page);
  await page.reload();
  await expect(getExampleNote(page)).toContainText("more prompt tokens");
  await getButton(page, "Dismiss the note").click();
  await expect(getExampleNote(page)).toBeHidden();

  await page.getByRole("button", { name: /^Saved/ }).click();
  await page
    .getByRole("dialog")
    .getByRole("button", { name: /^Company stack/ })
    .click();
  await expect(getTurnCard(page, 1)).toContainText("MINE-7");
});

test("the Examples dialog works by keyboard, on a phone, from another page", async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await page.goto("/search");
  await expect(async () => {
    await getButton(page, "More").press("Enter");
    await page.getByRole("menuitem", { name: "Examples" }).press("Enter", { timeout: 3000 });
    await expect(page.getByRole("dialog", { name: "Examples" })).toBeVisible({ timeout: 3000 });
  }).toPass();
  await expect(getButton(page, "The basic flow")).toBeVisible();
  await expectAccessible(page);
  await getButton(page, "Every tool deferred").press("Enter");
  await expect(getExampleNote(page)).toBeInViewport({ ratio: 1 });
  await expect(getButton(page, "Step")).toBeInViewport();
  await expectAccessible(page);
});
