import { expect, expectAccessible, test } from "./fixtures";
import {
  getButton,
  getPromptInput,
  getRegion,
  getTurnCard,
  importCatalog,
  openApp,
  runToEnd,
  selectMenuItem,
} from "./playground";

const getHorizontalOverflow = (page) =>
  page
    .locator("html, header nav, main > .overflow-y-auto")
    .evaluateAll((elements) => Math.max(...elements.map(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)));

for (const [screen, options] of Object.entries({
  "a wide light screen": { colorScheme: "light" },
  "a dark phone": { colorScheme: "dark", viewport: { width: 320, height: 640 }, hasTouch: true },
})) {
  test(`every page is accessible and fits ${screen}`, async ({ newProfile }) => {
    const page = await newProfile(options);
    await openApp(page);
    await runToEnd(page);
    await expect(getTurnCard(page, 3)).toContainText("The model answers");
    for (const name of ["Inspector", "Tokens", "Catalog", "Run"]) {
      if (options.viewport) await page.getByRole("tab", { name, exact: true }).click();
      await expect(getRegion(page, name)).toBeVisible();
      if (options.viewport || name === "Run") await expectAccessible(page);
      expect(await getHorizontalOverflow(page)).toBe(0);
    }
    for (const title of ["Decide", "Search lab", "Model support", "Record"]) {
      await page.getByRole("link", { name: title, exact: true }).first().click();
      await expect(page).toHaveTitle(`${title} · Deferlab`);
      await expect(page.getByRole("heading", { level: 1 })).toBeAttached();
      await expectAccessible(page);
      expect(await getHorizontalOverflow(page)).toBe(0);
    }
  });
}

test("the first screen says what to press, and fits a small laptop", async ({ page }) => {
  await page.setViewportSize({ width: 1280, height: 800 });
  await openApp(page);
  await expect(getRegion(page, "Run")).toContainText("Press Step");
  const badge = await page.getByText("Simulated: scripted model").boundingBox();
  for (const text of ["Endpoint", "Model", "Surface", "Method"]) {
    const label = await page.getByText(text, { exact: true }).boundingBox();
    expect(label.width).toBeGreaterThan(20);
    expect(Math.abs(label.y - badge.y)).toBeLessThan(8);
  }
  const start = getButton(page, "list_payment_methods").locator("xpath=../span").first();
  expect(await start.evaluate((span) => span.scrollWidth - span.clientWidth)).toBe(0);
  expect((await page.getByText("82 of 84 deferred").boundingBox()).height).toBe(32);

  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(getButton(page, "Step")).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(getTurnCard(page, 1)).toContainText("The model searches");
  await expect(getRegion(page, "Run")).not.toContainText("Press Step");
});

test("after an import the example's prompt is pointed out, and long names and cards have room", async ({ page }) => {
  await page.setViewportSize({ width: 1280, height: 800 });
  await openApp(page);
  const name = "add_pull_request_review_comment";
  await importCatalog(page, JSON.stringify([{ name, description: "Adds a review comment." }]));
  await expect(getRegion(page, "Run")).toContainText("This prompt came with the example");
  await getPromptInput(page).fill("Add a review comment");
  await expect(getRegion(page, "Run")).not.toContainText("This prompt came with");
  await runToEnd(page);
  const match = page.getByRole("group", { name: /^Your search/ }).getByText(name);
  expect(await match.evaluate((span) => span.scrollWidth - span.clientWidth)).toBe(0);

  await selectMenuItem(page, "Examples");
  const card = page.getByRole("listitem").filter({ hasText: "A broken cache" });
  expect((await card.boundingBox()).width).toBeGreaterThan(220);
});

test("a menu follows its button on a resize", async ({ page }) => {
  await openApp(page);
  await getButton(page, "More").click();
  await page.setViewportSize({ width: 390, height: 844 });
  const getRightEdge = ({ x, width }) => Math.round(x + width);
  await expect(async () => {
    const more = await getButton(page, "More").boundingBox();
    const menu = await page.getByRole("menu", { name: "More" }).boundingBox();
    expect([getRightEdge(menu), Math.round(menu.y)]).toEqual([
      getRightEdge(more),
      Math.round(more.y + more.height + 4),
    ]);
  }).toPass();
});

test("Present is legible on a projector, and leads with its figures on a phone", async ({ page }) => {
  await page.setViewportSize({ width: 1024, height: 768 });
  await openApp(page);
  await getButton(page, "Present").click();
  await expect(page.locator(".tool-group .tile").first()).toHaveCSS("font-size", "10px");
  await page.setViewportSize({ width: 390, height: 664 });
  await expect(page.locator(".slide-count")).toBeInViewport({ ratio: 1 });
});

test("a run is driven by keyboard, the shortcuts are listed, and a cancelled form returns the focus", async ({
  page,
}) => {
  await openApp(page);
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(getTurnCard(page, 2)).toContainText("not sent");
  await expect(getButton(page, "Step")).toBeEnabled();
  await page.keyboard.press("ControlOrMeta+Shift+Enter");
  await expect(getTurnCard(page, 3)).toContainText("The model answers");
  await expect(getButton(page, "Stop")).toBeHidden();
  await page.keyboard.press("k");
  await expect(getRegion(page, "Inspector").getByRole("heading", { name: "Turn 2" })).toBeVisible();
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Keyboard shortcuts" })).toContainText("Next branch");
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await page.keyboard.press("/");
  await expect(page.getByRole("searchbox", { name: "Filter tools" })).toBeFocused();

  for (const name of ["Add a tool", "Choose the call"]) {
    await getButton(page, name).first().click();
    await getButton(page, "Cancel").press("Enter");
    await expect(getButton(page, name).first()).toBeFocused();
  }
});

