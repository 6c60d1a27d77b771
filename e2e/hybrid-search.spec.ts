import { startEndpoint } from "../lib/server/testing/start-endpoint";
import { writeTinyModel } from "../lib/server/testing/write-tiny-model";
import { expect, test } from "./fixtures";
import { getButton, getPromptInput, getRegion, importCatalog, runToEnd } from "./playground";
import { startApp } from "./start-app";

test.use({ loadsEditor: false });

const createTool = (name, description) => ({ name, description, inputSchema: { type: "object", properties: {} } });
const TOOLS = [createTool("get_weather", "Get the weather in a city."), createTool("pd_trigger", "Starts the rota.")];
const getStrategySelect = (page) => page.getByRole("combobox", { name: "Search strategy" });

test("hybrid search finds a paraphrase in the lab, a run and a comparison, and sends nothing before a click", async ({
  page,
}, testInfo) => {
  const modelDirectory = writeTinyModel(testInfo.outputPath("model"), [["rota", "oncall"], ["weather"]]);
  const app = await startApp({ DEFERLAB_EMBEDDING_MODEL: modelDirectory });
  const embeddingRequests = [];
  page.on("request", (request) => request.url().endsWith("/api/embeddings") && embeddingRequests.push(request));
  try {
    await page.goto(`${app.url}/search#token=${app.token}`);
    await importCatalog(page, JSON.stringify(TOOLS));
    const buffer = Buffer.from('{"query":"oncall","gold":["pd_trigger"]}');
    await page.getByLabel("Query file").setInputFiles({ name: "q.jsonl", mimeType: "text/plain", buffer });
    const getRecallCell = (name) =>
      getRegion(page, "Saved queries").getByRole("row", { name }).getByRole("cell").first();
    await expect(getRecallCell(/^Deferlab/)).toHaveText("0.0%");
    await getStrategySelect(page).selectOption("hybrid");
    await expect(page.getByText("The search strategy is Hybrid.")).toBeVisible();
    expect(embeddingRequests).toEqual([]);
    await getButton(page, "Turn on hybrid search").click();
    await expect(getRecallCell(/^Hybrid/)).toHaveText("100.0%");
    await expect(page.getByText("its own description, using Hybrid.")).toBeVisible();
    await page.getByRole("link", { name: "Decide", exact: true }).click();
    await expect(page.getByText("Recall is 100.0% for the built-in search “Hybrid”")).toBeVisible();

    await page.getByRole("link", { name: "Playground", exact: true }).click();
    await getPromptInput(getRegion(page, "Run")).fill("Find oncall");
    await runToEnd(page);
    await expect(getRegion(page, "Run").getByRole("checkbox", { name: "pd_trigger" })).toBeChecked();

    await page.getByRole("link", { name: "Decide", exact: true }).click();
    await getButton(page, "Run comparison").click();
    await expect(getRegion(page, "Results")).toContainText("Searches “Find oncall”, loads 1");
    await expect(getButton(getRegion(page, "Results"), "Delete")).toBeEnabled();
  } finally {
    await app.stop();
  }
});

test("the model's download states its size and source, waits for a click and can be stopped", async ({ page }) => {
  const hub = await startEndpoint((_, response) => response.write("{"));
  const app = await startApp({ HF_ENDPOINT: hub.url });
  try {
    await page.goto(`${app.url}/search#token=${app.token}`);
    await getButton(page, "Turn on hybrid search").click();
    const dialog = page.getByRole("dialog", { name: "Download the embedding model?" });
    await expect(dialog).toContainText(`(24 MB) from ${new URL(hub.url).host}`);
    expect(hub.requests).toEqual([]);
    await getButton(dialog, "Download").click();
    await expect.poll(() => hub.requests.length).toBe(1);
    await getButton(page.getByRole("group", { name: "Downloading the embedding model" }), "Stop").click();
    await hub.requests[0].closed;
    await expect(getButton(page, "Turn on hybrid search")).toBeVisible();
  } finally {
    await app.stop();
    await hub.stop();
  }
});
