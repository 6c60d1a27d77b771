import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { GLM } from "@/lib/core/simulator/testing/wire";
import { expect, expectAccessible, test } from "./fixtures";
import { getButton, getRegion } from "./playground";
import { DEFERLAB_COMMAND } from "./start-app";

test.use({ loadsEditor: false });

const KEY = "sk-marker-Q7wZ3pLx9VbN2mKd8RtY";
const AGENT = ["--import", "tsx", "lib/cli/testing/clock-agent.ts", GLM];
const runNode = (args, extraEnv = {}) =>
  promisify(execFile)(process.execPath, args, {
    env: { PATH: process.env.PATH, ANTHROPIC_API_KEY: KEY, ...extraEnv } as unknown as NodeJS.ProcessEnv,
  });

test("from Start, through an SDK agent, to findings and an opened run that hold no key", async ({
  page,
  app,
  newProfile,
}) => {
  await page.goto(`/record#token=${app.token}`);
  await page.getByRole("button", { name: "Start", exact: true }).click();
  await expect(page.getByText("If nothing arrives")).toBeVisible();
  const setting = await page.getByRole("region", { name: "Settings to paste" }).locator("pre").innerText();
  await runNode(AGENT, { ANTHROPIC_BASE_URL: setting.split("=")[1] });

  const problemsRegion = page.getByRole("region", { name: "Findings" });
  const broken = problemsRegion.getByRole("listitem").filter({ hasText: "The system prompt changed" });
  await expect(broken.getByRole("button")).toHaveText(["Turn 2", "Turn 3"]);
  await expect(broken).toContainText(/\$0\.\d+.*tokens/);
  await expect(problemsRegion).toContainText("1 tool loaded and never called");
  await page.getByRole("button", { name: "Stop" }).click();
  await expect(page.getByText("Stopped")).toBeVisible();
  await page.reload();
  await expect(page.getByText("3 requests in 1 conversation")).toBeVisible();
  await expectAccessible(page);
  const [saved] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "Download" }).click(),
  ]);
  expect(readFileSync(await saved.path(), "utf8") + (await page.content())).not.toContain("marker");

  await broken.getByRole("button", { name: "Turn 3" }).click();
  const turn = page.getByRole("article", { name: "Turn 3" });
  await expect(turn).toContainText("The system prompt changed, which broke the cache");
  await expect(turn).toContainText("Sent by an agent");
  await expect(page.getByRole("article", { name: "Turn 2" })).toContainText("1 tool loaded and never called");
  await page.getByRole("button", { name: "Share" }).click();
  const link = page.getByRole("textbox", { name: "Link", exact: true });
  await expect(link).toHaveValue(/^http/);
  const other = await newProfile();
  await other.goto(await link.inputValue());
  await expect(other.getByRole("region", { name: "Run" })).toContainText("[key hidden]");
  expect((await other.content()) + (await page.content())).not.toContain("sk-marker");

  await other.getByRole("link", { name: "Record" }).click();
  await other
    .getByLabel("Choose a log")
    .setInputFiles({ name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("Hello") });
  await expect(other.getByText("No request to a model was found")).toBeVisible();
  await other.getByRole("button", { name: "Back" }).click();
  await other.getByLabel("Choose a log").setInputFiles(await saved.path());
  await expect(other.getByText("3 requests in 1 conversation")).toBeVisible();
});

/** Writes three turns as request and response files, in a subdirectory, plus a hidden file and a hidden directory that each hold a request. */
function writeLogDirectory(directory, question) {
  for (const name of ["today", ".older"]) mkdirSync(join(directory, name), { recursive: true });
  const writeJsonFile = (name, value) => writeFileSync(join(directory, name), JSON.stringify(value, null, 2));
  const messages = [];
  for (const number of [1, 2, 3]) {
    messages.push({ role: "user", content: `${question} ${number}` });
    writeJsonFile(`today/${number}.request.json`, { model: "claude-sonnet-5", max_tokens: 99, messages });
    const reply = { role: "assistant", content: [{ type: "text", text: `Answer ${number} to ${question}` }] };
    const usage = { input_tokens: 100 * number, output_tokens: 5 };
    writeJsonFile(`today/${number}.response.json`, { type: "message", ...reply, stop_reason: "end_turn", usage });
    messages.push(reply);
  }
  const stray = { model: "claude-sonnet-5", max_tokens: 99, messages: [{ role: "user", content: "Stray" }] };
  for (const name of [".draft.json", ".older/9.request.json"]) writeJsonFile(name, stray);
  return directory;
}

/** Drops `files` as a file manager does; a `DataTransfer` created in the page cannot hold a directory. */
async function dropFiles(page, files) {
  const session = await page.context().newCDPSession(page);
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", {
      type,
      x: 300,
      y: 300,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  }
}

test("directories of request and response files are dropped, with their replies and usage", async ({ page }, info) => {
  const [first, second] = ["Tea", "Coffee"].map((name) => writeLogDirectory(info.outputPath(name), name));
  await page.goto("/record");
  await expect(getButton(page, "Unlock")).toBeVisible();
  await dropFiles(page, [first]);
  await expect(page.getByText("3 requests in 1 conversation took 600 prompt tokens (reported)")).toBeVisible();

  mkdirSync(info.outputPath("empty"));
  await dropFiles(page, [info.outputPath("empty")]);
  await expect(page.getByText("No request to a model was found")).toBeVisible();

  await dropFiles(page, [first, second]);
  await expect(page.getByText("6 requests in 2 conversations took 1,200 prompt tokens (reported)")).toBeVisible();
  await page.getByRole("button", { name: /Tea 1/ }).click();
  await expect(getRegion(page, "Run")).toContainText("Answer 3 to Tea");
});