test("the arrow keys move through the tools, Tab leaves them, and an action keeps the focus", async ({ page }) => {
  await openApp(page);
  await getButton(page, "create_refund").press("ArrowDown");
  await page.keyboard.press("ArrowRight");
  await expect(getButton(page, "list_charges: deferred")).toBeFocused();
  await page.keyboard.press("Tab");
  await expect(getButton(page, "Send all up front")).toBeFocused();
  await getButton(page, "Defer all").press("Enter");
  await expect(getButton(page, "Defer all")).toBeDisabled();
  await expect(getButton(page, "Defer all")).toBeFocused();

  await runToEnd(page);
  await getButton(page, "Retry turn 1").press("Enter");
  await expect(getButton(page, "Step")).toBeFocused();
});

test("Tab leaves the request editor without editing the request @editor", async ({ page }) => {
  await openApp(page);
  await getRegion(page, "Inspector").locator(".monaco-editor").click();
  await expect(getButton(page, "No protocol problems")).toBeVisible();
  await page.keyboard.press("Tab");
  await expect(getButton(page, "No protocol problems")).toBeFocused();
  await expect(getTurnCard(page, 1)).not.toContainText("has been edited");
});

test("on a narrow screen, Settings stays in view and a toast leaves the run's buttons clear", async ({ page }) => {
  await openApp(page);
  await getButton(page, "Settings").click();
  await page.setViewportSize({ width: 390, height: 844 });
  await getButton(page, "Done").click();
  await page.getByRole("tab", { name: "Catalog", exact: true }).click();
  await importCatalog(page, '[{"name": "ping", "description": "Pings a host."}]');
  await page.getByRole("tab", { name: "Run", exact: true }).click();
  const notice = await page.getByRole("status").filter({ hasText: "Imported" }).boundingBox();
  expect(notice.y + notice.height).toBeLessThan((await getButton(page, "Run to end").boundingBox()).y);
});

test("a pane separator drags, stops at the minimum size and resets, and a reload keeps the sizes and the theme", async ({
  page,
}) => {
  await openApp(page);
  const getPaneBox = (name) => getRegion(page, name).boundingBox();
  async function dragSeparator(pane, x, y) {
    const separator = await page.getByRole("separator", { name: `Resize the ${pane} pane` }).boundingBox();
    await page.mouse.move(separator.x + separator.width / 2, separator.y + separator.height / 2);
    await page.mouse.down();
    await page.mouse.move(x, y, { steps: 4 });
    await page.mouse.up();
  }
  const [catalog, inspector] = [await getPaneBox("Catalog"), await getPaneBox("Inspector")];
  await dragSeparator("run", 450, 400);
  await expect.poll(async () => (await getPaneBox("Catalog")).width).toBeCloseTo(450, 0);
  expect((await getPaneBox("Inspector")).x).toBeCloseTo(inspector.x, 0);
  await dragSeparator("run", 10, 400);
  await expect.poll(async () => (await getPaneBox("Catalog")).width).toBeCloseTo(290, 0);
  await dragSeparator("tokens", 1200, 500);
  await expect.poll(async () => (await getPaneBox("Tokens")).y).toBeCloseTo(501, 0);
  await page.getByRole("separator", { name: "Resize the run pane" }).dblclick();
  await expect.poll(async () => (await getPaneBox("Catalog")).width).toBeCloseTo(catalog.width, 0);

  const getCatalogWidth = async () => Math.round((await getRegion(page, "Catalog").boundingBox()).width);
  const before = await getCatalogWidth();
  await page.getByRole("separator", { name: "Resize the run pane" }).press("ArrowRight");
  await expect.poll(getCatalogWidth).toBeGreaterThan(before);
  const after = await getCatalogWidth();
  await getButton(page, "More").click();
  await page.getByRole("menuitem", { name: "Dark theme" }).click();
  await page.reload();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(21, 23, 28)");
  await expect.poll(getCatalogWidth).toBe(after);
});

test("a crash in one pane does not affect the other panes or the document", async ({ page, faults }) => {
  await openApp(page);
  await page.evaluate(() => {
    window.scrollElement = Element.prototype.scrollTo;
    Element.prototype.scrollTo = function (...args) {
      if (this.closest("[aria-label=Run]")) throw new Error("Broken on purpose");
      return window.scrollElement.apply(this, args);
    };
  });
  await getButton(page, "Step").click();
  await expect(getRegion(page, "Run")).toContainText("Run stopped working");
  await expect(getButton(page, "create_refund: loaded")).toBeVisible();
  await page.evaluate(() => void (Element.prototype.scrollTo = window.scrollElement));
  await getButton(page, "Try again").click();
  await expect(getTurnCard(page, 1)).toContainText("The model searches");
  expect(faults.splice(0).filter((message) => !message.includes("Broken on purpose"))).toEqual([]);
});

test("the page has an icon and a link preview", async ({ newProfile, request }) => {
  // A link preview's crawler runs no script.
  const page = await newProfile({ javaScriptEnabled: false });
  await page.goto("/");
  for (const [selector, attribute] of [
    ["link[rel=icon]", "href"],
    ["meta[property='og:image']", "content"],
  ]) {
    const { pathname } = new URL(await page.locator(selector).getAttribute(attribute), page.url());
    expect((await request.get(pathname)).headers()["content-type"]).toMatch(/^image\//);
  }
});
