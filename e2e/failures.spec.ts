import { expect, expectAccessible, test } from "./fixtures";
import {
  clickAndAwaitResponse,
  getButton,
  getPromptInput,
  getRegion,
  getTurnCard,
  openApp,
  selectMenuItem,
} from "./playground";
import { getDialog } from "./sharing";

const CHUNKS = "**/_next/static/**";
const getDownloadAlert = (scope) => scope.getByRole("alert").filter({ hasText: "could not be downloaded" });
const expectTokensCounted = (page) => expect(getRegion(page, "Catalog")).toContainText("tokens in all");

// The browser logs an error for each download that a test aborts.
const ABORTED_DOWNLOAD_MESSAGE = /Failed to load resource|Refused to execute script/;
test.afterEach(
  ({ faults }) => void faults.push(...faults.splice(0).filter((message) => !ABORTED_DOWNLOAD_MESSAGE.test(message))),
);

test("offline, a step says so and Retry works; the pages stay accessible", async ({ page, context }) => {
  await openApp(page);
  await clickAndAwaitResponse(page);
  await expectTokensCounted(page);
  await context.setOffline(true);
  await getButton(page, "Step").click();
  await expect(getTurnCard(page, 2)).toContainText(/could not be reached.*offline/s);
  await page.getByRole("link", { name: "Decide" }).click();
  await expect(page.getByRole("alert").filter({ hasText: "Decide cannot be opened" })).toBeVisible();
  await selectMenuItem(page, "Code");
  await expect(getDownloadAlert(getDialog(page))).toBeVisible();
  await expectAccessible(page);
  await context.setOffline(false);
  await expect(getDownloadAlert(page)).toHaveCount(0);
  await getButton(getDialog(page), "Close").click();
  await clickAndAwaitResponse(page, "Retry");
  await expect(getTurnCard(page, 2)).toContainText("create_refund(");
});

test("errors are dismissed once a stopped server responds again", async ({ page, context }) => {
  await openApp(page);
  await clickAndAwaitResponse(page);
  await expectTokensCounted(page);
  await context.route("**/*", (route) => route.abort());
  await getButton(page, "Step").click();
  await expect(getTurnCard(page, 2)).toContainText("could not be reached");
  await getRegion(page, "Catalog")
    .getByRole("tab", { name: /^Problems/ })
    .click();
  await expect(getDownloadAlert(page).first()).toBeVisible();
  await page.getByRole("link", { name: "Decide" }).click();
  const navigationAlert = page.getByRole("alert").filter({ hasText: "Decide cannot be opened" });
  await expect(navigationAlert).toBeVisible();

  await context.unrouteAll();
  await getButton(getTurnCard(page, 2), "Retry").click();
  await expect(getTurnCard(page, 2)).toContainText("create_refund(");
  await expect(navigationAlert).toBeHidden();
  await expect(getDownloadAlert(page)).toHaveCount(0);
});

const DOWNLOADS = {
  "the worker": (url) => url.includes("turbopack-worker"),
  "the search": (_, text) => text.includes('"createRankedSearch"'),
  "the vocabulary": (_, text) => text.length > 900_000 && !text.includes("monaco"),
  "Monaco's helper": (_, text) => text.includes('postMessage("loaded")'),
  Monaco: (_, text) => text.includes("deferlab://schemas"),
};

for (const [name, matchesDownload] of Object.entries(DOWNLOADS)) {
  test(`a failed download of ${name} is named, and Retry recovers from it`, async ({ page, context }) => {
    let shouldAbort = true;
    await context.route(CHUNKS, async (route) => {
      const response = await route.fetch();
      await (shouldAbort && matchesDownload(route.request().url(), await response.text())
        ? route.abort()
        : route.fulfill({ response }));
    });
    await page.goto("/");
    await expect(getDownloadAlert(page).first()).toBeVisible();
    shouldAbort = false;
    await getButton(getDownloadAlert(page).first(), "Retry").click();
    await expectTokensCounted(page);
    await expect(getRegion(page, "Inspector").locator(".view-lines").first()).toBeVisible();
    await expect(getDownloadAlert(page)).toHaveCount(0);
    await context.unrouteAll({ behavior: "ignoreErrors" });
  });
}

test("a download that fails leaves the worker running, so a step still says what happened", async ({
  page,
  context,
}) => {
  await context.route(CHUNKS, async (route) => {
    const response = await route.fetch();
    await (DOWNLOADS["the vocabulary"]("", await response.text()) ? route.abort() : route.fulfill({ response }));
  });
  await openApp(page);
  await expect(getDownloadAlert(page).first()).toBeVisible();
  await context.route("**/*", (route) => route.abort());
  await getButton(page, "Step").click();
  await expect(getTurnCard(page, 1)).toContainText("could not be reached");
  await context.unrouteAll({ behavior: "ignoreErrors" });
  await getButton(getTurnCard(page, 1), "Retry").click();
  await expect(getTurnCard(page, 1)).toContainText("The model searches");
  await expectTokensCounted(page);
});

test("after a redeploy, Share says that Deferlab was updated, and a reload keeps the work", async ({ page }) => {
  await openApp(page);
  await getPromptInput(page).fill("Typed before the update");
  await expectTokensCounted(page);
  await page.route(CHUNKS, (route) => route.fulfill({ status: 404 }));
  await getButton(page, "Share").click();
  await expect(getDialog(page)).toContainText("Deferlab was updated");
  await page.unrouteAll();
  await Promise.all([page.waitForEvent("load"), getButton(getDialog(page), "Reload").click()]);
  await expect(getPromptInput(page)).toHaveValue("Typed before the update");
});

test("a download that fails behind a dialog's own failure is not reported twice", async ({ page, context }) => {
  const pendingRoutes = [];
  let redeployed = false;
  await context.route(CHUNKS, async (route) => {
    if (redeployed) return route.fulfill({ status: 404 });
    const response = await route.fetch();
    if (DOWNLOADS["Monaco's helper"]("", await response.text())) pendingRoutes.push(route);
    else await route.fulfill({ response });
  });
  await page.goto("/");
  await expect.poll(() => pendingRoutes.length).toBeGreaterThan(0);
  redeployed = true;
  await getButton(page, "Share").click();
  await expect(getDialog(page)).toContainText("Deferlab was updated");
  const headResponse = page.waitForResponse((response) => response.request().method() === "HEAD");
  await Promise.all([headResponse, ...pendingRoutes.map((route) => route.fulfill({ status: 404 }))]);
  await expect(getDialog(page).getByRole("alert")).toHaveText([/Deferlab was updated/]);
  await getButton(getDialog(page), "Close").click();
  await expect(page.getByRole("alert").filter({ hasText: "Deferlab was updated" }).first()).toBeVisible();
  await context.unrouteAll({ behavior: "ignoreErrors" });
});
