import { spawn } from "node:child_process";
import { once } from "node:events";
import { createReplyBody } from "@/lib/core/run/testing/create-reply-body";
import { checkAddressAvailable } from "../lib/cli/prepare-launch";
import { startEndpoint } from "../lib/server/testing/start-endpoint";
import { findRedis } from "../scripts/find-program";
import { expect, test } from "./fixtures";
import { clickAndAwaitResponse, getButton, getTurnCard, openApp } from "./playground";
import { captureDownload, closeDialog, createShareLink, getDialog, getTextbox } from "./sharing";
import { startApp } from "./start-app";

test.use({ loadsEditor: false });

test("a live run is presented and shared with what its endpoint reported", async ({ page, newProfile }) => {
  const replies = [{ calls: [{ name: "tool_search", args: '{"query":"refund"}' }] }, { text: "Said by the endpoint." }];
  const endpoint = await startEndpoint(({ method }, response) => {
    if (method === "GET") return response.end("{}");
    const usage = { prompt_tokens: 3210, completion_tokens: 7 };
    response
      .setHeader("content-type", "application/json")
      .end(JSON.stringify({ ...createReplyBody("chat", replies.shift()), usage }));
  });
  const app = await startApp({ BASETEN_API_KEY: "marker-key", BASETEN_BASE_URL: endpoint.url });
  const otherPage = await newProfile();
  try {
    await openApp(page, `${app.url}/#token=${app.token}`);
    await page.getByRole("combobox", { name: "Endpoint" }).selectOption("baseten");
    await clickAndAwaitResponse(page);
    await clickAndAwaitResponse(page);
    await expect(getTurnCard(page, 2)).toContainText("Said by the endpoint.");
    const link = await createShareLink(page, "Open in Present");
    const report = await captureDownload(page, getButton(page, "Download a report"));
    expect(report.text).toMatch(/Said by the endpoint[^]*6,420/);
    await closeDialog(page);
    await getButton(page, "Present").click();
    await otherPage.goto(link);
    for (const viewer of [page, otherPage]) {
      await expect(getDialog(viewer)).toContainText("Without deferring");
      await viewer.keyboard.press("End");
      await expect(getDialog(viewer)).toContainText("6,420");
      await expect(getDialog(viewer)).toContainText(/reported/i);
    }
    expect(endpoint.requests.filter(({ method }) => method === "POST")).toHaveLength(2);
  } finally {
    await Promise.all([page.close(), otherPage.close()]);
    await Promise.all([app.stop(), endpoint.stop()]);
  }
});

test("short links made in the page are distinguishable, open on another replica, and can be deleted @redis", async ({
  page,
  newProfile,
}) => {
  const { port } = await checkAddressAvailable({ host: "127.0.0.1", port: 0 });
  const redis = spawn(findRedis(), ["--bind", "127.0.0.1", "--port", String(port), "--save", ""], { stdio: "ignore" });
  const apps = await Promise.all([0, 1].map(() => startApp({ REDIS_URL: `redis://127.0.0.1:${port}` })));
  const otherPage = await newProfile();
  try {
    for (const { url } of apps) {
      await expect.poll(async () => (await (await fetch(`${url}/api/health`)).json()).store).toBe("ok");
    }
    await openApp(page, `${apps[0].url}/#token=${apps[0].token}`);
    await clickAndAwaitResponse(page);
    await getButton(page, "Share").click();
    await getButton(page, "Make a short link").click();
    const shortLink = (await getTextbox(page, "Short link").inputValue()).replace(apps[0].url, apps[1].url);
    for (const suffix of [".", ")"]) {
      await otherPage.goto(shortLink + suffix);
      await expect(getTurnCard(otherPage, 1)).toContainText("Recorded elsewhere");
    }
    await page.getByRole("checkbox", { name: "Leave the turns out" }).check();
    await getButton(page, "Make a short link").click();
    await expect(getTextbox(page, "Short link")).toBeVisible();
    await closeDialog(page);
    await getButton(page, "Share").click();
    await page.getByText("2 earlier short links").click();
    await expect(getDialog(page)).toContainText(/No turns\. Made on[^]*1 turn\. Made on/);
    await getButton(page, "Delete short link to Company stack").last().click();
    await getButton(page, "Delete the link").click();
    await expect(page.getByText("1 earlier short link")).toBeVisible();
    await otherPage.goto(shortLink);
    await expect(otherPage.getByRole("main").getByRole("alert")).toContainText("was deleted");
  } finally {
    await Promise.all([page.close(), otherPage.close()]);
    await Promise.all(apps.map((app) => app.stop()));
    redis.kill();
    await once(redis, "exit");
  }
});
