import { expect } from "./fixtures";

export const getRegion = (page, name) => page.getByRole("region", { name, exact: true });
export const getButton = (scope, name) => scope.getByRole("button", { name, exact: true });
export const getTurnCard = (page, number) => page.getByRole("article", { name: `Turn ${number}`, exact: true });
export const getPromptInput = (page) => page.getByRole("textbox", { name: "Prompt", exact: true });

export async function openApp(page, url = "/") {
  await page.goto(url);
  await expect(getButton(page, "Step")).toBeEnabled();
}

/** Clicks the button `name`, which sends a request, and waits until no request is in flight. */
export async function clickAndAwaitResponse(page, name = "Step") {
  const responsePromise = page.waitForResponse(
    (response) => response.request().method() === "POST" && response.url().includes("/api/proxy/"),
  );
  await getButton(page, name).click();
  await responsePromise;
  await expect(getButton(page, "Stop")).toBeHidden();
}

export const runToEnd = (page) => clickAndAwaitResponse(page, "Run to end");

export const chooseSurface = (page, name) => page.getByRole("radio", { name }).check();

/** The bodies that the page sends to the proxy from now on. */
export function recordRequests(page, shouldRecord = (request) => Boolean(request)) {
  const bodies = [];
  page.on("request", (request) => {
    if (request.method() === "POST" && request.url().includes("/api/proxy/") && shouldRecord(request))
      bodies.push(request.postData());
  });
  return bodies;
}

export async function importCatalog(page, text) {
  await getButton(page, "Import").click();
  await page.getByRole("textbox", { name: "Tool catalog" }).fill(text);
  await getButton(page, "Replace catalog").click();
  await expect(page.getByRole("dialog")).toBeHidden();
}

/** Types into the request editor at the start of a line, as a user would. */
export async function typeInRequest(page, line, text) {
  await getRegion(page, "Inspector").locator(".view-lines").first().click();
  await page.keyboard.press("ControlOrMeta+Home");
  for (let lineNumber = 1; lineNumber < line; lineNumber++) await page.keyboard.press("ArrowDown");
  await page.keyboard.insertText(text);
}

/** Selects `name` in the top bar's More menu, which has the dialogs and pages that the first screen leaves out. */
export async function selectMenuItem(page, name) {
  await getButton(page, "More").click();
  await page.getByRole("menuitem", { name, exact: true }).click();
}
