import { readFileSync } from "node:fs";
import Papa from "papaparse";
import { startEndpoint } from "../lib/server/testing/start-endpoint";
import { expect, expectAccessible, test } from "./fixtures";
import { getButton, getTurnCard, recordRequests } from "./playground";
import { startApp } from "./start-app";

test.use({ loadsEditor: false });

const getResultsRegion = (page) => page.getByRole("region", { name: "Results" });
const selectRadio = (page, name) => page.getByRole("radio", { name }).check();
const getRowCells = (page, name) =>
  page
    .getByRole("table", { name: "Columns" })
    .getByRole("row")
    .filter({ has: page.getByRole("rowheader", { name, exact: true }) })
    .getByRole("cell");

test("a double click on Delete removes one comparison", async ({ page }) => {
  await page.goto("/compare");
  const saved = page.getByRole("combobox", { name: "Comparison" }).getByRole("option");
  for (const count of [1, 2]) {
    await getButton(page, "Run comparison").click();
    await expect(saved).toHaveCount(count);
    await expect(getButton(page, "Delete")).toBeEnabled();
  }
  await getButton(page, "Delete").dblclick({ delay: 50 });
  await expect(getButton(page, "Undo")).toBeVisible();
  await expect(saved).toHaveCount(1);
});

test("runs a prompt deferred and with every tool, keeps it, and opens a column", async ({ page }) => {
  await page.goto("/compare");
  await getButton(page, "Run comparison").click();
  const conclusion = /^Every column called create_refund\. “Deferred” cost \d+% less than “Every tool”/;
  await expect(getResultsRegion(page).getByRole("status")).toHaveText(conclusion);
  await expect(getRowCells(page, "Requests")).toHaveText(["3", "2"]);
  await expect(getRowCells(page, "Source")).toHaveText(["Simulated", "Simulated"]);
  await expect(getRowCells(page, "Latency without rate-limit waits")).toHaveCount(0);
  await expectAccessible(page);

  const sent = recordRequests(page);
  await page.reload();
  await expect(getResultsRegion(page).getByRole("status")).toHaveText(conclusion);
  await getButton(page, "Delete").click();
  await expect(getResultsRegion(page).getByText(/^Choose what to compare/)).toBeVisible();
  await getButton(page, "Undo").click();
  await getButton(page, "Open in the playground: Every tool").click();
  await expect(getTurnCard(page, 1)).toContainText("create_refund");
  await expect(page.getByText("Nothing is deferred", { exact: true })).toBeVisible();
  expect(sent).toEqual([]);
});

test("compares surfaces, index settings and models, on a phone too", async ({ page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 390, height: 844 });
  await page.goto("/compare");
  for (const [comparisonKind, columnCount] of [
    ["The three surfaces", 3],
    ["Tool index settings", 4],
    ["Several models", 3],
  ]) {
    await selectRadio(page, comparisonKind);
    await getButton(page, "Run comparison").click();
    await expect(getRowCells(page, "Last tool called")).toHaveText(Array(columnCount).fill("create_refund"));
  }
  await expect(page.getByRole("combobox", { name: "Comparison" }).getByRole("option")).toHaveCount(3);
  await expectAccessible(page);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
});

