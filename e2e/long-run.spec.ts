import { readFileSync } from "node:fs";
import { createReplyBody } from "@/lib/core/run/testing/create-reply-body";
import { startEndpoint } from "../lib/server/testing/start-endpoint";
import { expect, expectAccessible, test } from "./fixtures";
import { getButton, getPromptInput, getRegion, getTurnCard, importCatalog, openApp, runToEnd } from "./playground";
import { captureDownload, getTextbox, openFile } from "./sharing";
import { startApp } from "./start-app";

test.use({ loadsEditor: false });

const TURN_COUNT = 120;
const TRUNCATED_TURNS = [30, 75];

const getTurnCards = (page) => getRegion(page, "Run").getByRole("article");
const getSelectedCard = (page, number) => getTurnCard(page, number).locator("[aria-current]");

/** A file of short turns, some of whose replies reached the output cap. */
function createLongRunFile() {
  const golden = JSON.parse(readFileSync("lib/core/document/golden/format-1.deferlab.json", "utf8"));
  const setup = { ...golden.runs.find((run) => run.setup.surface === "chat").setup, prompt: "Question 1" };
  const tools = [
    { type: "function", function: { name: "tool_search", parameters: {} } },
    ...["add", "subtract"].map((name) => ({
      type: "function",
      function: { name, description: "Sums. ".repeat(300) },
      defer_loading: true,
    })),
  ];
  const search = { id: "call", type: "function", function: { name: "tool_search", arguments: "{}" } };
  const messages = [
    { role: "assistant", tool_calls: [search] },
    { role: "tool", tool_call_id: search.id, content: [{ type: "tool_reference", tool_name: "add" }] },
  ];
  const turns = Array.from({ length: TURN_COUNT }, (_, at) => {
    messages.push({ role: "user", content: `Question ${at + 1}` });
    const request = JSON.stringify({ model: setup.model, stream: true, tools, messages });
    const text = `Answer ${at + 1}${"\nMore".repeat(at % 4)}`;
    messages.push({ role: "assistant", content: text });
    const body = JSON.stringify(createReplyBody("chat", { text, capped: TRUNCATED_TURNS.includes(at + 1) }));
    const response = { status: 200, body, headers: {}, milliseconds: 5, from: "endpoint" };
    const parentId = at > 0 ? `turn${at - 1}` : null;
    return { id: `turn${at}`, parentId, at, request, response, endpoint: "simulator", provider: "baseten" };
  });
  const run = { id: "long", setup, turns, drafts: [], leaf: turns.at(-1).id, followUp: "" };
  const view = { ...golden.view, selected: null, present: null, inspectorTab: "request", tokensTab: "prompt" };
  const document = { ...golden, example: undefined, comparisons: undefined, runs: [run], runId: run.id, view };
  return { name: "long.deferlab.json", text: JSON.stringify(document) };
}

async function openLongRun(page, url = "/") {
  await openApp(page, url);
  await openFile(page, createLongRunFile());
  await expect(getTurnCard(page, TURN_COUNT)).toBeVisible();
  await expect.poll(() => getTurnCards(page).count()).toBeLessThan(20);
  await expect(getTextbox(page, "Follow-up")).toBeInViewport();
}

async function scrollUp(page, pixels) {
  await getRegion(page, "Run").hover();
  await page.mouse.wheel(0, -pixels);
}

