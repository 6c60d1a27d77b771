import { expect, expectAccessible, test } from "./fixtures";
import {
  clickAndAwaitResponse,
  getButton,
  getRegion,
  getTurnCard,
  openApp,
  recordRequests,
  runToEnd,
} from "./playground";

test.use({ loadsEditor: false });

const getMethodSelect = (page) => page.getByRole("combobox", { name: "Method", exact: true });

test("a growing list follows the ticked matches, and shows the cache that it loses", async ({ page }) => {
  await openApp(page);
  await getMethodSelect(page).selectOption("Growing list");
  const sent = recordRequests(page);
  await clickAndAwaitResponse(page);
  const match = getRegion(page, "Run").getByRole("checkbox", { name: "create_refund" });
  await match.uncheck();
  await expect(getRegion(page, "Run")).toContainText("This request has been edited");
  await match.check();
  await expect(getRegion(page, "Run")).toContainText("the cache is lost");
  await runToEnd(page);
  await expect(getTurnCard(page, 2)).toContainText(/create_refund\([^]*tokens are billed in full again/);
  expect(sent.map((body) => body.includes('"name": "create_refund"'))).toEqual([false, true, true]);
  await page.getByRole("tab", { name: "Model's view" }).click();
  await expect(getRegion(page, "Inspector")).toContainText(
    "The deferred tools stay with the client, so this request omits 79 schemas",
  );
  await page.reload();
  await expect(getMethodSelect(page)).toHaveValue("growing-list");
  await expect(getTurnCard(page, 2)).toContainText("billed in full again");
});

test("a choice that does not work offers a method that does", async ({ page }) => {
  await openApp(page);
  await getMethodSelect(page).selectOption("Hosted search");
  await expect(page.getByRole("radio", { name: "Messages" })).toBeChecked();
  await expect(page.getByText(/ignores hosted search/)).toBeVisible();
  await getButton(page, "Use the Native method").click();
  await page.getByRole("combobox", { name: "Model", exact: true }).selectOption("GLM 5.2");
  await expectAccessible(page);
  await getButton(page, "Use the Dispatcher method").click();
  await runToEnd(page);
  await expect(getTurnCard(page, 2)).toContainText(/create_refund\(.*\) through call_tool/);
  await expect(getRegion(page, "Tokens")).toContainText(/\d+% fewer/);
});

test("Compare runs the methods against every tool", async ({ page }) => {
  await page.goto("/compare");
  await page.getByRole("radio", { name: /^The methods/ }).check();
  await getButton(page, "Run comparison").click();
  const results = getRegion(page, "Results");
  await expect(results.getByRole("status")).toContainText(
    "Native, Growing list, Dispatcher and Every tool called create_refund",
  );
  await expect(results).toContainText("Ignores hosted search");
});
