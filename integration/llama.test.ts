import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { chromium, expect as expectLocator } from "@playwright/test";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startApp } from "@/e2e/start-app";
import { createPlayground } from "@/lib/core/document/playground";
import {
  buildPlaygroundView,
  createSimulatorSend,
  simulatePlayground,
} from "@/lib/core/document/testing/simulate-playground";
import { createTemporaryDirectory } from "@/lib/server/testing/test-services";
import { createLocalModelSimulator } from "@/lib/server/upstream/local-model";
import { findTestBrowser } from "@/scripts/find-program";
import { CONTEXT_TOKENS, MODEL, startLlama } from "./start-llama";

const createTool = (name, description, key) => ({
  name,
  description,
  inputSchema: { type: "object", properties: { [key]: { type: "string" } }, required: [key] },
});
const CATALOG = JSON.stringify([
  createTool("get_weather", "Get the current weather in a city.", "city"),
  createTool("get_stock_price", "Get the price of a stock.", "ticker"),
]);

let llama;
beforeAll(async () => {
  llama = await startLlama();
});
afterAll(() => llama?.stop());

async function postJson(send, url, body) {
  const response = await send(url, { method: "POST", body: JSON.stringify({ ...body, model: MODEL }) });
  return { status: response.status, body: await response.json() };
}
const callLocalModel = (path, body) =>
  postJson(createLocalModelSimulator(llama.url), `http://simulator.invalid/v1/${path}`, body);

test("the model calls a tool that a reference loaded", async () => {
  const { name, description, inputSchema } = JSON.parse(CATALOG)[0];
  const search = { name: "tool_search", input_schema: { type: "object" } };
  const references = [{ type: "tool_reference", tool_name: name }];
  const { body } = await callLocalModel("messages", {
    max_tokens: 80,
    tools: [search, { name, description, input_schema: inputSchema, defer_loading: true }],
    tool_choice: { type: "tool", name, disable_parallel_tool_use: true },
    messages: [
      { role: "user", content: "What is the weather in Oslo?" },
      { role: "assistant", content: [{ type: "tool_use", id: "1", name: "tool_search", input: {} }] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: "1", content: references }] },
    ],
  });
  expect(body.content.at(-1)).toMatchObject({ type: "tool_use", name, input: { city: "Oslo" } });
});

test("a prompt longer than the model's context is a 400 that says so", async () => {
  const messages = [{ role: "user", content: "word ".repeat(CONTEXT_TOKENS) }];
  expect(await callLocalModel("chat/completions", { messages })).toMatchObject({
    status: 400,
    body: { error: { message: expect.stringMatching(/exceeds the available context size/) } },
  });
});

// The model is too small to choose these calls, so the script chooses them, and llama.cpp processes each request.
test.each([
  ["growing-list", [true, false, true, false]],
  ["dispatcher", [false, false, false, false]],
])(
  "with the %s method, llama.cpp loses its cache in exactly the turns that Deferlab flags",
  async (method, expected) => {
    const prompt = "Get the weather in Oslo, then get the stock price of AAPL.";
    const playground = createPlayground("", CATALOG, {
      method,
      prompt,
      system: "Answer briefly and politely. ".repeat(30),
    });
    const sendToSimulator = createSimulatorSend();
    const reported = [];
    const finished = await simulatePlayground(playground, async (options) => {
      const request = { ...JSON.parse(await new Response(options.body).text()), max_tokens: 1 };
      const { usage } = (await postJson(fetch, `${llama.url}/v1/chat/completions`, request)).body;
      reported.push({ prompt: usage.prompt_tokens, cached: usage.prompt_tokens_details.cached_tokens });
      return sendToSimulator(options);
    });
    const { steps } = await buildPlaygroundView(finished);
    const rows = steps.slice(1).map(({ tokens, problems }, index) => ({
      flagged: problems.some(({ rule }) => rule === "tools-changed"),
      lost: reported[index + 1].cached < reported[index].prompt * 0.95,
      predicted: `${tokens.cached} of ${tokens.prompt}`,
      reported: `${reported[index + 1].cached} of ${reported[index + 1].prompt}`,
      difference: Math.abs(tokens.cached / tokens.prompt - reported[index + 1].cached / reported[index + 1].prompt),
    }));
    console.table(rows);
    expect(rows.map(({ flagged }) => flagged)).toEqual(expected);
    expect(rows.map(({ lost }) => lost)).toEqual(expected);
    expect(Math.max(...rows.map(({ difference }) => difference))).toBeLessThan(0.15);
  },
);

test("the page gets the model's own reply on each surface", async () => {
  const catalogPath = join(createTemporaryDirectory(), "tools.json");
  await writeFile(catalogPath, CATALOG);
  const app = await startApp({}, [catalogPath, "--local-model", llama.url]);
  onTestFinished(app.stop);
  const browser = await chromium.launch({ executablePath: findTestBrowser() });
  onTestFinished(() => browser.close());
  for (const surface of ["Chat Completions", "Messages", "Responses"]) {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.goto(`${app.url}/#token=${app.token}`);
    await page.getByText("get_stock_price").first().waitFor();
    await page.getByRole("combobox", { name: "Endpoint" }).selectOption("Local model");
    await expectLocator(page.getByRole("combobox", { name: "Model" })).toHaveValue(MODEL, { timeout: 20_000 });
    await page.getByRole("radio", { name: surface }).check();
    // With greedy sampling, the model can repeat itself until its context is full.
    await page.getByRole("button", { name: "Settings", exact: true }).click();
    await page.getByLabel("Output cap").fill("32");
    await page.getByLabel("Output cap").press("Tab");
    await page.getByRole("button", { name: "Done", exact: true }).click();
    await page.getByRole("textbox", { name: "Prompt", exact: true }).fill("What is the capital of France?");
    await page.getByRole("button", { name: "Step", exact: true }).click();
    const turn = page.getByRole("article", { name: "Turn 1", exact: true });
    await expectLocator(turn).toContainText("Paris", { timeout: 60_000 });
    await expectLocator(turn).toContainText("real local model, simulated server and usage", { timeout: 20_000 });
    await page.close();
  }
});
