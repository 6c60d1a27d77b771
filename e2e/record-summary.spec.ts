import { mkdirSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { recordAgent } from "@/lib/core/traffic/testing/record-agent";
import { createClaudeReply, createClaudeRow, toJsonLines } from "@/lib/core/traffic/testing/transcript-rows";
import { expect, expectAccessible, test } from "./fixtures";
import { getButton, getRegion } from "./playground";

test.use({ loadsEditor: false });

const TASKS = ["Check <b>order</b> 1.", "Check order 2."];
const createLogFile = (name, text) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });

test("a recording leads with its saving, is compared with an earlier one, and saves as a report", async ({
  page,
}, info) => {
  await page.goto("/record");
  await expect(getButton(page, "Unlock")).toBeVisible();
  await page
    .getByLabel("Choose a log")
    .setInputFiles(createLogFile("after.jsonl", recordAgent(TASKS, { defer: true })));
  const heading = page.getByRole("heading", { level: 1 });
  await expect(heading).toHaveText(/^This agent defers its tools, which saved \d+% of the bill$/);

  await getButton(page, "Compare with").click();
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    page.getByRole("menuitem", { name: "An earlier log" }).click(),
  ]);
  await chooser.setFiles(createLogFile("before.jsonl", recordAgent(TASKS)));
  await expect(heading).toHaveText(/^The cost per conversation fell by \d+%$/);
  await expect(getRegion(page, "Before and after")).toContainText("84,300 → 7,100");
  await expectAccessible(page);

  const readSections = () =>
    Promise.all(["Before and after", "Tools"].map((name) => getRegion(page, name).textContent()));
  const expected = await readSections();
  const [download] = await Promise.all([page.waitForEvent("download"), getButton(page, "Save report").click()]);
  await download.saveAs(info.outputPath("report.html"));
  await page.goto(pathToFileURL(info.outputPath("report.html")).href);
  expect(await readSections()).toEqual(expected);
  await expect(page.getByRole("group", { name: "Prompt tokens by turn in conversation 1" })).toBeVisible();
});

test("a directory of transcripts is summarized, with its cache breaks", async ({ page }, info) => {
  mkdirSync(info.outputPath("projects/shop"), { recursive: true });
  const replies = [{ written: 9000 }, { cached: 9000 }, { written: 9100 }];
  const rows = replies.map((usage, index) => createClaudeReply(String(index), { type: "text", text: "Done." }, usage));
  writeFileSync(
    info.outputPath("projects/shop/session.jsonl"),
    toJsonLines([createClaudeRow("user", { message: { content: "Find order 7." } }), ...rows]),
  );
  await page.goto("/record");
  await expect(getButton(page, "Unlock")).toBeVisible();
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    getButton(page, "Choose a directory").click(),
  ]);
  await chooser.setFiles(info.outputPath("projects"));
  await expect(page.getByText("3 requests in 1 conversation took 27,109 prompt tokens")).toBeVisible();
  await expect(page.getByText("A transcript holds usage and calls")).toBeVisible();
  await expect(getRegion(page, "Findings")).toContainText("The cache missed");
  await expect(page.getByRole("figure")).toContainText("with 1 cache break");
  await expect(getRegion(page, "Conversations")).toContainText("Find order 7.");
});