test("a directory is chosen, and reads as it does when dropped", async ({ page }, info) => {
  await page.goto("/record");
  await expect(getButton(page, "Unlock")).toBeVisible();
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    getButton(page, "Choose a directory").click(),
  ]);
  await chooser.setFiles(writeLogDirectory(info.outputPath("log"), "Tea"));
  await expect(page.getByText("3 requests in 1 conversation took 600 prompt tokens (reported)")).toBeVisible();
  await expect(page.getByText("6 files")).toBeVisible();
});

test("a running recording downloads once and is deleted only when confirmed, double clicks included", async ({
  page,
  app,
}) => {
  await page.goto(`/record#token=${app.token}`);
  await getButton(page, "Start").dblclick();
  const setting = await getRegion(page, "Settings to paste").locator("pre").innerText();
  await runNode(AGENT, { ANTHROPIC_BASE_URL: setting.split("=")[1] });
  const listed = page.getByText("3 requests in 1 conversation");
  await expect(listed).toBeVisible();
  const address = page.url();

  const [downloads, deletions] = [[], []];
  page.on("download", (file) => downloads.push(file));
  page.on("request", (request) => request.method() === "DELETE" && deletions.push(request.url()));
  await getButton(page, "Download").dblclick();
  await expect.poll(() => downloads.length).toBeGreaterThan(0);
  expect(downloads[0].suggestedFilename()).toMatch(/^recording-\d{4}-\d\d-\d\d\.jsonl$/);

  const question = page.getByRole("dialog", { name: "Delete this recording?" });
  await getButton(page, "Delete").dblclick();
  await getButton(question, "Cancel").dblclick();
  await getButton(page, "Back").click();
  await getRegion(page, "Recordings").getByRole("button").click();
  await expect(listed).toBeVisible();
  expect(deletions).toEqual([]);

  await getButton(page, "Delete").dblclick();
  await getButton(question, "Delete").dblclick();
  await expect(getButton(page, "Start")).toBeVisible();
  await expect(page).toHaveURL(/\/record$/);
  await expect(getRegion(page, "Recordings")).toBeHidden();
  expect([downloads.length, deletions.length]).toEqual([1, 1]);

  await page.goto(address);
  await expect(page.getByText("No recording has this id.")).toBeVisible();
  await getButton(page, "Back").click();
  await page.getByLabel("Choose a log").setInputFiles(await downloads[0].path());
  await expect(listed).toBeVisible();
});

test("a recorded cache break fails a strict check, and no other", async () => {
  const directory = mkdtempSync(join(tmpdir(), "deferlab-"));
  const run = join(directory, "run");
  try {
    await runNode(
      [
        DEFERLAB_COMMAND[1],
        "record",
        "--port",
        "0",
        "--endpoint",
        "simulator",
        "--out",
        run,
        "--",
        process.execPath,
        ...AGENT,
      ],
      { DEFERLAB_DATA_DIR: directory },
    );
    const { requests } = JSON.parse((await runNode([DEFERLAB_COMMAND[1], "check", run, "--json"])).stdout);
    expect(requests).toMatchObject([
      { method: "native", source: "simulated" },
      { conversation: 1 },
      { conversation: 1 },
    ]);
    await expect(runNode([DEFERLAB_COMMAND[1], "check", run, "--strict"])).rejects.toMatchObject({
      code: 1,
      stdout: expect.stringContaining("system-changed"),
    });
  } finally {
    rmSync(directory, { recursive: true });
  }
});

test("a finding opens its turn in view, in the same playground each time, and Record keeps its address", async ({
  page,
  app,
}) => {
  await page.goto(`/record#token=${app.token}`);
  await getButton(page, "Start").click();
  const baseUrl = (await getRegion(page, "Settings to paste").locator("pre").innerText()).split("=")[1].trim();
  const messages = [];
  for (let turn = 1; turn <= 12; turn++) {
    messages.push({ role: "user", content: `Question ${turn}` });
    const system = `Version ${Math.min(turn, 2)}. ${"Be brief. ".repeat(500)}`;
    const response = await page.request.post(`${baseUrl}/v1/messages`, {
      data: { model: GLM, max_tokens: 99, system, messages },
    });
    messages.push({ role: "assistant", content: (await response.json()).content });
  }
  await expect(page.getByText("12 requests in 1 conversation")).toBeVisible();
  const address = page.url();
  const followFinding = async () => {
    await getRegion(page, "Findings").getByRole("button", { name: "Turn 2" }).click();
    await expect(page.getByRole("article", { name: "Turn 2", exact: true })).toBeInViewport();
  };
  await followFinding();
  await getButton(page, "Retry turn 3").click();
  await expect(page.getByRole("article", { name: "Turn 12" })).toBeHidden();

  await page.getByRole("link", { name: "Record" }).click();
  await expect(page).toHaveURL(address);
  await followFinding();
  await expect(page.getByRole("article", { name: "Turn 3", exact: true })).toBeVisible();
  await expect(page.getByRole("article", { name: "Turn 12" })).toBeHidden();
});
