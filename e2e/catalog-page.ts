import { readFileSync } from "node:fs";
import { expect } from "./fixtures";
import { getButton, getRegion } from "./playground";

export const createToolDefinition = (name, properties = {}) => ({
  name,
  description: `Does ${name.replaceAll("_", " ")}.`,
  inputSchema: { type: "object", properties },
});

export const getDialog = (page) => page.getByRole("dialog");
export const getCatalogTab = (page, name) => getRegion(page, "Catalog").getByRole("tab", { name });
export const expectToolCount = (page, count) => expect(getCatalogTab(page, /^Tools/)).toHaveText(`Tools ${count}`);

export async function pasteCatalog(page, content) {
  await getButton(page, "Import").click();
  await page
    .getByRole("textbox", { name: "Tool catalog" })
    .fill(typeof content === "string" ? content : JSON.stringify(content));
}

/** Replaces all the text of the Monaco editor in `scope`, by pasting. */
export async function replaceEditorText(scope, text) {
  const page = scope.page();
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await scope.locator(".view-lines").click();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.press("ControlOrMeta+v");
}

export async function downloadCatalogExport(page, shape) {
  await getCatalogTab(page, /^Tools/).click();
  await getButton(page, "Export catalog").click();
  const download = page.waitForEvent("download");
  await page.getByRole("menuitem", { name: shape }).click();
  return readFileSync(await (await download).path(), "utf8");
}
