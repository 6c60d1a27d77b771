import { readFileSync } from "node:fs";
import { readFile } from "@/lib/core/document/file-codec";
import { createPlayground } from "@/lib/core/document/playground";
import { expect, expectAccessible, test } from "./fixtures";
import {
  clickAndAwaitResponse,
  getButton,
  getPromptInput,
  getRegion,
  getTurnCard,
  openApp,
  typeInRequest,
} from "./playground";
import {
  captureDownload,
  closeDialog,
  getDialog,
  getSavedRows,
  getTextbox,
  openFile,
  readStoredRows,
  runInStorage,
} from "./sharing";

test.use({ loadsEditor: false });

const readSavedEntries = async (page) => (await readStoredRows(page)).filter((row) => row.title !== undefined);
const readSavedPrompts = async (page) => (await readSavedEntries(page)).map((entry) => entry.prompt).sort();
const getSaveFailureAlert = (page) => page.getByRole("alert").filter({ hasText: "is not saved" });

async function typeAndSave(page, text) {
  await getPromptInput(page).fill(text);
  await expect.poll(() => readSavedPrompts(page)).toContain(text);
}

test("viewing saves nothing, and any action survives an immediate reload @editor", async ({ page }) => {
  await openApp(page);
  const tab = page.getByRole("tab", { name: "Model's view" });
  await tab.click();
  await page.reload();
  await expect(tab).toHaveAttribute("aria-selected", "true");
  await getButton(page, "Saved").click();
  await expect(getDialog(page)).toContainText("Nothing is saved yet");
  await closeDialog(page);

  await getPromptInput(page).fill("Void invoice INV-7.");
  await page.reload();
  await expect(getPromptInput(page)).toHaveValue("Void invoice INV-7.");
  await clickAndAwaitResponse(page);
  await page.reload();
  await expect(getTurnCard(page, 1)).toContainText("The model searches");

  await page.getByRole("tab", { name: "Request" }).click();
  await typeInRequest(page, 2, '"seed": 7,');
  await page.reload();
  await expect(getRegion(page, "Inspector")).toContainText('"seed": 7');
  await clickAndAwaitResponse(page);
  await expect(getTextbox(page, "Result of void_invoice")).toBeVisible();
  // The worker never gets this edit, as when the reload comes first.
  await page.evaluate(() => {
    const { postMessage } = MessagePort.prototype;
    MessagePort.prototype.postMessage = function (message) {
      if (message?.type !== "APPLY") postMessage.call(this, message);
    };
  });
  await getTextbox(page, "Result of void_invoice").fill("Voided by hand");
  await page.reload();
  await expect(getTextbox(page, "Result of void_invoice")).toHaveValue("Voided by hand");
  expect(await readSavedEntries(page)).toHaveLength(1);
});

test("a change not yet written to IndexedDB survives a page unload", async ({ page }) => {
  await openApp(page);
  await typeAndSave(page, "Saved");
  // A transaction that never ends blocks every later write of this page.
  await page.evaluate(
    () =>
      new Promise((resolve) => {
        indexedDB.open("deferlab").onsuccess = ({ target }) => {
          const store = target.result.transaction("playgrounds", "readwrite").objectStore("playgrounds");
          const keepTransactionOpen = () => (store.count().onsuccess = keepTransactionOpen);
          resolve(void keepTransactionOpen());
        };
      }),
  );
  await getPromptInput(page).fill("Only in memory");
  await page.reload();
  await expect(getPromptInput(page)).toHaveValue("Only in memory");
  expect(await readSavedPrompts(page)).toEqual(["Only in memory"]);
});

test("a long catalog is saved once, and typing does not write it again", async ({ page }) => {
  const catalog = JSON.stringify([{ name: "long_tool", description: "Many words. ".repeat(100_000) }]);
  await openApp(page);
  await openFile(page, { name: "long.deferlab.json", text: JSON.stringify(createPlayground("Long", catalog)) });
  await expect(getRegion(page, "Catalog")).toContainText("long_tool");
  await expect.poll(async () => (await readSavedEntries(page)).length).toBe(1);
  await page.evaluate(() => {
    const { put } = IDBObjectStore.prototype;
    window.written = 0;
    IDBObjectStore.prototype.put = function (value, key) {
      window.written += JSON.stringify(value).length;
      return put.call(this, value, key);
    };
  });
  await typeAndSave(page, "Typed");
  expect(await page.evaluate(() => window.written)).toBeLessThan(10_000);
  await page.reload();
  await expect(getPromptInput(page)).toHaveValue("Typed");
  await expect(getRegion(page, "Catalog")).toContainText("long_tool");
});

