import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { startMcpServer } from "@/lib/core/catalog/testing/start-mcp-server";
import { createReplyBody } from "@/lib/core/run/testing/create-reply-body";
import { startEndpoint } from "../lib/server/testing/start-endpoint";
import { expect, expectAccessible, test } from "./fixtures";
import {
  clickAndAwaitResponse,
  getButton,
  getPromptInput,
  getRegion,
  openApp,
  recordRequests,
  runToEnd,
} from "./playground";
import { startApp } from "./start-app";

test.use({ loadsEditor: false });

const FILESYSTEM = resolve("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
const createCallReply = (name, args) => ({ calls: [{ name, args: JSON.stringify(args) }] });
const getResultField = (page, name) => page.getByRole("textbox", { name: `Result of ${name}` });

/**
 * Starts Deferlab with the real filesystem server in a temporary directory, and a loopback model that passes the last
 * message to `createReply`.
 */
async function launchWithFilesystem(createReply) {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "deferlab-files-")));
  const config = join(directory, "mcp.json");
  const files = { command: process.execPath, args: [FILESYSTEM, directory] };
  writeFileSync(config, JSON.stringify({ mcpServers: { files } }));
  const model = await startEndpoint(({ method, body }, response) => {
    if (method === "GET") return response.end('{"data": []}');
    const reply = createReply(JSON.parse(body).messages.at(-1).content);
    response.setHeader("content-type", "application/json").end(JSON.stringify(createReplyBody("chat", reply)));
  });
  const app = await startApp({ BASETEN_API_KEY: "marker-key", BASETEN_BASE_URL: model.url }, ["--mcp", config]);
  const stopServers = () => Promise.all([app.stop(), model.stop()]).then(() => rmSync(directory, { recursive: true }));
  return { folder: directory, app, stop: stopServers };
}

async function selectLiveEndpoint(page, app) {
  await openApp(page, `${app.url}/#token=${app.token}`);
  await expect(getRegion(page, "Catalog")).toContainText("read_text_file");
  await page.getByRole("combobox", { name: "Endpoint" }).selectOption("baseten");
  await getPromptInput(page).fill("Copy my notes.");
}

async function importServer(page, url, action) {
  await getButton(page, "Import").click();
  await page.getByRole("tab", { name: "MCP server" }).click();
  await page.getByRole("textbox", { name: "Server address" }).fill(url);
  await getButton(page, "Connect").click();
  await expect(getButton(page, action)).toBeEnabled();
  await page.getByRole("checkbox", { name: /^Stay connected/ }).check();
  await getButton(page, action).click();
  await expect(page.getByText("acting is connected in this tab.").last()).toBeVisible();
}

test("a model lists a directory, reads a file from the list and writes one, each after its click", async ({ page }) => {
  const { folder, app, stop: stopServers } = await launchWithFilesystem((last) => script.shift()(last));
  const copy = join(folder, "copy.md");
  writeFileSync(join(folder, "notes.txt"), "Ship on Friday.");

  // Each call is made from the result before it.
  const script = [
    () => createCallReply("tool_search", { query: "list_directory read_text_file write_file" }),
    () => createCallReply("list_directory", { path: folder }),
    (listing) => createCallReply("read_text_file", { path: join(folder, /\S+\.txt/.exec(listing)[0]) }),
    (content) => createCallReply("write_file", { path: copy, content }),
    () => ({ text: "Copied." }),
  ];
  const calledTools = [];
  page.on(
    "request",
    (request) => request.url().endsWith("/api/tool-calls") && calledTools.push(request.postDataJSON().tool),
  );

  try {
    await selectLiveEndpoint(page, app);
    const steps = [
      ["list_directory", "Read-only", /\[FILE] notes\.txt/],
      ["read_text_file", "Read-only", "Ship on Friday."],
      ["write_file", "May be destructive", /Successfully wrote/],
    ];
    for (const [index, [name, hint, result]] of steps.entries()) {
      await runToEnd(page);
      const card = page.getByRole("group").filter({ has: getButton(page, "Run this tool") });
      for (const expectedText of [`${name} on files`, hint, folder]) await expect(card).toContainText(expectedText);
      await expect(page.getByText("Paused at a tool that can be run.")).toBeVisible();
      expect([calledTools.length, existsSync(copy)]).toEqual([index, false]);
      if (index === 1) await expectAccessible(page);
      await getButton(page, "Run this tool").click();
      await expect(getResultField(page, name)).toHaveValue(result);
    }
    await runToEnd(page);
    expect(readFileSync(copy, "utf8")).toBe("Ship on Friday.");

    await expect(getRegion(page, "Run")).toContainText("Copied.");
    await page.reload();
    await expect(getResultField(page, "write_file")).toHaveValue(/Successfully wrote/);
    await expect(getRegion(page, "Run")).toContainText("Returned by the tool");
    expect(calledTools).toEqual(steps.map(([name]) => name));

    await page.getByRole("combobox", { name: "Endpoint" }).selectOption("simulator");
    await getButton(page, "Start over").click();
    await getPromptInput(page).fill(`call write_file ${JSON.stringify({ path: copy, content: "a\nb" })}`);
    await runToEnd(page);
    await getButton(page, "Choose the call").last().click();
    await page.getByRole("textbox", { name: "content", exact: true }).fill("one\ntwo");
    await clickAndAwaitResponse(page, "Make this call");
    await getButton(page, "Run this tool").click();
    await expect.poll(() => readFileSync(copy, "utf8")).toBe("one\ntwo");
  } finally {
    await stopServers();
  }
});

