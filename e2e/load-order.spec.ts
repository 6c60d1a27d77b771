import { expect, expectAccessible, test } from "./fixtures";
import { getButton, getRegion, getTurnCard } from "./playground";

test("a step waits for neither the vocabulary nor Monaco, and the request can be read meanwhile", async ({
  page,
  context,
}) => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const requestedAssets = new Set();
  await context.route("**/_next/static/**", async (route) => {
    const response = await route.fetch();
    const text = await response.text();
    if (text.includes("deferlab://schemas")) requestedAssets.add("Monaco");
    if (text.length > 900_000 && !text.includes("monaco")) await (requestedAssets.add("the vocabulary"), released);
    await route.fulfill({ response });
  });
  await page.goto("/");
  await expect.poll(() => [...requestedAssets]).toEqual(["the vocabulary"]);
  await getButton(page, "Step").click();
  await expect(getTurnCard(page, 2)).toBeVisible();
  await expect(getRegion(page, "Run").getByRole("checkbox", { name: "create_refund" })).toBeChecked();

  const plainTextView = getRegion(page, "Inspector").getByRole("group", { name: "Plain text" });
  await expect(plainTextView).toContainText('"tool_call_id"');
  await plainTextView.hover();
  await page.mouse.wheel(0, 300);
  await expect.poll(() => plainTextView.evaluate(({ scrollTop }) => scrollTop)).toBeGreaterThan(0);
  await expectAccessible(page);
  expect([...requestedAssets]).toEqual(["the vocabulary"]);

  release();
  await expect(getRegion(page, "Inspector").locator(".view-lines").first()).toBeVisible();
  await expect(plainTextView).toHaveCount(0);
  await context.unrouteAll({ behavior: "ignoreErrors" });
});