test("a reload in mid-request keeps that request, marked", async ({ page }) => {
  await openApp(page);
  await clickAndAwaitResponse(page);
  await page.route("**/api/proxy/**", () => {});
  await Promise.all([page.waitForRequest("**/api/proxy/**"), getButton(page, "Step").click()]);
  await page.reload();
  await expect(getTurnCard(page, 1)).toContainText("The model searches");
  await expect(getTurnCard(page, 2)).toContainText("The page closed before the reply ended");
  await page.unrouteAll();
  await clickAndAwaitResponse(page);
  await expect(getTurnCard(page, 2)).toContainText("create_refund(");
});

test("two tabs never overwrite each other, and each reloads its own", async ({ page, context }) => {
  await openApp(page);
  await typeAndSave(page, "First tab");
  const second = await context.newPage();
  await openApp(second);
  await expect(getPromptInput(second)).toHaveValue("First tab");
  await second.getByRole("tab", { name: "Model's view" }).click();
  await getPromptInput(second).fill("Second tab");
  await expect.poll(() => readSavedPrompts(page)).toEqual(["First tab", "Second tab"]);
  await expect(page.getByText("Another tab changed this playground")).toBeVisible();

  await Promise.all([page.reload(), second.reload()]);
  await expect(getPromptInput(page)).toHaveValue("First tab");
  await expect(getPromptInput(second)).toHaveValue("Second tab");
  await typeAndSave(page, "First tab again");
  expect(await readSavedPrompts(page)).toEqual(["First tab again", "Second tab"]);
  const third = await context.newPage();
  await openApp(third);
  await expect(getPromptInput(third)).toHaveValue("First tab again");
});

test("an idle second tab follows the first, and saves no copy", async ({ page, context }) => {
  await openApp(page);
  await typeAndSave(page, "First");
  const second = await context.newPage();
  await openApp(second);
  await expect(getPromptInput(second)).toHaveValue("First");
  await typeAndSave(page, "Changed");
  await expect(getPromptInput(second)).toHaveValue("Changed");
  await second.getByRole("tab", { name: "Problems" }).click();
  await typeAndSave(page, "Changed again");
  await expect(getPromptInput(second)).toHaveValue("Changed again");
  expect(await readSavedPrompts(page)).toEqual(["Changed again"]);
});

test("a tab that missed another's change saves a separate copy", async ({ page, context }) => {
  await context.addInitScript(() => (BroadcastChannel.prototype.postMessage = () => {}));
  await openApp(page);
  await typeAndSave(page, "Start");
  const second = await context.newPage();
  await openApp(second);
  await typeAndSave(second, "Second tab");
  await typeAndSave(page, "First tab");
  expect(await readSavedPrompts(page)).toEqual(["First tab", "Second tab"]);
});

test("playgrounds are renamed, duplicated, and deleted with undo", async ({ page }) => {
  await openApp(page);
  await clickAndAwaitResponse(page);
  await getButton(page, "Saved").click();
  await getButton(page, "Rename Company stack").click();
  await page.keyboard.type("<b>Refunds</b>\n");
  await getButton(page, "Duplicate <b>Refunds</b>").click();
  await getButton(page, "Rename <b>Refunds</b> (copy)").click();
  await page.keyboard.type("Spare\n");
  await expect(getSavedRows(page)).toHaveText([/Spare.*1 turn/, /<b>Refunds<\/b>open here/]);

  await getButton(page, "Delete <b>Refunds</b>").dblclick();
  await expect(getSavedRows(page)).toHaveText([/Spareopen here/, /Deleted “<b>Refunds/]);
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await expect(getSavedRows(page).filter({ hasText: "open here" })).toContainText("Refunds");
  await getButton(page, "Delete Spare").click();
  await expect.poll(async () => (await readSavedEntries(page)).length).toBe(1);

  await page.reload();
  await expect(getTurnCard(page, 1)).toContainText("The model searches");
  await getButton(page, "Saved").click();
  await getButton(page, "Delete <b>Refunds</b>").click();
  await expect.poll(() => readStoredRows(page)).toEqual([]);
});

