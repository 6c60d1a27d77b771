import { expect, test, vi } from "vitest";
import { changePlayground, getPlayground, getRun, openPlayground } from "@/lib/browser/persistence/playground-store";
import { installWorker } from "@/lib/features/testing/install-worker";
import { readCatalogText, writeCatalogText } from "@/lib/core/catalog/catalog-text";
import { createPlayground, withRun } from "@/lib/core/document/playground";
import { createRun } from "@/lib/core/run/run";
import { applyCatalogChange } from "@/lib/features/playground/catalog/catalog-actions";
import { changeSetupUndoably } from "@/lib/features/playground/catalog/undo-setup";
import { changeSetup, deleteRun, setDeferred, showRun } from "@/lib/features/playground/run/setup-actions";
import { loadJobs } from "@/lib/features/worker-client";
import { dismissErrorsByCause, notifyError, showToast, useToasts } from "./toast-store";

installWorker();

const createTool = (name) => ({
  name,
  description: `The ${name} tool.`,
  parameters: { type: "object", properties: {} },
});
const openWithTools = (...names) =>
  openPlayground(createPlayground("", writeCatalogText(names.map(createTool)), { prompt: "Mine" }));
const getTools = () => readCatalogText(getPlayground().texts[getRun().setup.catalog]);
const getToolNames = () => getTools().map(({ name }) => name);
const getLastUndo = () => useToasts.getState().toasts.findLast(({ action }) => action).action.run;

async function editTool(name, text, setupChanges = {}) {
  const page = await (await loadJobs("source")).getToolPage(getRun().setup.catalog, getToolNames().indexOf(name));
  await applyCatalogChange(
    await (await loadJobs("source")).applySourceEdit(getRun().setup, page, text),
    "Edited.",
    setupChanges,
  );
  return getLastUndo();
}
async function fixAllProblems() {
  await applyCatalogChange(await (await loadJobs("catalog")).applyCatalogFix(getRun().setup), "Fixed.");
  return getLastUndo();
}

const ORDERS = ["012", "021", "102", "120", "201", "210"].map((order) => [...order].map(Number));
const CASES = ORDERS.flatMap((changeOrder) => ORDERS.map((undoOrder) => [changeOrder, undoOrder]));

test("three removed tools are restored one at a time, at their indexes, in every order", async () => {
  const all = ["a", "b", "c", "d"];
  for (const [changeOrder, undoOrder] of CASES) {
    openWithTools(...all);
    const undos = [];
    for (const index of changeOrder) undos[index] = await editTool(all[index], "[]");
    for (const [undoIndex, index] of undoOrder.entries()) {
      await undos[index]();
      expect(getToolNames(), `${changeOrder} ${undoOrder}`).toEqual(
        all.filter((_, itemIndex) => !undoOrder.slice(undoIndex + 1).includes(itemIndex)),
      );
    }
  }
});

test("three deleted runs are restored one at a time, at their indexes, in every order", () => {
  for (const [changeOrder, undoOrder] of CASES) {
    openWithTools("a");
    for (let added = 0; added < 3; added++)
      changePlayground((playground) => withRun(playground, createRun(getRun().setup)));
    const { runs } = getPlayground();
    const undos = [];
    for (const index of changeOrder) {
      showRun(runs[index].id);
      deleteRun();
      undos[index] = getLastUndo();
    }
    expect(useToasts.getState().toasts.filter(({ action }) => action)).toHaveLength(3);
    for (const [undoIndex, index] of undoOrder.entries()) {
      undos[index]();
      undos[index]();
      expect(getPlayground().runs).toEqual(
        runs.filter((_, itemIndex) => !undoOrder.slice(undoIndex + 1).includes(itemIndex)),
      );
      expect(getPlayground().runs.map(({ id }) => id)).toContain(getPlayground().runId);
    }
  }
});

test("reverting Fix all keeps later marks and edits, under the tools' old names", async () => {
  openWithTools("get order", "b");
  const undo = await fixAllProblems();
  expect(await fixAllProblems()).toBe(undo);
  await setDeferred(["get_order", "b"], false);
  await editTool("get_order", JSON.stringify({ ...createTool("get_order"), description: "Later." }));
  await undo();
  expect(getTools()[0]).toMatchObject({ name: "get order", description: "Later." });
  expect(getRun().setup.upFront).toEqual(["get order", "b"]);
});

test("a prompt that a change replaced is restored, unless another has been typed", async () => {
  openWithTools("a", "b", "c");
  const first = await editTool("a", "[]", { prompt: "Generated" });
  await setDeferred(["b"], false);
  await first();
  expect(getRun().setup).toMatchObject({ prompt: "Mine", upFront: ["b"] });

  const second = await editTool("a", "[]", { prompt: "Generated" });
  await changeSetup({ prompt: "Typed" });
  await second();
  expect([getRun().setup.prompt, getToolNames()]).toEqual(["Typed", ["a", "b", "c"]]);
});

test("undoing Send all up front restores the earlier choice, and keeps a later one", async () => {
  openWithTools("a", "b", "c");
  await setDeferred(["a", "b"], false);
  await changeSetupUndoably({ upFront: getToolNames() }, "Loaded.");
  await setDeferred(["a"], true);
  await getLastUndo()();
  expect(getRun().setup.upFront).toEqual(["b"]);
});

test("dismissing by cause removes only the toast with that cause", () => {
  useToasts.setState({ toasts: [] });
  vi.stubGlobal("navigator", { onLine: false });
  const retry = () => {};
  notifyError(new Error("Failed to load chunk x.js"), retry);
  showToast({ text: "Another." });
  expect(useToasts.getState().toasts[0]).toMatchObject({
    text: expect.stringMatching(/not be downloaded/),
    action: { label: "Retry" },
  });
  dismissErrorsByCause(retry);
  expect(useToasts.getState().toasts.map(({ text }) => text)).toEqual(["Another."]);
});
