import { ACCEPTED } from "@/lib/core/diagnostics/testing/provider-cases";
import { expect, test } from "./fixtures";
import { getButton, getRegion, getTurnCard, openApp } from "./playground";

test.use({ loadsEditor: false });

const getAcceptedRequest = (caseName) => JSON.stringify(ACCEPTED.find(([each]) => each === caseName)[2], null, 2);

async function openRequest(page, caseName, provider) {
  await getButton(page, "Open a request").click();
  await page.getByRole("textbox", { name: "Request body or curl command" }).fill(getAcceptedRequest(caseName));
  await expect(page.getByRole("dialog")).toContainText(`by the rules of ${provider}`);
  await getButton(page, "Open").click();
}

test("an opened request is read by its own provider's rules, and keeps another that is chosen", async ({ page }) => {
  await openApp(page);
  await openRequest(page, "a hosted search on Claude", "Anthropic");
  const rules = page.getByRole("combobox", { name: "Rules of" });
  await expect(rules).toHaveValue("anthropic");
  await expect(getButton(page, "No protocol problems")).toBeVisible();
  await expect(getTurnCard(page, 1)).toContainText("track_parcel");

  await rules.selectOption("Baseten");
  await expect(getRegion(page, "Request problems")).toContainText("hosted-search");
  await expect(async () => {
    await page.reload();
    await expect(getButton(page, "2 protocol problems")).toBeVisible({ timeout: 5000 });
  }).toPass();

  await openRequest(page, "custom, built-in and hosted calls", "OpenAI");
  await expect(getTurnCard(page, 1)).toContainText("The endpoint ran web_search");
  await expect(getTurnCard(page, 1)).toContainText("The model calls 2 tools at once");
});