test("a long run renders only the visible turns, and keys, problems and the chart lead to a turn @editor", async ({
  page,
}) => {
  await openLongRun(page);

  await getButton(page, "Previous turn with a problem").click();
  await expect(getSelectedCard(page, TRUNCATED_TURNS[1])).toBeInViewport();
  await getButton(page, "Next turn with a problem").click();
  await expect(getSelectedCard(page, TRUNCATED_TURNS[0])).toBeInViewport();
  await expect(page.getByRole("group", { name: "Turns with a problem" })).toHaveText("1 of 2 problems");
  for (let press = 0; press < 9; press++) await page.keyboard.press("k");
  await expect(getSelectedCard(page, TRUNCATED_TURNS[0] - 9)).toBeInViewport();
  await expectAccessible(page);

  const chart = page.getByRole("figure", { name: "Prompt tokens per turn" });
  const strip = chart.locator("[data-marks]");
  const clickTurn = async (number) =>
    strip.click({ position: { x: ((await strip.boundingBox()).width * (number - 0.5)) / TURN_COUNT, y: 40 } });
  await clickTurn(100);
  await expect(page.getByRole("tooltip")).toContainText("Turn 100");
  await expect(getSelectedCard(page, 100)).toBeInViewport();
  await chart.getByRole("button", { name: /^Turn 100:/ }).focus();
  for (const key of ["Home", "ArrowRight", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  await expect(getSelectedCard(page, 3)).toBeInViewport();

  await getButton(chart, "Save chart").click();
  const saved = await captureDownload(page, page.getByRole("menuitem", { name: "Save as SVG" }));
  expect(saved.text).toContain("Every tool sent");
  expect(saved.text.match(/<\w/g).length).toBeLessThan(TURN_COUNT);

  await getButton(chart, "Table").click();
  await expect(chart.getByRole("rowheader")).toHaveCount(50);
  await getButton(chart, "Previous rows").click();
  await expect(chart.getByRole("rowheader").last()).toHaveText(`Turn ${TURN_COUNT}`);

  await page.setViewportSize({ width: 390, height: 800 });
  await page.getByRole("tab", { name: "Tokens" }).click();
  await clickTurn(60);
  await page.getByRole("tab", { name: "Run" }).click();
  await expect(getSelectedCard(page, 60)).toBeInViewport();
});

test("a stream is followed until the user scrolls up, and the follow-up keeps the focus", async ({ page }) => {
  let resolveStream;
  const stream = new Promise((resolve) => (resolveStream = resolve));
  const endpoint = await startEndpoint(({ method }, response) =>
    method === "GET"
      ? response.end('{"data":[]}')
      : resolveStream(response.writeHead(200, { "content-type": "text/event-stream" })),
  );
  const app = await startApp({ BASETEN_API_KEY: "marker-key", BASETEN_BASE_URL: endpoint.url });
  const sendDelta = async (content, finish_reason = null) =>
    (await stream).write(`data: ${JSON.stringify({ choices: [{ delta: { content }, finish_reason }] })}\n\n`);
  try {
    await openLongRun(page, `${app.url}/#token=${app.token}`);
    await page.getByRole("combobox", { name: "Endpoint" }).selectOption("baseten");
    const followUp = getTextbox(page, "Follow-up");
    const next = getTurnCard(page, TURN_COUNT + 1);
    await followUp.fill("One more");
    await scrollUp(page, 5000);
    await expect(followUp).not.toBeInViewport();
    await page.keyboard.press("Enter");
    await sendDelta("First\nlines\nof\nit");
    await expect(next.getByText("First")).toBeInViewport({ ratio: 1 });

    await scrollUp(page, 3000);
    await expect(next).not.toBeInViewport();
    await sendDelta(" and the rest", "stop");
    await expect(next).toContainText("the rest");
    await expect(next).not.toBeInViewport();
    (await stream).end("data: [DONE]\n\n");
    await expect(getButton(page, "Stop")).toBeHidden();
    await expect(followUp).toHaveValue("");
    await expect(followUp).not.toBeInViewport();
    await expect(followUp).toBeFocused();
  } finally {
    await Promise.all([app.stop(), endpoint.stop()]);
  }
});

test("Enter steps through a short run and leaves the focus where it was", async ({ page }) => {
  await openApp(page);
  await getPromptInput(page).press("Enter");
  await expect(getTurnCard(page, 2)).toContainText("not sent");
  await expect(getPromptInput(page)).toBeFocused();
  for (const number of [2, 3]) {
    await expect(getButton(page, "Step")).toBeEnabled();
    await getButton(page, "Step").press("Enter");
    await expect(getButton(page, `Retry turn ${number}`)).toBeEnabled();
    await expect(getButton(page, "Step")).toBeFocused();
  }
  await expect(page.getByRole("group", { name: "Turns with a problem" })).toBeHidden();

  // A reply that calls a tool hides the follow-up field.
  await getTextbox(page, "Follow-up").fill("Cancel subscription 77");
  await page.keyboard.press("Enter");
  await expect(getTurnCard(page, 5)).toBeInViewport();
  await expect(getButton(page, "Step")).toBeFocused();
  await expect(getTurnCard(page, 1)).not.toBeInViewport();
  for (let press = 0; press < 4; press++) await page.keyboard.press("k");
  await expect(getSelectedCard(page, 1)).toBeInViewport();
});

test("a large catalog is uploaded for the first turn only", async ({ page }) => {
  const inputSchema = { type: "object", description: "Größe ".repeat(400) };
  const tools = Array.from({ length: 500 }, (_, index) => ({
    name: `filler_${index}`,
    description: "Fills.",
    inputSchema,
  }));
  await openApp(page);
  await importCatalog(page, JSON.stringify([...tools, { name: "get_time", description: "Get the time." }]));
  await getPromptInput(page).fill("call get_time {}");
  const uploads = [];
  page.on("request", (request) => request.url().includes("/api/proxy/") && uploads.push(request));
  await runToEnd(page);
  await expect(getTurnCard(page, 3)).toContainText("I called get_time");
  const byteCounts = await Promise.all(
    uploads.map(async (upload) => Number(await upload.headerValue("content-length"))),
  );
  expect(byteCounts).toHaveLength(3);
  expect(byteCounts[0]).toBeGreaterThan(1_000_000);
  expect(Math.max(...byteCounts.slice(1))).toBeLessThan(50_000);
});