test("a server imported by address stays connected until a reload, which reports a running call", async ({
  page,
  app,
}) => {
  const server = await startMcpServer("acting", { cors: true });
  const getToolCalls = () => server.requests.filter(({ body }) => body.includes("tools/call"));
  try {
    await openApp(page, `/#token=${app.token}`);
    await importServer(page, server.url, "Replace catalog");
    await getPromptInput(page).fill("call hang {}");
    await runToEnd(page);
    await getButton(page, "Run this tool").click();
    await expect.poll(() => getToolCalls().length).toBe(1);
    await getButton(page, "Stop").click();
    await expect(getRegion(page, "Run").getByRole("alert")).toHaveText("Stopped. The tool may have done its work.");
    await getButton(page, "Run this tool").click();
    await expect.poll(() => getToolCalls().length).toBe(2);
    await page.reload();
    await expect(getRegion(page, "Run")).toContainText("It may have run.");
    await expect(getButton(page, "Run this tool")).toBeHidden();
    await getButton(page, "Reconnect").click();
    await expect(getButton(page, "Run this tool again")).toBeVisible();

    await getButton(page, "Start over").click();
    await getPromptInput(page).fill('call exact {"id": 1}');
    await runToEnd(page);
    await getButton(page, "Run this tool").dblclick();
    await expect(getResultField(page, "exact")).toHaveValue('{"id": 9223372036854775807}');

    await page.getByRole("button", { name: "Reset the result of exact" }).click();
    await expect(getButton(page, "Run this tool")).toBeVisible();
    expect(getToolCalls()).toHaveLength(3);
  } finally {
    await server.stop();
  }
});

test("two servers that give themselves one name run their own tools, in any order of reconnection", async ({
  page,
  app,
}) => {
  const servers = await Promise.all([1, 2].map(() => startMcpServer("acting", { cors: true })));
  const getToolCallCounts = () =>
    servers.map(({ requests }) => requests.filter(({ body }) => body.includes("tools/call")).length);
  const names = ["acting", "acting-2"];
  try {
    await openApp(page, `/#token=${app.token}`);
    await importServer(page, servers[0].url, "Replace catalog");
    await importServer(page, servers[1].url, "Add to catalog");
    await page.reload();
    for (const { url } of servers.toReversed()) await importServer(page, url, "Add to catalog");
    for (const [index, name] of names.entries()) {
      await getPromptInput(page).fill(`call ${name}_exact {"id": 1}`);
      await runToEnd(page);
      await getButton(page, "Run this tool").click();
      await expect(getResultField(page, `${name}_exact`)).toHaveValue('{"id": 9223372036854775807}');
      expect(getToolCallCounts()).toEqual([1, index]);
      await getButton(page, "Start over").click();
    }
  } finally {
    await Promise.all(servers.map((server) => server.stop()));
  }
});

test("read-only tools run without confirmation once that is allowed, until the step limit or a reload", async ({
  page,
}) => {
  const {
    folder,
    app,
    stop: stopServers,
  } = await launchWithFilesystem(() => createCallReply("list_allowed_directories", {}));
  const permission = page.getByRole("checkbox", { name: /let a live model run/ }).last();
  try {
    await selectLiveEndpoint(page, app);
    await getButton(page, "Send all up front").click();
    await runToEnd(page);
    await permission.check();
    await getButton(page, "Run this tool").click();
    await expect(getResultField(page, "list_allowed_directories")).toHaveValue(new RegExp(basename(folder)));
    const sent = recordRequests(page);
    await runToEnd(page);
    await expect(page.getByText("Paused after 12 steps")).toBeVisible();
    expect(sent).toHaveLength(12);
    await page.reload();
    await expect(permission).not.toBeChecked();
  } finally {
    await stopServers();
  }
});

test("a format 1 result waits until it is asked for", async ({ page }) => {
  await openApp(page);
  await getButton(page, "Saved").click();
  await page.getByLabel("Playground file").setInputFiles("lib/core/document/golden/format-1.deferlab.json");
  await expect(page.getByRole("dialog", { name: "Present" })).toBeVisible();
  await expect(page.getByRole("dialog")).toHaveCount(1);
  await page.keyboard.press("Escape");
  await getButton(page, "Start over").click();
  await clickAndAwaitResponse(page);
  await clickAndAwaitResponse(page);
  await expect(getResultField(page, "create_refund")).toHaveValue(/"sample": true/);
  await getButton(page, "Use your saved result for create_refund").click();
  await expect(getResultField(page, "create_refund")).toHaveValue("SECRET refund 退款 😀");
});
