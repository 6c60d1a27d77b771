import { expect, expectAccessible, test } from "./fixtures";
import { getButton, getPromptInput, getRegion, openApp, runToEnd } from "./playground";

const CONTROL_ROLES = ["link", "button", "tab", "radio", "checkbox", "combobox", "textbox", "searchbox"];

async function countControls(scope) {
  const counts = await Promise.all(CONTROL_ROLES.map((role) => scope.getByRole(role).count()));
  return counts.reduce((sum, count) => sum + count);
}

test("the first screen has at most 30 controls outside the catalog, and offers the tour and an import", async ({
  page,
}) => {
  await openApp(page);
  const inspector = getRegion(page, "Inspector");
  await expect(inspector.locator(".view-lines").first()).toBeInViewport();
  await expect(getButton(inspector, "No protocol problems")).toBeVisible();
  await expect(getRegion(page, "Tokens").locator("[data-mark]")).toBeInViewport();
  expect((await countControls(page)) - (await countControls(getRegion(page, "Catalog")))).toBeLessThanOrEqual(30);

  for (const [button, dialog] of [
    ["Take the guided tour", "Present"],
    ["Use your own tools", "Import"],
    ["What do these terms mean?", "Glossary"],
  ]) {
    await getButton(page, button).press("Enter");
    await expect(page.getByRole("dialog", { name: dialog })).toBeVisible();
    if (dialog === "Glossary") await expectAccessible(page);
    await page.keyboard.press("Escape");
    await expect(getButton(page, button)).toBeFocused();
  }

  await getButton(page, "Try another").click();
  await expect(getPromptInput(page)).toHaveValue(/^Track the shipment/);
});

test("each stage offers the next, and the manual is one click away", async ({ page, context }) => {
  const getNextStage = (scope) => scope.getByRole("group", { name: "Next stage" });
  await openApp(page);
  await runToEnd(page);
  await getNextStage(page).getByRole("link").click();
  await expect(page).toHaveTitle("Decide · Deferlab");
  await expect(page.getByRole("navigation", { name: "Pages" }).getByRole("link")).toHaveText([
    "Playground",
    "Decide",
    "Search lab",
    "Model support",
    "Record",
  ]);
  await getNextStage(page).getByRole("button").click();
  await getNextStage(page.getByRole("dialog", { name: "Code" }))
    .getByRole("link")
    .click();
  await expect(page).toHaveTitle("Record · Deferlab");
  await getNextStage(page).getByRole("button").click();
  await getNextStage(page.getByRole("dialog", { name: "Share" }))
    .getByRole("link")
    .click();
  await expect(page).toHaveTitle("Decide · Deferlab");

  const [manual] = await Promise.all([
    context.waitForEvent("page"),
    page.getByRole("link", { name: "Manual" }).click(),
  ]);
  await manual.getByRole("navigation").getByRole("link").nth(2).click();
  await expect(manual).toHaveURL(/\/manual\/docs\//);
  await expectAccessible(manual);
});
