import { findTestBrowser } from "@/scripts/find-program";
import { expect, test } from "./fixtures";
import { getButton, getRegion, getTurnCard, openApp, runToEnd, typeInRequest } from "./playground";
import { startApp } from "./start-app";

// Chromium is told that this name is loopback, but treats it as any site on plain http.
const TEAM_HOST = "deferlab.test";
test.use({
  launchOptions: { executablePath: findTestBrowser(), args: [`--host-resolver-rules=MAP ${TEAM_HOST} 127.0.0.1`] },
});

test("on plain http, a teammate runs, shares and opens a short link with no token", async ({
  page,
  newProfile,
  faults: problems,
}) => {
  const app = await startApp({}, ["--host", "0.0.0.0"]);
  const address = app.url.replace("127.0.0.1", TEAM_HOST);
  await openApp(page, `${address}/#token=${app.token}`);
  expect(await page.evaluate(() => isSecureContext)).toBe(false);
  await runToEnd(page);
  await getButton(page, "Share").click();
  await getButton(page, "Make a short link").click();
  const link = await page.getByRole("textbox", { name: "Short link", exact: true }).inputValue();
  expect(link).toContain(`${address}/s/`);

  const visitor = await newProfile();
  await visitor.goto(link);
  await expect(getTurnCard(visitor, 3)).toBeVisible();
  await Promise.all([page.close(), visitor.close()]);
  await app.stop();
  const others = problems.filter((problem) => !problem.startsWith(`off loopback: ${address}/`));
  problems.splice(0, problems.length, ...others);
});

test("the editor and the workers run under the policy, which blocks eval", async ({ page }) => {
  await page.addInitScript(() => {
    window.violations = [];
    addEventListener("securitypolicyviolation", (event) => window.violations.push(event.blockedURI));
  });
  await openApp(page);
  await typeInRequest(page, 2, "not json ");
  await expect(getRegion(page, "Inspector").locator(".squiggly-error").first()).toBeVisible();
  expect(await page.evaluate(() => window.violations)).toEqual([]);

  expect(page.workers().length).toBeGreaterThan(1);
  for (const scope of [page, ...page.workers()]) {
    // The debugger's own call may evaluate code, so this waits until it has returned.
    const outcome = scope.evaluate(() => new Promise((resolve) => setTimeout(resolve)).then(() => new Function("")));
    await expect(outcome).rejects.toThrow("EvalError");
  }
});

test("a host's own 413 and 504 are explained", async ({ page }) => {
  await openApp(page);
  for (const [status, name, advice] of [
    [413, "Step", "Vercel caps bodies at 4.5 MB"],
    [504, "Retry", "stopped waiting"],
  ]) {
    await page.route("**/api/proxy/**", (route) => route.fulfill({ status, body: "An error page" }), { times: 1 });
    await getButton(page, name).first().click();
    await expect(getRegion(page, "Run")).toContainText(advice);
  }
});
