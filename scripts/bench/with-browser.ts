import { chromium, type Page } from "playwright";
import { startApp } from "@/e2e/start-app";
import { writeCatalogText } from "@/lib/core/catalog/catalog-text";
import type { Tool } from "@/lib/core/catalog/tool";
import { findChromium } from "@/scripts/find-program";

/** Matches the Step button while it is enabled. */
export const STEP_BUTTON_SELECTOR = "button[aria-keyshortcuts^='Control+Enter']:not([aria-disabled=true])";
/** A match of the first turn's search. */
export const SEARCH_MATCH_SELECTOR = "section[aria-label=Run] li input[type=checkbox]";

/** The last turn of the run that `shareRun` shares. */
export const SHARED_RUN_SELECTOR = "article[aria-label='Turn 3']";

/** Runs `work` in a clean profile: on Deferlab after `waitUntilSettled`, or on an empty page if `blank` is set. */
export type WithPage = <Value>(work: (page: Page) => Promise<Value>, blank?: boolean) => Promise<Value>;

/** Waits for the work that follows a load or an import: token counts, the editor, the search index and the autosave. */
export async function waitUntilSettled(page: Page, toolCount = 0): Promise<void> {
  await page.locator("section[aria-label=Catalog] p:has-text('tokens in all')").waitFor();
  await page.locator(".view-lines").first().waitFor();
  await page.waitForTimeout(1500 + toolCount / 3);
}

/** Uses a CSS selector, because Playwright's role selectors would add long tasks to the main thread. */
export function clickButton(page: Page, text: string): Promise<void> {
  return page.locator(`button:text-is("${text}")`).first().click();
}

export async function importTools(page: Page, tools: Tool[]): Promise<void> {
  await clickButton(page, "Import");
  const file = { name: "tools.json", mimeType: "application/json", buffer: Buffer.from(writeCatalogText(tools)) };
  await page.locator("dialog input[type=file]").setInputFiles(file);
  await clickButton(page, "Replace catalog");
  await page.locator(`button[aria-label^="${tools[0]?.name}: "]`).waitFor();
  await waitUntilSettled(page, tools.length);
}

/** Starts the production build and Chromium for as long as `work` runs. */
export async function withBrowser(
  work: (withPage: WithPage, url: string, token: string) => Promise<void>,
  env: Record<string, string> = {},
): Promise<void> {
  const app = await startApp(env);
  const browser = await chromium.launch({ executablePath: findChromium() });
  const withPage: WithPage = async (pageWork, blank) => {
    const page = await browser.newPage({
      viewport: { width: 1440, height: 900 },
      permissions: ["clipboard-read", "clipboard-write"],
    });
    page.setDefaultTimeout(180_000);
    if (!blank) await page.goto(app.url).then(() => waitUntilSettled(page));
    return pageWork(page).finally(() => page.close());
  };
  try {
    await work(withPage, app.url, app.token);
  } finally {
    await browser.close();
    await app.stop();
  }
}

/** The fragment of a link to the first example, run to its end. */
export async function shareRun(page: Page): Promise<string> {
  await clickButton(page, "Run to end");
  await page.locator("[aria-label=Follow-up]").waitFor();
  await clickButton(page, "Share");
  return new URL(await page.locator("dialog input[readonly][value*='#v']").first().inputValue()).hash;
}
