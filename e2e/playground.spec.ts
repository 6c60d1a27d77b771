import { expect, test } from "./fixtures";
import {
  chooseSurface,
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

test.use({ loadsEditor: false });

const stringSchema = { type: "string" };
const createObjectSchema = (properties) => ({ type: "object", properties, required: Object.keys(properties) });
const filler = "It follows the repository's settings, and needs a token that has the right scope. ".repeat(8);
const CATALOG = JSON.stringify({
  tools: [
    {
      name: "merge_pull_request",
      description: "Merge a pull request.",
      inputSchema: createObjectSchema({ owner: stringSchema, repo: stringSchema, pullNumber: { type: "number" } }),
    },
    ...["issue", "label", "branch", "release", "gist", "milestone", "webhook", "project"].flatMap((noun) =>
      ["create", "delete", "list"].map((verb) => ({
        name: `${verb}_${noun}`,
        description: `Will ${verb} a ${noun}. ${filler}`,
        inputSchema: createObjectSchema({ name: stringSchema }),
      })),
    ),
  ],
});

test("a pasted catalog runs to the end on each surface", async ({ page }) => {
  await openApp(page);
  await importCatalog(page, CATALOG);
  await getPromptInput(page).fill("Merge pull request 42 in octo/app");
  for (const surface of ["Chat Completions", "Messages", "Responses"]) {
    await chooseSurface(page, surface);
    await expect(getTurnCard(page, 1)).toContainText("not sent");
    await runToEnd(page);
    await expect(getTurnCard(page, 1)).toContainText("The model searches");
    await expect(page.getByRole("checkbox", { name: "merge_pull_request" })).toBeChecked();
    await expect(getTurnCard(page, 2)).toContainText(/merge_pull_request\(.*"octo".*"app".*42/);
    await expect(getTurnCard(page, 3)).toContainText("The model answers");
    await expect(getButton(page, "merge_pull_request: loaded")).toBeVisible();
    await expect(getRegion(page, "Tokens")).toContainText(/\d+% fewer/);
    await expect(getRegion(page, "Tokens")).toContainText("Simulated");
  }
});

test("the first click shows a search, and matches can be unticked and added to", async ({ page }) => {
  await openApp(page);
  const sentRequests = recordRequests(page);
  await clickAndAwaitResponse(page);
  await page.getByRole("checkbox", { name: "create_refund" }).uncheck();
  await getButton(page, "Add a tool").click();
  await page.getByRole("combobox", { name: "Tool to add" }).fill("void_invoice");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("checkbox", { name: "void_invoice" })).toBeChecked();
  await clickAndAwaitResponse(page);
  const names = JSON.parse(sentRequests[1])
    .messages.at(-1)
    .content.map(({ tool_name }) => tool_name);
  expect(names).toContain("void_invoice");
  expect(names).not.toContain("create_refund");
});

test("a result is edited, followed up, offered for the same call and reset", async ({ page }) => {
  await openApp(page);
  const sentRequests = recordRequests(page);
  await clickAndAwaitResponse(page);
  await clickAndAwaitResponse(page);
  const result = page.getByRole("textbox", { name: "Result of create_refund" });
  await result.clear();
  await result.pressSequentially('{"refund_id": "re_102"}');
  await clickAndAwaitResponse(page);
  expect(JSON.parse(sentRequests[2]).messages.at(-1).content).toBe('{"refund_id": "re_102"}');

  await page.getByRole("textbox", { name: "Follow-up" }).fill("Void invoice INV-2041.");
  await runToEnd(page);
  await expect(getRegion(page, "Run")).toContainText("void_invoice(");

  await getButton(page, "Start over").click();
  await runToEnd(page);
  await expect(result).toHaveValue('{"refund_id": "re_102"}');

  await getButton(page, "Start over").click();
  await clickAndAwaitResponse(page);
  await clickAndAwaitResponse(page);
  await expect(getRegion(page, "Run")).toContainText("Written earlier, for the same arguments");
  await getButton(page, "Reset the result of create_refund").click();
  await expect(result).toHaveValue(/"sample": true/);
});

test("what is in the editor is what is sent, and the edit carries forward @editor", async ({ page }) => {
  await openApp(page);
  const sentRequests = recordRequests(page);
  await clickAndAwaitResponse(page);
  await getButton(page, "Start over").click();
  await expect(getTurnCard(page, 1)).toContainText("not sent");
  const edit = '"seed":  9223372036854775807,';
  await typeInRequest(page, 2, edit);
  await runToEnd(page);
  expect(sentRequests[1]).toBe(sentRequests[0].replace("{\n", `{\n${edit}`));
  expect(sentRequests.at(-1).startsWith(`{\n${edit}`)).toBe(true);
});

test("invalid JSON is marked, survives a reload, and can be sent to see the 400 @editor", async ({ page }) => {
  await openApp(page);
  await typeInRequest(page, 2, "oops");
  await expect(getTurnCard(page, 1)).toContainText("not valid JSON");
  await expect(page.locator(".squiggly-error").first()).toBeVisible();
  await page.reload();
  await expect(getRegion(page, "Inspector")).toContainText("oops");
  await clickAndAwaitResponse(page);
  await expect(getTurnCard(page, 1)).toContainText("HTTP 400");
  await expect(getButton(getTurnCard(page, 1), "Retry")).toBeVisible();
});

test("a setup change asks before it replaces a hand edit, and after a send keeps the old run @editor", async ({
  page,
}) => {
  await openApp(page);
  await typeInRequest(page, 2, '"seed": 7,');
  await expect(getTurnCard(page, 1)).toContainText("This request has been edited");
  await page.getByRole("radio", { name: "Messages" }).click();
  await getButton(page, "Cancel").click();
  await expect(page.getByRole("radio", { name: "Chat Completions" })).toBeChecked();
  await clickAndAwaitResponse(page);

  await chooseSurface(page, "Messages");
  await expect(getTurnCard(page, 1)).toContainText("not sent");
  await page.getByRole("combobox", { name: "Runs" }).selectOption({ index: 0 });
  await expect(getTurnCard(page, 1)).toContainText("The model searches");
  await getButton(page, "Delete this run").click();
  await getButton(page, "Undo").click();
  await expect(getTurnCard(page, 1)).toContainText("The model searches");
});

test("ticking, retrying and editing each start a branch, and none is lost on reload @editor", async ({ page }) => {
  await openApp(page);
  await runToEnd(page);
  await page.getByRole("checkbox", { name: "create_refund" }).uncheck();
  await expect(getRegion(page, "Run")).toContainText("Branch 2 of 2");
  await getButton(page, "Retry turn 1").click();
  await expect(getRegion(page, "Run")).toContainText("Branch 3 of 3");
  await getTurnCard(page, 1).getByText("The model searches").click();
  await typeInRequest(page, 2, '"seed": 7,');
  await expect(getRegion(page, "Run")).toContainText("Branch 4 of 4");

  await page.reload();
  await expect(getRegion(page, "Run")).toContainText("Branch 4 of 4");
  for (let clickCount = 0; clickCount < 3; clickCount++) await getButton(page, "Previous branch").click();
  await expect(getTurnCard(page, 3)).toContainText("The model answers");
});

test("tools are filtered, and deferred or sent up front one, a server or all at a time", async ({ page }) => {
  await openApp(page);
  const catalog = getRegion(page, "Catalog");
  await expect(catalog).toContainText("82 of 84 deferred");
  await getButton(page, "create_refund: deferred").click();
  await expect(catalog).toContainText("81 of 84 deferred");
  await getButton(page, "Send up front: billing").click();
  await expect(getButton(page, "void_invoice: up front")).toBeVisible();
  await getButton(page, "Send all up front").click();
  await expect(catalog).toContainText("0 of 84 deferred");
  await getButton(page, "Defer all").click();
  await expect(catalog).toContainText("84 of 84 deferred");
  await page.getByRole("searchbox", { name: "Filter tools" }).fill("void_inv");
  await expect(catalog.getByRole("button", { name: /: deferred$/ })).toHaveCount(1);
});

test("the settings reach the request", async ({ page }) => {
  await openApp(page);
  const sentRequests = recordRequests(page);
  await getButton(page, "Settings").click();
  await page.getByRole("combobox", { name: "Tool index" }).selectOption("servers");
  await page.getByLabel("System prompt").fill("Be brief.");
  await page.getByLabel("Output cap").press("End");
  for (let remaining = "4,096".length; remaining > 0; remaining--) await page.keyboard.press("Backspace");
  await page.getByLabel("System prompt").focus();
  await expect(page.getByLabel("Output cap")).toHaveValue("4,096");
  await page.getByLabel("Output cap").fill("512");
  await page.getByLabel("Reasoning effort").selectOption("low");
  await page.getByLabel("Search tool name").fill("lookup");
  await page.getByLabel("Search strategy").selectOption("bm25");
  await page.getByLabel("Maximum results").selectOption("1");
  await getButton(page, "Done").click();
  await runToEnd(page);
  const { max_tokens, reasoning_effort, messages, tools } = JSON.parse(sentRequests[1]);
  expect([max_tokens, reasoning_effort, tools[0].function.name]).toEqual([512, "low", "lookup"]);
  expect(messages[0].content).toMatch(/^Be brief\.\n\nDeferred tools.*\n\d+ tools from billing/);
  expect(messages.at(-1).content).toHaveLength(1);
});

test("a choice that does not work says what will happen, and then it does", async ({ page }) => {
  await openApp(page);
  const model = page.getByRole("combobox", { name: "Model", exact: true });
  await model.selectOption({ label: "GLM 5.2" });
  await expect(page.getByText("GLM 5.2 on Chat Completions: ignores the flag.")).toBeVisible();
  await runToEnd(page);
  await expect(getRegion(page, "Tokens")).toContainText("9% more prompt tokens");
  await page.getByRole("link", { name: "Should I defer?" }).click();
  await expect(getRegion(page, "Recommended config")).toContainText(/MethodDispatcher/);
  await page.getByRole("link", { name: "Playground", exact: true }).click();
  // Decide has a model picker too, which would take the input until the navigation ends.
  await expect(getRegion(page, "Tokens")).toBeVisible();

  await model.selectOption({ label: "Type a slug…" });
  await page.getByRole("textbox", { name: "Slug" }).fill("acme/new-model");
  await page.keyboard.press("Enter");
  await expect(page.getByText("acme/new-model on Chat Completions: not served.")).toBeVisible();
  await clickAndAwaitResponse(page);
  await expect(getTurnCard(page, 1)).toContainText("HTTP 404");
});

test("a large catalog is one placeholder line, and a damaged one sends nothing @editor", async ({ page }) => {
  const tools = Array.from({ length: 400 }, (_, index) => ({
    name: `tool_${index}`,
    description: filler,
    inputSchema: createObjectSchema({ name: stringSchema }),
  }));
  await openApp(page);
  await importCatalog(page, JSON.stringify(tools));
  await getButton(page, "Settings").click();
  await page.getByRole("combobox", { name: "Tool index" }).selectOption("none");
  await getButton(page, "Done").click();
  const sentRequests = recordRequests(page);
  await getRegion(page, "Inspector")
    .locator(".view-lines")
    .getByText(/<<tools/)
    .click();
  await page.keyboard.press("Backspace");
  await expect(getTurnCard(page, 1)).toContainText("This request has been edited");
  await getButton(page, "Step").click();
  await expect(page.getByRole("alert").filter({ hasText: "placeholder is damaged" }).first()).toBeVisible();
  expect(sentRequests).toEqual([]);
  await getButton(page, "Discard the draft").click();
  await clickAndAwaitResponse(page);
  expect(JSON.parse(sentRequests[0]).tools).toHaveLength(401);
});