test("a link carries its comparisons", async ({ page, newProfile }) => {
  await page.goto("/compare");
  await getButton(page, "Run comparison").click();
  await expect(getRowCells(page, "Requests")).toHaveText(["3", "2"]);
  const tokens = await getRowCells(page, "Prompt tokens").allTextContents();
  await getButton(page, "Share").click();
  await expect(page.getByRole("textbox", { name: "Link", exact: true })).toHaveValue(/#/);

  const other = await newProfile();
  const sent = recordRequests(other);
  await other.goto(await page.getByRole("textbox", { name: "Link", exact: true }).inputValue());
  await expect(getButton(other, "Step")).toBeEnabled();
  await other.getByRole("link", { name: "Decide" }).first().click();
  await expect(getRowCells(other, "Prompt tokens")).toHaveText(tokens);
  await expect(getResultsRegion(other).getByText("Recorded elsewhere")).toBeVisible();
  expect(sent).toEqual([]);
});

test("runs a saved list of prompts, unscored on the simulator, and exports it", async ({ page }) => {
  const queries = "query,gold\nVoid invoice INV-2041.,void_invoice\nTrack the shipment of order 4812.,cancel_order\n";
  await page.goto("/search");
  await page
    .getByLabel("Query file")
    .setInputFiles({ name: "prompts.csv", mimeType: "text/csv", buffer: Buffer.from(queries) });
  await expect(page.getByText(/^Read 2 queries/)).toBeVisible();
  await page.getByRole("link", { name: "Decide", exact: true }).click();
  await selectRadio(page, "Saved queries, to the first tool call");
  await page.getByRole("textbox", { name: "Repeats" }).fill("2");
  await getButton(page, "Run comparison").click();
  await expect(getResultsRegion(page).getByRole("status")).toHaveText(
    "The choice of tool is scored only on a live endpoint.",
  );
  await expect(getResultsRegion(page).getByText("Right tool", { exact: true })).toHaveCount(0);
  await expect(getRowCells(page, "Requests")).toHaveText(["2", "1"]);
  await expectAccessible(page);

  const [file] = await Promise.all([page.waitForEvent("download"), getButton(page, "Export CSV").click()]);
  const { data } = Papa.parse(readFileSync(await file.path(), "utf8"), { header: true, skipEmptyLines: true });
  expect(data.map(({ right }) => right)).toEqual(Array(8).fill(""));
  await getButton(page, "track_shipment").first().click();
  await expect(getTurnCard(page, 2)).toContainText("track_shipment");
});

test.describe("on a loopback endpoint that mocks a live one", () => {
  let endpoint;
  let app;
  let handleRequest;
  let models = {};
  test.afterEach(() => void (models = {}));
  const getPostRequests = () => endpoint.requests.filter(({ method }) => method === "POST");

  /** Answers as the simulator does, but counts 100 more prompt tokens. */
  async function relayToSimulator({ url, body, headers }, response, extraHeaders = {}) {
    const affinity = { "x-session-affinity": headers["x-session-affinity"] };
    const unstreamed = JSON.stringify({ ...JSON.parse(body), stream: false });
    const reply = await (
      await fetch(`${app.url}/sim${url}`, { method: "POST", body: unstreamed, headers: affinity })
    ).json();
    reply.usage.prompt_tokens += 100;
    response.writeHead(200, { "content-type": "application/json", ...extraHeaders }).end(JSON.stringify(reply));
  }

  test.beforeAll(async () => {
    endpoint = await startEndpoint((request, response) =>
      request.method === "GET" ? response.end(JSON.stringify(models)) : handleRequest(request, response),
    );
    app = await startApp({ BASETEN_API_KEY: "marker-key", BASETEN_BASE_URL: endpoint.url });
  });
  test.afterAll(() => Promise.all([app.stop(), endpoint.stop()]));
  test.beforeEach(async ({ page }) => {
    endpoint.requests.length = 0;
    await page.goto(`${app.url}/compare#token=${app.token}`);
    await page.getByRole("combobox", { name: "Endpoint" }).selectOption("baseten");
  });

  test("shows a forecast first, and lets one column fail without the rest", async ({ page }) => {
    handleRequest = (request, response) =>
      request.body.includes("Kimi")
        ? response.writeHead(403).end('{"error": "No access to this model"}')
        : relayToSimulator(request, response);
    await selectRadio(page, "Several models");
    await expect(
      page.getByText(/^About 9 live requests to Baseten \(36 at most\).*about \$0\.0\d+ .*takes about 27\.0 s/),
    ).toBeVisible();
    expect(getPostRequests()).toEqual([]);
    await getButton(page, "Run live comparison").click();
    await expect(getRowCells(page, "Source")).toHaveText(["Reported", "–", "Reported"]);
    await expect(getRowCells(page, "Steps").nth(1)).toContainText("No access to this model");
    await expect(getRowCells(page, "Latency without rate-limit waits")).toHaveText([/\d m?s$/, "–", /\d m?s$/]);
    expect(getPostRequests()).toHaveLength(7);

    await getButton(page, "Open in the playground: GLM 5.3").click();
    await expect(page.getByRole("button", { name: /^Turn 2: .*Source Reported;/ })).toBeVisible();
    await getButton(page, "Measure baseline").click();
    await expect(page.getByText("Reported; every tool measured")).toBeVisible();
    await page.getByRole("combobox", { name: "Endpoint" }).selectOption("simulator");
    await expect(getButton(page, "Measure baseline")).toBeDisabled();
  });

  test("keeps the endpoint's prices when another is selected", async ({ page }) => {
    handleRequest = relayToSimulator;
    models = { data: [{ id: "zai-org/GLM-5.3", pricing: { prompt: 0.0001, completion: 0.0001 } }] };
    await page.reload();
    await expect(page.getByText(/^About 5 live requests.*about \$\d\.\d+ /)).not.toContainText("$0.");
    await getButton(page, "Run live comparison").click();
    await expect(getResultsRegion(page).getByRole("status")).toHaveText(/^Every column called/);
    const costs = await getRowCells(page, "Cost of 1,000 runs").allTextContents();
    await page.getByRole("combobox", { name: "Endpoint" }).selectOption("simulator");
    await expect(getButton(page, "Run comparison")).toBeVisible();
    await expect(getRowCells(page, "Cost of 1,000 runs")).toHaveText(costs);
    await expect(getResultsRegion(page).getByText("Prices are from Baseten's model list.")).toBeVisible();

    await getButton(page, "Open in the playground: Deferred").click();
    await page.getByRole("tab", { name: "Cost", exact: true }).click();
    await expect(page.getByRole("textbox", { name: "Input price" })).toHaveValue("100");
  });

  test("waits for the rate limit, and keeps what had finished when it is cancelled", async ({ page }) => {
    handleRequest = (request, response) => relayToSimulator(request, response, { "x-ratelimit-limit-requests": "3" });
    await getButton(page, "Run live comparison").click();
    await expect(page.getByText(/^1 of 2 runs\. Waiting \d+ s for the rate limit\.$/)).toBeVisible();
    await getButton(page, "Cancel").click();
    await expect(getResultsRegion(page).getByText(/^Only 1 of 2 runs were made/)).toBeVisible();
    await expect(getRowCells(page, "Requests")).toHaveText(["3", "–"]);
    expect(getPostRequests()).toHaveLength(3);
  });

  test("cancelling reaches the endpoint", async ({ page }) => {
    handleRequest = () => {};
    await getButton(page, "Run live comparison").click();
    await expect.poll(() => getPostRequests().length).toBe(1);
    await getButton(page, "Cancel").click();
    await getPostRequests()[0].closed;
    await expect(getResultsRegion(page)).toContainText("You stopped this request");
  });
});
