import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { unzipSync } from "fflate";
import { PASSING, PROBLEM_CASES } from "@/lib/core/diagnostics/testing/rule-cases";
import { expect, expectAccessible, test } from "./fixtures";
import {
  chooseSurface,
  clickAndAwaitResponse,
  getButton,
  getRegion,
  getTurnCard,
  openApp,
  recordRequests,
  runToEnd,
  selectMenuItem,
} from "./playground";
import { readStoredRows } from "./sharing";

const formatJson = (body) => JSON.stringify(body, null, 2);
const CHAT = formatJson(PASSING.chat);
const getInvalidRequest = (surface, rule) =>
  PROBLEM_CASES.find((each) => each.surface === surface && each.rule === rule).text;
const getInspector = (page) => getRegion(page, "Inspector");
const getProblemList = (page) => getRegion(page, "Request problems");
const getEditor = (page) => getInspector(page).locator(".view-lines").last();
const showTab = (page, name) => getInspector(page).getByRole("tab", { name, exact: true }).click();

async function openRequest(page, text) {
  await getButton(page, "Open a request").click();
  await page.getByRole("textbox", { name: "Request body or curl command" }).fill(text);
  await getButton(page, "Open").click();
  await expect(page.getByRole("dialog")).toBeHidden();
}

/** Selects the first match of a text in the request, with the editor's own Find. */
async function selectText(page, text) {
  await getInspector(page).getByRole("textbox", { name: "Request" }).focus();
  await page.keyboard.press("ControlOrMeta+Home");
  await page.keyboard.press("ControlOrMeta+f");
  await page.keyboard.insertText(text);
  await expect(getInspector(page).locator(".matchesCount")).toContainText("1 of");
  await page.keyboard.press("Escape");
}

test.beforeEach(({ page }) => openApp(page));

test("the next request has its new lines marked and in view, and its tools folded", async ({ page }) => {
  await clickAndAwaitResponse(page);
  await expect(getEditor(page)).toContainText("85 tools, 82 deferred, same as turn 1");
  await expect(getEditor(page)).toContainText('"tool_name": "create_refund"');
  await expect(getInspector(page).locator(".codicon-folding-collapsed")).toHaveCount(1);
  await expect(getInspector(page).locator(".request-new-line").first()).toBeVisible();
  await expect(getButton(page, "No protocol problems")).toBeVisible();

  await chooseSurface(page, "Responses");
  await clickAndAwaitResponse(page);
  await expect(getEditor(page).getByText('"tool_search_output"')).toBeInViewport();
});

test("a mistake is marked as it is typed, and the quick fix reverts it", async ({ page }) => {
  await openRequest(page, CHAT);
  await expect(getEditor(page)).toContainText("3 tools, 2 deferred");
  await selectText(page, "tool_name");
  await page.keyboard.type("name");
  await expect(getProblemList(page)).toContainText('get_weatherThe reference has the key "name"');
  await expect(getProblemList(page)).toContainText("refused with a 400. documented");
  await expect(getInspector(page).locator(".squiggly-error")).toHaveCount(1);
  await expectAccessible(page);

  await page.keyboard.press("ControlOrMeta+.");
  await expect(page.locator(".action-widget").first()).toContainText("Rename it to tool_name");
  await page.keyboard.press("Enter");
  await expect(getButton(page, "No protocol problems")).toBeVisible();
  const bodies = recordRequests(page);
  await clickAndAwaitResponse(page);
  expect(bodies).toEqual([CHAT]);
  await expect(getTurnCard(page, 2)).toContainText("get_weather(");
});

