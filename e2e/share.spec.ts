import { deflateSync } from "node:zlib";
import { readFile } from "@/lib/core/document/file-codec";
import { joinBytes, toBase64Url, writeVarints } from "@/lib/core/document/link/byte-delta";
import { getRequestTexts } from "@/lib/core/document/testing/requests";
import { createReplyBody } from "@/lib/core/run/testing/create-reply-body";
import { startEndpoint } from "../lib/server/testing/start-endpoint";
import { expect, expectAccessible, test } from "./fixtures";
import {
  clickAndAwaitResponse,
  getButton,
  getPromptInput,
  getRegion,
  getTurnCard,
  importCatalog,
  openApp,
  recordRequests,
  runToEnd,
  typeInRequest,
} from "./playground";
import {
  captureDownload,
  closeDialog,
  createShareLink,
  getDialog,
  getSavedRows,
  getTextbox,
  openFile,
  readStoredRows,
} from "./sharing";
import { startApp } from "./start-app";

test.use({ loadsEditor: false });

const MARKUP = '<img src=x onerror="document.title=1"> **bold** </script>';
const createSchemaText = (name) =>
  `{"type":"object","properties":{"${name}":{"type":"integer","maximum":9223372036854775807}},"required":["${name}"]}`;
const CATALOG = `[
  {"name": "merge_pull_request", "description": ${JSON.stringify(`Merge a pull request ${MARKUP} 合并 😀`)}, "inputSchema": ${createSchemaText("number")}},
  {"name": "close_issue", "description": "Close an issue.", "inputSchema": ${createSchemaText("issue")}}
]`;

const getEndpointPicker = (page) => page.getByRole("combobox", { name: "Endpoint" });
const getLinkErrorAlert = (page) => page.getByRole("main").getByRole("alert");

function recordProxyCalls(page) {
  const calls = [];
  page.on("request", (request) => request.url().includes("/api/proxy/") && calls.push(request.url()));
  return calls;
}

async function makeShortLink(page) {
  await getButton(page, "Make a short link").click();
  return getTextbox(page, "Short link").inputValue();
}

test("a run with a hand edit and a branch is transferred intact by link, short link and file @editor", async ({
  page,
  app,
  newProfile,
}) => {
  test.slow();
  await openApp(page, `/#token=${app.token}`);
  const sent = recordRequests(page);
  await importCatalog(page, CATALOG);
  await getPromptInput(page).fill("Merge pull request 42");
  await expect(getRegion(page, "Inspector")).toContainText("Merge pull request 42");
  await typeInRequest(page, 2, '"seed":  9223372036854775807,');
  await runToEnd(page);
  // An edit that removes no text leaves both branches in what is shared.
  const resultInput = getTextbox(page, "Result of merge_pull_request");
  await resultInput.fill(`${await resultInput.inputValue()} Merged, by hand.`);
  await clickAndAwaitResponse(page);
  await getTextbox(page, "Follow-up").fill("Not sent yet");
  await getRegion(page, "Inspector").getByRole("tab", { name: "Response" }).click();
  expect(sent).toHaveLength(4);
  expect(sent[3]).toMatch(/"seed": {2}9223372036854775807,[^]*Merged, by hand/);

  const link = await createShareLink(page);
  const short = await makeShortLink(page);
  const file = await captureDownload(page, getButton(page, "Download"));
  expect(file.name).toMatch(/\.deferlab\.json$/);

  const openers = [
    (other) => other.goto(link),
    (other) => other.goto(short),
    (other) => openApp(other).then(() => openFile(other, file)),
  ];
  for (const openShared of openers) {
    const other = await newProfile();
    const calls = recordProxyCalls(other);
    await openShared(other);
    await expect(getTurnCard(other, 3)).toContainText("Recorded elsewhere");
    await expect(other).toHaveURL("/");
    await other.reload();
    await expect(getRegion(other, "Run")).toContainText("Branch 2 of 2");
    await expect(getTextbox(other, "Follow-up")).toHaveValue("Not sent yet");
    await expect(other.getByRole("tab", { name: "Response" })).toHaveAttribute("aria-selected", "true");

    await getButton(other, "Share").click();
    const requests = getRequestTexts(readFile((await captureDownload(other, getButton(other, "Download"))).text).value);
    expect(requests).toEqual(sent);
    expect(calls).toEqual([]);

    await closeDialog(other);
    const retriedRequests = recordRequests(other);
    await clickAndAwaitResponse(other, "Retry turn 2");
    // Turn 1 is resent first, to restore the simulator's prompt cache.
    expect(retriedRequests).toEqual([sent[0], sent[1]]);
    await expect(getRegion(other, "Run")).toContainText("Branch 3 of 3");
    await expect(getTurnCard(other, 2)).not.toContainText("Recorded elsewhere");
    await other.close();
  }
});