test("a full store is visible, offers the download, and keeps the work while another opens", async ({ page }) => {
  await openApp(page);
  await typeAndSave(page, "Fits");
  await page.evaluate(() => {
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function (...args) {
      if (window.full) throw new DOMException("", "QuotaExceededError");
      return put.apply(this, args);
    };
    window.full = true;
  });
  await getPromptInput(page).fill("Does not fit");
  await expect(getSaveFailureAlert(page)).toContainText("storage is full");
  await expectAccessible(page);
  expect((await captureDownload(page, getButton(getSaveFailureAlert(page), "Download"))).text).toContain(
    "Does not fit",
  );

  await getButton(page, "Saved").click();
  await getButton(page, "New playground").click();
  await expect(getPromptInput(page)).toHaveValue(/Refund/);
  await getButton(page, "Saved").click();
  await page.getByRole("button", { name: /not saved.*Does not fit/ }).click();
  await expect(getPromptInput(page)).toHaveValue("Does not fit");
  await page.evaluate(() => (window.full = false));
  await getButton(page, "Try again").click();
  await expect(getSaveFailureAlert(page)).toBeHidden();
  expect(await readSavedPrompts(page)).toEqual(["Does not fit"]);
});

test("with storage blocked the page works, says so, and asks before the work is lost", async ({ page }) => {
  await page.addInitScript(() => {
    const throwSecurityError = () => {
      throw new DOMException("", "SecurityError");
    };
    for (const name of ["localStorage", "sessionStorage"])
      Object.defineProperty(window, name, { get: throwSecurityError });
    IDBFactory.prototype.open = throwSecurityError;
  });
  await openApp(page);
  await clickAndAwaitResponse(page);
  await expect(getSaveFailureAlert(page)).toContainText("blocks storage");
  const { runs } = JSON.parse((await captureDownload(page, getButton(getSaveFailureAlert(page), "Download"))).text);
  expect(runs[0].turns).toHaveLength(1);
  const [unloadDialog] = await Promise.all([page.waitForEvent("dialog"), page.close({ runBeforeUnload: true })]);
  expect(unloadDialog.type()).toBe("beforeunload");
  await unloadDialog.accept();
});

test("a playground from a newer version is rejected and left untouched", async ({ page }) => {
  await openApp(page);
  await typeAndSave(page, "From the future");
  const [entry] = await readSavedEntries(page);
  await runInStorage(page, (store, newer) => store.put(newer, ["entry", newer.id]), { ...entry, version: 4 });
  const before = await readStoredRows(page);

  await page.reload();
  await expect(page.getByRole("alert").filter({ hasText: "newer Deferlab" })).toBeVisible();
  await typeAndSave(page, "From today");
  await openFile(page, { name: "next.deferlab.json", text: '{"version": 4}' });
  await expect(getDialog(page).getByRole("alert")).toContainText(
    /next\.deferlab\.json cannot be opened.*newer Deferlab/,
  );
  await expect(getSavedRows(page).last().getByRole("button")).toBeDisabled();
  expect(await readStoredRows(page)).toEqual(expect.arrayContaining(before));
});

test("work that format 1 left unsaved opens, and is saved again under the same id", async ({ page }) => {
  const readGoldenFile = (name) => readFileSync(`lib/core/document/golden/format-1.${name}`, "utf8");
  const { title, view, texts } = readFile(readGoldenFile("deferlab.json")).value;
  const { fields, parts: storedParts } = JSON.parse(readGoldenFile("stored.json"));
  const textEntries = Object.keys(JSON.parse(readGoldenFile("deferlab.json")).texts).map((id) => [id, texts[id]]);
  const parts = { ...storedParts, ...Object.fromEntries(textEntries) };
  const entry = {
    id: "old",
    version: 1,
    title,
    view: { ...view, present: null },
    at: 1,
    revision: "r",
    prompt: "",
    turns: 3,
  };
  await openApp(page);
  const other = await page.context().newPage();
  await page.evaluate(
    (save) => {
      localStorage.setItem("deferlab:unsaved:old:r", JSON.stringify(save));
      localStorage.setItem("deferlab:playground", "old");
    },
    { entry, bases: [], fields, parts, partIds: Object.keys(parts) },
  );
  await openApp(other);
  await expect(getTurnCard(other, 1)).toContainText("Refund duplicate charge order 4812");
  // Opening ranks the searches of a format 1 document, which saves it in the current format.
  await expect.poll(() => readSavedEntries(other)).toMatchObject([{ id: "old", version: 3, title }]);
  await other.reload();
  await expect(getTurnCard(other, 1)).toContainText("Refund duplicate charge order 4812");
});