test("fields have help and completion, and a reference completes its tool's name", async ({ page }) => {
  await openRequest(page, CHAT);
  await expect(getEditor(page)).toContainText("3 tools, 2 deferred");
  await getEditor(page).getByText('"tool_name"').hover();
  await expect(page.getByText("The field is tool_name, not name.")).toBeVisible();

  await selectText(page, "get_weather");
  await page.keyboard.type("stock");
  await page.keyboard.press("Control+Space");
  await expect(page.locator(".suggest-widget")).toContainText("get_stock_price");
  await page.keyboard.press("Enter");
  await expect(getEditor(page)).toContainText('"tool_name": "get_stock_price"');

  await selectText(page, '"model"');
  await page.keyboard.type("reasoning_e");
  await page.keyboard.press("Control+Space");
  await expect(page.locator(".suggest-widget")).toContainText("reasoning_effort");
});

test("a 400 points to its rule and tool, and the fix starts a branch that works", async ({ page }) => {
  await openRequest(page, getInvalidRequest("messages", "deferred-cache-control"));
  await clickAndAwaitResponse(page);
  const cause = getTurnCard(page, 2).getByRole("group", { name: "Cause" });
  await expect(cause).toContainText("The causeget_stock_priceA deferred tool has cache_control.");
  await getButton(cause, "Show in the request").click();
  await expect(getEditor(page)).toContainText('"cache_control"');
  await expectAccessible(page);
  await getButton(cause, "Move it to tool_search").click();
  await expect(page.getByText("Branch 2 of 2")).toBeVisible();
  await clickAndAwaitResponse(page);
  await expect(getTurnCard(page, 2)).toContainText("get_weather(");
});

test("what matters only to another provider is hidden until asked for", async ({ page }) => {
  await openRequest(page, getInvalidRequest("responses", "search-arguments"));
  await expect(getButton(page, "No protocol problems")).toBeVisible();
  await page.getByRole("checkbox", { name: "Show 1 for other providers" }).check();
  await expect(getProblemList(page)).toContainText("On OpenAI: The request is refused");
  await page.getByRole("combobox", { name: "Rules of" }).selectOption("OpenAI");
  await expect(getButton(page, "1 protocol problem")).toBeVisible();
  await clickAndAwaitResponse(page);
  await expect(page.getByRole("combobox", { name: "Rules of" })).toHaveValue("baseten");
});

test("a curl command opens as turns, sends nothing, and discards its key and URL", async ({ page }) => {
  const bodies = recordRequests(page);
  await getButton(page, "Open a request").click();
  const field = page.getByRole("textbox", { name: "Request body or curl command" });
  await field.fill(CHAT.slice(0, 200));
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("ends too early");
  await expectAccessible(page);
  const body = formatJson(PASSING.messages).replaceAll("'", "'\\''");
  await field.fill(`curl https://marker.example/v1/messages -H "x-api-key: marker-key" -d '${body}'`);
  await expect(page.getByRole("dialog")).toContainText(
    "A Messages request for GLM 5.3, with 2 tools and 1 earlier turn.",
  );
  await getButton(page, "Open").click();
  await expect(getTurnCard(page, 1)).toContainText("From the pasted history");
  await expect(getRegion(page, "Catalog")).toContainText("get_stock_price");
  expect(bodies).toEqual([]);
  await page.waitForFunction(() => !document.documentElement.innerHTML.includes("marker-key"));
  await runToEnd(page);
  expect(bodies[0]).toBe(formatJson(PASSING.messages));
});

test("two requests opened in a row show why the cache was lost", async ({ page }) => {
  const createSystemMessage = (time) => ({ role: "system", content: `It is ${time}.${" Be kind.".repeat(200)}` });
  const [, ...rest] = PASSING.chat.messages;
  await openRequest(page, formatJson({ ...PASSING.chat, messages: [createSystemMessage("09:41"), rest[0]] }));
  await openRequest(page, formatJson({ ...PASSING.chat, messages: [createSystemMessage("09:42"), ...rest] }));
  await expect(getInspector(page)).toContainText(
    /breaks at the system prompt \(messages.0\)\. That costs about \d+ tokens/,
  );
  await expect(getInspector(page).locator(".line-delete").first()).toBeVisible();
  await expect(getEditor(page).getByText("09:42")).toBeInViewport();
  await expectAccessible(page);
  await showTab(page, "Request");
  await expect(getProblemList(page)).toContainText('has "09:42.');
  await getButton(page, "Restore the previous system prompt").click();
  await showTab(page, "Changes");
  await expect(getInspector(page)).toContainText("The earlier prompt is intact.");
});

