import { createReplyBody } from "@/lib/core/run/testing/create-reply-body";
import { startEndpoint } from "../lib/server/testing/start-endpoint";
import { expect, expectAccessible, test } from "./fixtures";
import { getButton, getTurnCard, openApp, recordRequests, runToEnd } from "./playground";
import { startApp } from "./start-app";

test.use({ loadsEditor: false });

const TITLES = [
  "Without deferring",
  "Defer the schemas",
  "The model searches",
  /The schemas? moves? in/,
  "The model calls a loaded tool",
  "The model answers",
  /% fewer prompt tokens than sending every tool, for one more request/,
];

const getPresentDialog = (page) => page.getByRole("dialog", { name: "Present" });
const getSlideHeading = (page) => getPresentDialog(page).getByRole("heading", { level: 2 });
const getRefundTile = (page) => page.locator('[data-tool="create_refund"]');

async function startPresentation(page) {
  await getButton(page, "Present").click();
  await expect(getSlideHeading(page)).toHaveText(TITLES[0]);
}

async function moveToSlide(page, slideIndex, key = "ArrowRight") {
  await page.keyboard.press(key);
  await expect(getSlideHeading(page)).toHaveText(TITLES[slideIndex]);
}

async function isInPrompt(page) {
  const [frame, tile] = [await page.locator(".diagram-frame").boundingBox(), await getRefundTile(page).boundingBox()];
  return tile.x + tile.width <= frame.x + frame.width && tile.y + tile.height <= frame.y + frame.height;
}

test("the arrow keys step a new run from the full prompt to the totals", async ({ page }) => {
  await openApp(page);
  const requests = recordRequests(page);
  await startPresentation(page);
  await expect.poll(() => isInPrompt(page)).toBe(true);
  await moveToSlide(page, 1);
  await expect.poll(() => isInPrompt(page)).toBe(false);
  await expect(page.locator("mark")).toHaveText(/"defer_loading": true/);
  expect(requests).toHaveLength(0);

  await moveToSlide(page, 2);
  await moveToSlide(page, 3);
  await expect.poll(() => isInPrompt(page)).toBe(true);
  await expect(page.locator("mark", { hasText: "create_refund" })).toContainText("tool_reference");
  // The totals slide has no JSON, so the focus must move to another element.
  await getPresentDialog(page).locator("pre").click();
  for (const slideIndex of [4, 5, 6]) await moveToSlide(page, slideIndex);
  await expect(getPresentDialog(page).getByRole("term")).toHaveText(["Prompt tokens", /Cost/, "Requests"]);
  await expect(getPresentDialog(page)).toContainText("This run's tokens are simulated");

  await moveToSlide(page, 6);
  await moveToSlide(page, 5, "ArrowLeft");
  await moveToSlide(page, 0, "Home");
  await moveToSlide(page, 6, "End");
  expect(requests).toHaveLength(3);
  for (const full of [true, false]) {
    await page.keyboard.press("f");
    await expect.poll(() => page.evaluate(() => document.fullscreenElement !== null)).toBe(full);
  }
  await page.keyboard.press("Escape");
  await expect(getPresentDialog(page)).toBeHidden();
  await expect(getButton(page, "Present")).toBeFocused();
  await expect(getTurnCard(page, 3)).toBeVisible();
});

test("the schema moves with animation, unless reduced motion is set", async ({ page }) => {
  await openApp(page);
  await runToEnd(page);
  await startPresentation(page);
  // Pauses animations, so that none can finish before the assertions.
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Animation.setPlaybackRate", { playbackRate: 0 });
  for (const isAnimated of [true, false]) {
    await page.emulateMedia({ reducedMotion: isAnimated ? "no-preference" : "reduce" });
    for (const slideIndex of [1, 2]) await moveToSlide(page, slideIndex);
    await page.evaluate(() => document.getAnimations().forEach((animation) => animation.finish()));
    await moveToSlide(page, 3);
    expect(await isInPrompt(page)).toBe(!isAnimated);
    expect(await page.evaluate(() => document.getAnimations().length > 0)).toBe(isAnimated);
    await moveToSlide(page, 0, "Home");
  }
});

for (const [width, height, colorScheme] of [
  [1280, 720, "light"],
  [390, 844, "dark"],
]) {
  test(`every slide is accessible and fits ${width} pixels`, async ({ page }) => {
    await page.setViewportSize({ width, height });
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await openApp(page);
    await startPresentation(page);
    for (const title of TITLES) {
      await expect(getSlideHeading(page)).toHaveText(title);
      await expectAccessible(page);
      const box = await page.locator(".slide").boundingBox();
      expect(box.x + box.width).toBeLessThanOrEqual(width);
      if (width > height) await expect(page.locator(".slide")).toBeInViewport({ ratio: 1 });
      await getButton(getPresentDialog(page), "Next").click({ force: true });
    }
  });
}

test("an arrow key never sends a live request", async ({ page }) => {
  const search = createReplyBody("chat", { calls: [{ name: "tool_search", args: '{"query":"create_refund"}' }] });
  const endpoint = await startEndpoint(({ method }, response) =>
    response.end(JSON.stringify(method === "GET" ? { data: [] } : { ...search, usage: { prompt_tokens: 1901 } })),
  );
  const app = await startApp({ BASETEN_API_KEY: "marker-key", BASETEN_BASE_URL: endpoint.url });
  const getPostRequests = () => endpoint.requests.filter(({ method }) => method === "POST");
  try {
    await openApp(page, `${app.url}/#token=${app.token}`);
    await page.getByRole("combobox", { name: "Endpoint" }).selectOption("baseten");
    await startPresentation(page);
    for (const key of ["ArrowRight", "ArrowRight", "ArrowRight", "Space", "Enter"]) await page.keyboard.press(key);
    await expect(getPresentDialog(page)).toContainText("This is a live request");
    expect(getPostRequests()).toHaveLength(0);

    await getButton(page, "Send the next request to Baseten").click();
    await expect(getSlideHeading(page)).toHaveText("The model searches");
    await expect(page.locator(".slide-count")).toContainText(/1,901 prompt tokens\s*reported/);
    expect(getPostRequests()).toHaveLength(1);
  } finally {
    await page.close();
    await Promise.all([app.stop(), endpoint.stop()]);
  }
});
