import { readFileSync } from "node:fs";
import { expect } from "./fixtures";
import { getButton } from "./playground";

export const getDialog = (page) => page.getByRole("dialog");
export const getTextbox = (page, name) => page.getByRole("textbox", { name, exact: true });
export const getSavedRows = (page) => page.getByRole("list", { name: "Playgrounds" }).getByRole("listitem");

export async function closeDialog(page) {
  await getButton(getDialog(page), "Close").click();
  await expect(getDialog(page)).toBeHidden();
}

/** Opens Share, checks the checkboxes named in `choices` and returns the link, leaving the dialog open. */
export async function createShareLink(page, ...choices) {
  await getButton(page, "Share").click();
  for (const name of choices) await page.getByRole("checkbox", { name }).check();
  return getTextbox(page, "Link").inputValue();
}

export async function captureDownload(page, trigger) {
  const [file] = await Promise.all([page.waitForEvent("download"), trigger.click()]);
  return { name: file.suggestedFilename(), text: readFileSync(await file.path(), "utf8") };
}

export async function openFile(page, { name, text }) {
  await getButton(page, "Saved").click();
  const buffer = Buffer.from(text);
  await page.getByLabel("Playground file").setInputFiles({ name, mimeType: "application/json", buffer });
}

/**
 * Runs `work(store, argument)` in the page, in one transaction on the `playgrounds` store, and returns its request's
 * result.
 */
export function runInStorage(page, work, argument = undefined) {
  return page.evaluate(`new Promise((resolve) => {
    indexedDB.open("deferlab").onsuccess = ({ target: { result: database } }) => {
      const transaction = database.transaction("playgrounds", "readwrite");
      const request = (${work})(transaction.objectStore("playgrounds"), ${JSON.stringify(argument)});
      transaction.oncomplete = () => resolve(request.result);
    };
  })`);
}

export const readStoredRows = (page) => runInStorage(page, (store) => store.getAll());
