import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { joinChunks } from "@/lib/core/json/chunks";
import { readReply } from "@/lib/core/surfaces/read-reply";
import { createBlobLogFile } from "@/lib/core/traffic/log-file";
import { readLog } from "@/lib/core/traffic/read-log";
import { CREDENTIALS_FILE, findLeaks } from "@/lib/core/traffic/testing/made-up-secrets";
import { startEndpoint } from "@/lib/server/testing/start-endpoint";
import { expect, test } from "./fixtures";
import { getButton, getRegion } from "./playground";
import { captureDownload, closeDialog, createShareLink, getDialog, getTextbox, readStoredRows } from "./sharing";
import { startApp } from "./start-app";

test.use({ loadsEditor: false });

test.use({ permissions: ["clipboard-read", "clipboard-write"] });

const CALL = { id: "call_1", type: "function", function: { name: "read_file", arguments: '{"path":".env"}' } };
const TOOLS = [{ type: "function", function: { name: "read_file", parameters: { type: "object" } } }];
const MESSAGES = [
  { role: "user", content: "What is in .env?" },
  { role: "assistant", tool_calls: [CALL] },
  { role: "tool", tool_call_id: CALL.id, content: CREDENTIALS_FILE },
];
const REQUESTS = [1, 3].map((messageCount) =>
  JSON.stringify({ model: "m", stream: true, tools: TOOLS, messages: MESSAGES.slice(0, messageCount) }),
);
const toStream = (deltas, finish_reason) =>
  [...deltas.map((delta) => ({ delta })), { delta: {}, finish_reason }]
    .map((choice) => `data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`)
    .join("");
/** The second reply repeats the file, nine characters per delta. */
const REPLIES = [
  toStream([{ tool_calls: [{ index: 0, ...CALL }] }], "tool_calls"),
  toStream(
    CREDENTIALS_FILE.match(/.{1,9}/gs).map((content) => ({ content })),
    "stop",
  ),
];

test("credentials that a recorded agent reads reach the upstream and nothing else", async ({ page, newProfile }) => {
  const directory = mkdtempSync(join(tmpdir(), "deferlab-secrets-"));
  const endpoint = await startEndpoint(({ body }, response) =>
    response.setHeader("content-type", "text/event-stream").end(REPLIES[REQUESTS.indexOf(String(body))]),
  );
  const app = await startApp({
    DEFERLAB_DATA_DIR: directory,
    DEFERLAB_ENDPOINTS: JSON.stringify([{ id: "local", url: endpoint.url }]),
  });
  try {
    await page.goto(`${app.url}/record#token=${app.token}`);
    await page.getByRole("combobox").first().selectOption("local");
    await getButton(page, "Start").click();
    const setting = await getRegion(page, "Settings to paste").locator("pre").innerText();
    const baseUrl = app.url + /\/r\/\w+/.exec(setting)[0];
    for (const [index, body] of REQUESTS.entries()) {
      const response = await fetch(`${baseUrl}/v1/chat/completions`, { method: "POST", body });
      expect(await response.text()).toBe(REPLIES[index]);
    }
    expect(endpoint.requests.filter(({ method }) => method === "POST").map(({ body }) => String(body))).toEqual(
      REQUESTS,
    );
    await expect(page.getByText("2 requests in 1 conversation")).toBeVisible();
    await expect(page.getByRole("button", { name: /^(Share|Present|Code)$/ })).toHaveCount(0);

    const outputs = { recordPage: await page.content() } as Record<string, string>;
    const recording = (await captureDownload(page, getButton(page, "Download"))).text;
    const { exchanges } = (await readLog([createBlobLogFile("recording", new Blob([recording]))])).value;
    outputs.requests = exchanges.map(({ request }) => joinChunks(request)).join();
    outputs.reply = readReply("chat", { status: 200, streamed: true, body: exchanges[1].response.text }).text;

    await page.getByTitle("Open it as a run").click();
    await expect(getRegion(page, "Run")).toContainText("GITHUB=[secret");
    outputs.page = await page.content();
    await getButton(page, "Code").click();
    await page.getByRole("tab", { name: "curl" }).click();
    await expect(getDialog(page).locator("pre").first()).toContainText("read_file");
    outputs.code = await getDialog(page).innerText();
    await closeDialog(page);

    const link = await createShareLink(page);
    await expect(getRegion(page, "What you give away")).toContainText("13 secrets are masked.");
    await getButton(page, "Make a short link").click();
    for (const [name, address] of Object.entries({
      link,
      shortLink: await getTextbox(page, "Short link").inputValue(),
    })) {
      const recipient = await newProfile();
      await recipient.goto(address);
      await expect(getRegion(recipient, "Run")).toContainText("GITHUB=[secret");
      await expect
        .poll(async () => (outputs[name] = JSON.stringify(await readStoredRows(recipient))))
        .toContain("read_file");
      await recipient.close();
    }
    outputs.file = (await captureDownload(page, getButton(page, "Download"))).text;
    outputs.report = (await captureDownload(page, getButton(page, "Download a report"))).text;
    await getButton(page, "Copy as Markdown").click();
    await expect(getButton(page, "Copied")).toBeVisible();
    outputs.markdown = await page.evaluate(() => navigator.clipboard.readText());
    await closeDialog(page);

    await getButton(page, "Saved").click();
    await expect(getDialog(page)).toContainText("Download saves a full backup");
    const backup = await captureDownload(page, getDialog(page).getByRole("button", { name: "Download Recorded" }));
    expect(backup.name).toMatch(/^backup-[\d-]+\.deferlab\.json$/);
    outputs.backup = backup.text;
    outputs.autosave = JSON.stringify(await readStoredRows(page));
    outputs.disk = readdirSync(directory, { recursive: true, withFileTypes: true })
      .flatMap((entry) => (entry.isFile() ? readFileSync(join(entry.parentPath, entry.name), "utf8") : []))
      .join();

    for (const [name, text] of Object.entries(outputs)) expect(findLeaks(text), name).toEqual([]);
    for (const name of ["requests", "reply", "link", "shortLink", "file", "report", "backup", "disk"])
      expect(outputs[name], name).toContain("GITHUB=[secret");
  } finally {
    await page.close();
    await Promise.all([app.stop(), endpoint.stop()]);
    rmSync(directory, { recursive: true });
  }
});
