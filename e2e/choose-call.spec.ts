import { expect, test } from "./fixtures";
import { getButton, getPromptInput, getTurnCard, openApp, recordRequests, runToEnd } from "./playground";

test.use({ loadsEditor: false });

const AMBIGUOUS_PROMPT = "Don't cancel order 4812, just put it on hold";

test("when the script is unsure, one click makes the call and finishes the run", async ({ page }) => {
  await openApp(page);
  const requests = recordRequests(page);
  await getPromptInput(page).fill(AMBIGUOUS_PROMPT);
  await runToEnd(page);
  await expect(getTurnCard(page, 2)).toContainText("Shall I use hold_order");
  await expect(getTurnCard(page, 2).getByLabel("order_id")).toHaveValue("4812");
  await getButton(page, "Make this call").click();
  await expect(getTurnCard(page, 3)).toContainText("I called hold_order for 4812");
  await expect(getTurnCard(page, 2)).toContainText(/cached[^]*Chosen by hand/);
  await expect(getTurnCard(page, 3)).not.toContainText("Chosen by hand");
  expect(requests[2]).toBe(requests[1]);
  await page.reload();
  await expect(getTurnCard(page, 2)).toContainText("Chosen by hand");

  await getButton(getTurnCard(page, 1), "Choose the call").click();
  await getTurnCard(page, 1).getByLabel("query").fill("");
  await getButton(page, "Make this search").click();
  await expect(getTurnCard(page, 1).getByRole("alert")).toHaveText("Fill in query.");
  await getTurnCard(page, 1).getByLabel("query").fill("pause an order");
  await getButton(page, "Make this search").click();
  await expect(getTurnCard(page, 1)).toContainText(/pause an order[^]*Chosen by hand/);
});

test("a call can be chosen in Present", async ({ page }) => {
  await openApp(page);
  await getPromptInput(page).fill(AMBIGUOUS_PROMPT);
  await runToEnd(page);
  await getButton(page, "Present").click();
  const present = page.getByRole("dialog", { name: "Present" });
  await expect(present).toContainText("Simulated");
  await page.keyboard.press("End");
  await present.getByLabel("order_id").fill("");
  await page.keyboard.type("f 77");
  await getButton(present, "Make this call").click();
  await expect(present).toContainText("a call chosen by hand");
  await expect(present).toContainText("f 77");
});