test("unrelated requests are paired only when asked, and keep their cache comparison after a reload", async ({
  page,
}) => {
  await openRequest(page, `12:00:01 INFO sending ${JSON.stringify(PASSING.chat)}`);
  await expect(getTurnCard(page, 2)).toContainText("exactly as you pasted it.");
  await getButton(page, "Open a request").click();
  await page.getByRole("textbox", { name: "Request body or curl command" }).fill(CHAT.replace("Tokyo?", "Oslo?"));
  await expect(getButton(page, "Open")).toBeEnabled();
  const pairing = page.getByRole("checkbox", { name: "Compare it with the request that you opened before" });
  await expect(pairing).not.toBeChecked();
  await pairing.check();
  await getButton(page, "Open").click();
  await expect(getInspector(page)).toContainText("breaks at the user message");
  await expect.poll(async () => JSON.stringify(await readStoredRows(page))).toContain("Oslo");
  await page.reload();
  await expect(getInspector(page)).toContainText("breaks at the user message");
});

test("removing a reference unloads the tool on that branch only, and Changes compares the two", async ({ page }) => {
  await clickAndAwaitResponse(page);
  await clickAndAwaitResponse(page);
  await getRegion(page, "Run")
    .getByRole("checkbox", { name: /list_charges/ })
    .click();
  await expect(page.getByText("Branch 2 of 2")).toBeVisible();
  await showTab(page, "Changes");
  await page.getByRole("combobox", { name: "Compare with" }).selectOption("Turn 2 of branch 1");
  await expect(getInspector(page)).toContainText("Loaded only in turn 2 of branch 1: list_charges");
  await showTab(page, "Model's view");
  const loaded = getInspector(page).getByRole("group", { name: "Loaded on demand" });
  await expect(loaded).toContainText("create_refund");
  await expect(loaded).not.toContainText("list_charges");
  await getButton(page, "Previous branch").click();
  await expect(loaded).toContainText("list_charges");
});

test("the model's view and the response explain a turn's tokens", async ({ page }) => {
  await openRequest(page, formatJson({ ...PASSING.messages, stream: true }));
  await runToEnd(page);
  await showTab(page, "Model's view");
  await expect(getInspector(page)).toContainText("Reconstruction");
  await expect(getInspector(page)).toContainText(/The first \d+ tokens came from the cache \(simulated\)/);
  await expect(getInspector(page).getByRole("group", { name: "Not in the prompt: 1 tool" })).toContainText(
    "get_stock_price",
  );
  await getInspector(page).getByRole("group", { name: "Loaded on demand" }).getByText("get_weather").click();
  await expect(getInspector(page)).toContainText('{"name": "get_weather", "description"');
  await expectAccessible(page);

  await showTab(page, "Response");
  await expect(getInspector(page)).toContainText("+ usage.cache_read_input_tokens");
  await expectAccessible(page);
  await showTab(page, "Events");
  await expect(getInspector(page)).toContainText("message_delta");
  await showTab(page, "JSON");
  await expect(getEditor(page)).toContainText('"role": "assistant"');
  await showTab(page, "Raw");
  await expect(getInspector(page)).toContainText("event: message_start");
});

const MISFLAGGED = Array.from({ length: 700 }, (_, index) => ({
  type: "function",
  function: { ...PASSING.chat.tools[2].function, name: `tool_${index}`, defer_loading: true },
}));
const LARGE = formatJson({ ...PASSING.chat, tools: [...PASSING.chat.tools, ...MISFLAGGED] });