test("markup in a description stays text in the page, the report and the Markdown", async ({
  page,
  context,
  newProfile,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await openApp(page);
  await importCatalog(page, CATALOG);
  await getPromptInput(page).fill(`Merge pull request 42 ${MARKUP}`);
  await runToEnd(page);
  // The markup is more than the tool takes, so the model asks first.
  await getTextbox(page, "Follow-up").fill("yes");
  await runToEnd(page);
  const link = await createShareLink(page);
  const report = await captureDownload(page, getButton(page, "Download a report"));
  await getButton(page, "Copy as Markdown").click();
  await expect(getButton(page, "Copied")).toBeVisible();
  const markdown = await page.evaluate(() => navigator.clipboard.readText());
  expect(markdown).toContain("img src=x");
  expect(markdown.replace(/^(`{3,})[^]*?^\1$|(`+)[^\n]*?\2|\\./gm, "")).not.toMatch(/<img|<\/script|\*\*bold/);

  const other = await newProfile();
  await other.goto(link);
  await expect(getTurnCard(other, 3)).toContainText("Recorded elsewhere");
  await expect(other.locator("img")).toHaveCount(0);
  const reader = await newProfile();
  await reader.setContent(report.text);
  await expect(reader.locator("body")).toContainText("<img src=x");
  await expect(reader.locator("img, script")).toHaveCount(0);
});

test("no key or token is shared or stored, and a link selects the simulator", async ({ page, newProfile }) => {
  const key = "marker-key-5f1c0d9a77";
  const endpoint = await startEndpoint(({ method, headers }, response) => {
    if (method === "GET") return response.end("{}");
    response.setHeader("content-type", "application/json").setHeader("x-request-id", headers.authorization);
    response.end(JSON.stringify(createReplyBody("chat", { text: `You sent ${headers.authorization}` })));
  });
  const app = await startApp({ BASETEN_API_KEY: key, BASETEN_BASE_URL: endpoint.url });
  const other = await newProfile();
  try {
    await openApp(page, `${app.url}/#token=${app.token}`);
    await getEndpointPicker(page).selectOption("baseten");
    await clickAndAwaitResponse(page);
    await expect(getTurnCard(page, 1)).toContainText("You sent Bearer");
    const link = await createShareLink(page);
    const short = await makeShortLink(page);
    expect(await (await fetch(short.replace("/s/", "/api/links/"))).text()).toBe(new URL(link).hash);
    const file = await captureDownload(page, getButton(page, "Download"));
    const report = await captureDownload(page, getButton(page, "Download a report"));

    await openApp(other, `${app.url}/#token=${app.token}`);
    await getEndpointPicker(other).selectOption("baseten");
    await other.goto(link);
    await expect(getTurnCard(other, 1)).toContainText("Recorded elsewhere");
    await expect(getEndpointPicker(other)).toHaveValue("simulator");
    await expect(other).toHaveURL(`${app.url}/`);

    const stored = [await readStoredRows(page), await readStoredRows(other)].map((rows) => JSON.stringify(rows));
    for (const text of [file.text, report.text, ...stored]) expect(text).toContain("You sent Bearer");
    for (const text of [link, short, file.text, report.text, ...stored]) {
      for (const secret of [key, app.token, endpoint.url]) expect(text).not.toContain(secret);
    }
    expect(endpoint.requests.filter(({ method }) => method === "POST")).toHaveLength(1);
  } finally {
    await Promise.all([page.close(), other.close()]);
    await Promise.all([app.stop(), endpoint.stop()]);
  }
});

test("a link pasted into an open tab opens beside the work that is there, once", async ({ page, newProfile }) => {
  await openApp(page);
  expect((await createShareLink(page)).length).toBeLessThan(200);
  await closeDialog(page);
  await runToEnd(page);
  const link = await createShareLink(page);
  expect(link.length).toBeLessThan(4000);

  const other = await newProfile();
  await openApp(other);
  await getPromptInput(other).fill("My own work");
  for (const time of [1, 2]) {
    await other.evaluate((address) => location.assign(address), link);
    await expect(getTurnCard(other, 3), `paste ${time}`).toContainText("Recorded elsewhere");
    await expect(other).toHaveURL("/");
  }
  await getButton(other, "Saved").click();
  await expect(getSavedRows(other)).toHaveCount(2);
  await other.getByRole("button", { name: /My own work/ }).click();
  await expect(getPromptInput(other)).toHaveValue("My own work");
});

test("the dialog lists what is shared, and can leave the turns out", async ({ page, newProfile }) => {
  await openApp(page);
  await clickAndAwaitResponse(page);
  await clickAndAwaitResponse(page);
  await getTextbox(page, "Result of create_refund").fill("A private result");
  await clickAndAwaitResponse(page);
  await getButton(page, "Share").click();
  await expect(getRegion(page, "What you give away")).toContainText(
    /schema[^]*system prompt[^]*3 turns[^]*tool results/,
  );
  await expect(getDialog(page).getByRole("button").nth(1)).toHaveText("Download as a page");
  await expect(getDialog(page)).toContainText("point at localhost");
  await expect(getDialog(page).getByLabel("Access token")).toBeVisible();
  await expectAccessible(page);

  await page.getByRole("checkbox", { name: "Leave the turns out" }).check();
  await expect(getRegion(page, "What you give away")).not.toContainText("tool result");
  for (const name of ["Download", "Download a report"]) {
    expect((await captureDownload(page, getButton(page, name))).text).not.toContain("A private result");
  }
  const other = await newProfile();
  await openApp(other, await getTextbox(page, "Link").inputValue());
  await expect(getTurnCard(other, 1)).toContainText("not sent");
  await expect(other).toHaveURL("/");
  expect(JSON.stringify(await readStoredRows(other))).not.toContain("A private result");
});

test("a link that cannot be opened says why, and shows no other playground", async ({ page, newProfile }) => {
  await openApp(page);
  await getPromptInput(page).fill("My own work");
  const link = await createShareLink(page);
  await closeDialog(page);

  const other = await newProfile();
  await other.goto(link.slice(0, -9));
  await expect(getLinkErrorAlert(other)).toContainText("cut off or damaged");
  await expect(getRegion(other, "Catalog")).toBeHidden();
  for (const name of ["Present", "Share"]) await expect(getButton(other, name)).toBeDisabled();
  await expectAccessible(other);
  await getButton(other, "Go to my playground").click();
  await expect(getButton(other, "Step")).toBeEnabled();
  await expect(other).toHaveURL("/");

  const size = 257 * 2 ** 20;
  const oversizedPayload = toBase64Url(joinBytes([writeVarints([size]), deflateSync(new Uint8Array(size))]));
  for (const [fragment, cause] of [
    ["v3.abcd", "newer Deferlab"],
    [`v1.${oversizedPayload}`, "256 MB"],
  ]) {
    await page.evaluate((hash) => void (location.hash = hash), fragment);
    await expect(getLinkErrorAlert(page)).toContainText(cause);
    await page.goBack();
    await expect(getPromptInput(page)).toHaveValue("My own work");
  }
});

test("a short link takes an expiry, and can be deleted after a reload", async ({ page, app, newProfile }) => {
  await openApp(page, `/#token=${app.token}`);
  await getButton(page, "Share").click();
  await page.getByRole("combobox", { name: "Expiry" }).selectOption("Expires in a day");
  const short = await makeShortLink(page);
  await expect(getDialog(page)).toContainText("It expires on");

  await page.reload();
  await getButton(page, "Share").click();
  await page.getByText("1 earlier short link").click();
  await expectAccessible(page);
  await getButton(page, "Delete short link to Company stack").dblclick();
  await getButton(page, "Keep it").click();
  await getButton(page, "Delete short link to Company stack").click();
  await getButton(page, "Delete the link").click();
  await expect(page.getByText("1 earlier short link")).toBeHidden();
  const other = await newProfile();
  await other.goto(short);
  await expect(getLinkErrorAlert(other)).toContainText("expired, was deleted");

  const error = { type: "store_full", message: "The link store is full." };
  const headers = { "x-deferlab-origin": "deferlab" };
  await page.route("**/api/links", (route) => route.fulfill({ status: 507, headers, json: { error } }));
  await getButton(page, "Make a short link").click();
  await expect(getDialog(page).getByRole("alert")).toHaveText(error.message);
});

test("links point at the public address, and then come first in the dialog", async ({ page }) => {
  const app = await startApp({ DEFERLAB_PUBLIC_URL: "https://deferlab.example.com" });
  try {
    await openApp(page, `${app.url}/#token=${app.token}`);
    expect(await createShareLink(page)).toMatch(/^https:\/\/deferlab\.example\.com\/#v2\./);
    await expect(getDialog(page)).not.toContainText("localhost");
    await expect(getDialog(page).getByRole("button").nth(1)).toHaveText("Copy link");
    // The public address may be a static site, which cannot open a short link.
    await getButton(page, "Make a short link").click();
    await expect(getTextbox(page, "Short link")).toHaveValue(new RegExp(`^${app.url}/s/`));
  } finally {
    await page.close();
    await app.stop();
  }
});

test("text replaced in an opened request is neither shown nor shared @editor", async ({ page, newProfile }) => {
  const messages = [
    { role: "system", content: "You work for Initech." },
    { role: "user", content: "Initech wants a refund for order 4812" },
    { role: "assistant", content: "Which card?" },
    { role: "system", content: "A later reminder." },
    { role: "user", content: "The first one." },
  ];
  const body = { model: "zai-org/GLM-5.3", user: "Initech-7", messages };
  await openApp(page);
  await getButton(page, "Open a request").click();
  await getTextbox(page, "Request body or curl command").fill(JSON.stringify(body, null, 2));
  await getButton(page, "Open").click();
  await expect(getRegion(page, "Inspector")).toContainText("The first one.");
  await getRegion(page, "Inspector").getByRole("textbox", { name: "Request" }).focus();
  for (const words of ["for Initech", "Initech wants"]) {
    await page.keyboard.press("ControlOrMeta+f");
    await page.keyboard.insertText(words);
    await expect(getRegion(page, "Inspector").locator(".matchesCount")).toContainText("1 of");
    await page.keyboard.press("Escape");
    await page.keyboard.insertText(words.replace("Initech", "[redacted]"));
  }
  await getButton(page, "Share").click();
  const sharedContents = getRegion(page, "What you give away");
  await expect(sharedContents).toContainText(/You work for \[redacted\][^]*later reminder[^]*\[redacted\] wants/);
  for (const noTurns of [false, true]) {
    await page.getByRole("checkbox", { name: "Leave the turns out" }).setChecked(noTurns);
    const other = await newProfile();
    await openApp(other, await getTextbox(page, "Link").inputValue());
    await expect(other).toHaveURL("/");
    const files = [
      await captureDownload(page, getButton(page, "Download")),
      await captureDownload(page, getButton(page, "Download a report")),
    ];
    for (const text of [
      JSON.stringify(files),
      JSON.stringify(await readStoredRows(other)),
      await sharedContents.innerText(),
    ]) {
      expect(text).not.toMatch(/initech/i);
      expect(text).toContain("[redacted]");
      expect(text.includes("later reminder")).toBe(!noTurns);
    }
  }
});

test("the dialog shows a request's other fields, and a redaction holds after Start over @editor", async ({ page }) => {
  const messages = [
    { role: "system", content: "You work for Initech." },
    { role: "user", content: "Hello" },
  ];
  await openApp(page);
  await getButton(page, "Open a request").click();
  const body = { model: "zai-org/GLM-5.3", messages, stop: ["Project Zebra"] };
  await getTextbox(page, "Request body or curl command").fill(JSON.stringify(body, null, 2));
  await getButton(page, "Open").click();
  await expect(getRegion(page, "Inspector")).toContainText("Project Zebra");
  await getRegion(page, "Inspector").getByRole("textbox", { name: "Request" }).focus();
  await page.keyboard.press("ControlOrMeta+f");
  await page.keyboard.insertText("Initech");
  await expect(getRegion(page, "Inspector").locator(".matchesCount")).toContainText("1 of");
  await page.keyboard.press("Escape");
  await page.keyboard.insertText("[redacted]");
  await clickAndAwaitResponse(page);
  const sharedContents = getRegion(page, "What you give away");
  await getButton(page, "Share").click();
  await sharedContents.getByText("The other fields of requests and replies").click();
  await expect(sharedContents).toContainText('stop: "Project Zebra"');
  await closeDialog(page);

  await getButton(page, "Start over").click();
  await expect(getTurnCard(page, 1)).toContainText("not sent");
  await clickAndAwaitResponse(page);
  await getButton(page, "Share").click();
  await expect(sharedContents).toContainText("You work for [redacted].");
  expect((await captureDownload(page, getButton(page, "Download"))).text).not.toContain("Initech");
});

test("a failure to copy the Markdown shows in the dialog", async ({ page }) => {
  await openApp(page);
  await page.evaluate(() => {
    navigator.clipboard.write = () => Promise.reject(new Error("The clipboard is locked."));
  });
  await getButton(page, "Share").click();
  await getButton(page, "Copy as Markdown").click();
  await expect(getDialog(page).getByRole("alert")).toContainText("The clipboard is locked.");
});