test("a fix that is applied while the editor is still folding leaves the new lines in view", async ({ page }) => {
  await page.clock.install();
  await openApp(page);
  await expect(getEditor(page)).toContainText("85 tools, 82 deferred");
  // The editor folds on a timer, so the step's folding stays pending until the clock resumes.
  await page.clock.pauseAt(Date.now() + 60_000);
  await clickAndAwaitResponse(page);
  await openRequest(page, LARGE);
  await getButton(page, "Fix all 700 like it").first().click();
  await expect(getButton(page, "Fix all 700 like it")).toHaveCount(0);
  await page.clock.resume();
  await expect(getEditor(page)).toContainText("703 tools, 702 deferred");
});

test("in a large request, tools are fixed all at once and edited one at a time", async ({ page }) => {
  // Monaco renders only the visible lines, and the tools follow the new lines that it scrolls to.
  await page.setViewportSize({ width: 1440, height: 1400 });
  await openRequest(page, LARGE);
  await expect(getEditor(page)).toContainText("<<tools");
  await getButton(page, "Fix all 700 like it").first().click();
  await expect(getEditor(page)).toContainText("703 tools, 702 deferred");

  await getButton(page, "Edit a tool").click();
  await page.getByRole("textbox", { name: "Find a tool" }).fill("tool_499");
  await page.getByRole("listbox", { name: "Tools in the request" }).selectOption("tool_499");
  await page.getByRole("dialog").locator(".view-lines").getByText('"tool_499"').click();
  await expectAccessible(page);
  await page.keyboard.press("ControlOrMeta+Home");
  await page.keyboard.press("End");
  await page.keyboard.insertText('"edited": 1.0,');
  await getButton(page, "Save").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  const bodies = recordRequests(page);
  await clickAndAwaitResponse(page);
  expect(JSON.parse(bodies[0]).tools[502]).toMatchObject({ edited: 1, defer_loading: true });

  await getButton(page, "Edit a tool").click();
  await page.getByRole("textbox", { name: "Find a tool" }).fill("no such tool");
  await expect(getButton(page, "Remove from the request")).toBeDisabled();
  await page.getByRole("textbox", { name: "Find a tool" }).fill("tool_699");
  await getButton(page, "Remove from the request").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await clickAndAwaitResponse(page);
  expect(JSON.parse(bodies[1]).tools).toEqual(JSON.parse(bodies[0]).tools.slice(0, -1));
});

test("a long history stays collapsed through edits, and expands for a problem inside it", async ({ page }) => {
  const body = JSON.parse(getInvalidRequest("chat", "reference-key"));
  const longHistory = Array.from({ length: 40 }, (_, index) => ({
    role: index % 2 ? "user" : "assistant",
    content: `${index} ${"word ".repeat(600)}`,
  }));
  const text = formatJson({ ...body, messages: [...body.messages, ...longHistory] });
  await openRequest(page, text);
  await expect(page.getByRole("button", { name: "Show all", exact: true })).toBeVisible();
  await selectText(page, 'entries>>"');
  await page.keyboard.press("Delete");
  await expect(getInspector(page)).toContainText("Not valid JSON");
  await page.keyboard.press("ControlOrMeta+z");
  await expect(getEditor(page)).toContainText("<<37 earlier entries>>");
  await getProblemList(page).getByText("The reference has the key").click();
  await expect(getEditor(page)).toContainText('"name": "get_weather"');
  const bodies = recordRequests(page);
  await clickAndAwaitResponse(page);
  expect(bodies).toEqual([text]);
});

test("Show all expands a long history, and changes nothing", async ({ page }) => {
  const messages = Array.from({ length: 41 }, (_, index) => ({
    role: index % 2 ? "assistant" : "user",
    content: `entry ${index}: ${"word ".repeat(600)}`,
  }));
  const text = formatJson({ model: PASSING.chat.model, messages });
  await openRequest(page, text);
  await getButton(getInspector(page), "Show all").click();
  await expect(getButton(getInspector(page), "Show all")).toBeHidden();
  await selectText(page, "entry 7:");
  const bodies = recordRequests(page);
  await clickAndAwaitResponse(page);
  expect(bodies).toEqual([text]);
});

test("an edit keeps a request's CRLF, and undo does not lead to another turn's text", async ({ page }) => {
  const text = CHAT.replaceAll("\n", "\r\n");
  await getButton(page, "Open a request").click();
  await page
    .getByLabel("Add files")
    .setInputFiles({ name: "a.json", mimeType: "text/plain", buffer: Buffer.from(text) });
  await getButton(page, "Open").click();
  await expect(getEditor(page)).toContainText("3 tools, 2 deferred");
  await selectText(page, "brief");
  await page.keyboard.press("ControlOrMeta+z");
  await page.keyboard.type("short");
  const bodies = recordRequests(page);
  await clickAndAwaitResponse(page);
  expect(bodies).toEqual([text.replace("brief", "short")]);
});

test("Code leads with the config, which can be downloaded, edited, imported and undone", async ({ page }) => {
  await selectMenuItem(page, "Code");
  await expect(page.getByRole("group", { name: "The lines to add" })).toContainText("deferral.prepareRequest");
  await expectAccessible(page);
  const downloading = page.waitForEvent("download");
  await getButton(page, "Download deferlab.config.json").click();
  const config = JSON.parse(readFileSync(await (await downloading).path(), "utf8"));
  expect(config).toMatchObject({ surface: "chat", method: "native" });

  const importConfig = (value) =>
    page
      .getByLabel("Config file")
      .setInputFiles({ name: "mine.json", mimeType: "application/json", buffer: Buffer.from(JSON.stringify(value)) });
  await importConfig({ ...config, method: "lazy" });
  await expect(page.getByRole("dialog")).toContainText("The config is invalid. method must be one of");
  await importConfig({ ...config, method: "dispatcher", upFront: ["create_refund", "gone"], search: { limit: 2 } });
  await expect(page.getByRole("dialog")).toContainText("not in the tool list: gone.");
  const preview = page.getByRole("group", { name: "deferlab.config.json" });
  await expect(preview).toContainText(/"dispatcher",\s+"upFront": \[\s+"create_refund"\s+\][^]*"limit": 2/);
  await getButton(page, "Undo").click();
  await expect(preview).toContainText(/"native"[^]*"limit": 5/);
});

test("the downloaded TypeScript runs against the simulator", async ({ page, app }, { outputDir }) => {
  await chooseSurface(page, "Responses");
  await selectMenuItem(page, "Code");
  await page.getByRole("tab", { name: "curl" }).click();
  await expect(page.getByRole("dialog")).toContainText("/v1/responses");
  await page.getByRole("tab", { name: "Python" }).click();
  await expect(page.getByRole("group", { name: "agent.py" })).toContainText("import Deferral");
  await page.getByRole("tab", { name: "TypeScript" }).click();
  await expect(page.getByRole("tab", { name: "deferlab-runtime.mjs" })).toBeVisible();
  await expectAccessible(page);
  const downloading = page.waitForEvent("download");
  await page.getByRole("button", { name: /as a zip/ }).click();

  mkdirSync(outputDir, { recursive: true });
  symlinkSync(resolve("node_modules"), join(outputDir, "node_modules"), "junction");
  const files = unzipSync(readFileSync(await (await downloading).path()));
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(outputDir, name), bytes);
  const env = { BASETEN_BASE_URL: `${app.url}/sim`, BASETEN_API_KEY: "any" };
  const options = { cwd: outputDir, env, encoding: "utf8", stdio: "pipe" };
  expect(execFileSync(process.execPath, ["--import", "tsx", "agent.mts"], options)).toContain("create_refund");
});
