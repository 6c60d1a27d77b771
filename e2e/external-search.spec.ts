import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, expectAccessible, test } from "./fixtures";
import {
  getButton,
  getPromptInput,
  getRegion,
  importCatalog,
  openApp,
  recordRequests,
  selectMenuItem,
} from "./playground";

test.use({ loadsEditor: false });

const createTool = (name, description) => ({ name, description, inputSchema: { type: "object", properties: {} } });
const TOOLS = [createTool("get_weather", "Get the weather in a city."), createTool("pd_trigger", "Starts the rota.")];
const createJsonLinesFile = (name, ...lines) => ({
  name,
  mimeType: "text/plain",
  buffer: Buffer.from(lines.map((line) => JSON.stringify(line)).join("\n")),
});
const getMetricCells = (page, name) => getRegion(page, "Saved queries").getByRole("row", { name }).getByRole("cell");

test("a search URL is scored and used in Step and Present, a failure waits for Retry, and a reload keeps only its rankings", async ({
  page,
}) => {
  const searchRequests = [];
  let isBroken = false;
  let toolName = "get_weather";
  const server = createServer(async (request, response) => {
    response.writeHead(200, { "access-control-allow-origin": "*", "access-control-allow-headers": "*" });
    if (request.method === "POST") searchRequests.push({ ...(await json(request)), key: request.headers["x-key"] });
    response.end(isBroken ? "<html>" : JSON.stringify({ tools: [toolName] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    await page.goto("/search");
    await importCatalog(page, JSON.stringify(TOOLS));
    await page
      .getByLabel("Query file")
      .setInputFiles(createJsonLinesFile("q.jsonl", { query: "wake someone", gold: ["pd_trigger"] }));
    await getButton(page, "Add your search").click();
    await page.getByRole("textbox", { name: "Search URL" }).fill(`http://127.0.0.1:${server.address().port}/`);
    await page.getByRole("textbox", { name: "Headers" }).fill("X-Key: SECRET");
    await expectAccessible(page);
    await getButton(page, "Use this URL").click();
    await expect(getMetricCells(page, "Your search").first()).toHaveText("0.0%");
    toolName = "pd_trigger";
    await getButton(page, "Ask again").click();
    await expect(getMetricCells(page, "Your search").first()).toHaveText("100.0%");
    await expect(getRegion(page, "Your search")).toContainText("pd_trigger");
    expect(searchRequests).toContainEqual({ query: "wake someone", limit: 5, key: "SECRET" });

    await page.getByRole("combobox", { name: "Search strategy" }).selectOption("url");
    await page.getByRole("link", { name: "Playground", exact: true }).click();
    await getPromptInput(page).fill("What's the weather in Oslo?");
    const requests = recordRequests(page);
    isBroken = true;
    await getButton(page, "Run to end").click();
    const failed = page.getByRole("group", { name: "Your search failed" });
    await expect(failed).toContainText("text that is not JSON");
    expect(requests).toHaveLength(1);
    await expect(getButton(page, "Step")).toBeEnabled();
    isBroken = false;
    await getButton(failed, "Retry").click();
    await expect(getRegion(page, "Run").getByRole("checkbox", { name: "pd_trigger" })).toBeChecked();
    await getButton(page, "Step").click();
    await expect.poll(() => requests[1]).toMatch(/"tool_name":\s*"pd_trigger"/);
    await expect(getButton(page, "Stop")).toBeHidden();

    await getButton(page, "Start over").click();
    await getButton(page, "Present").click();
    const presentation = page.getByRole("dialog", { name: "Present" });
    for (const title of ["Without deferring", "Defer the schemas"]) {
      await expect(presentation.getByRole("heading", { level: 2 })).toHaveText(title);
      await page.keyboard.press("ArrowRight");
    }
    await expect(presentation).toContainText("the app finds pd_trigger");
    await page.keyboard.press("Escape");
    await expect(presentation).toBeHidden();

    // This ranking has not been sent yet.
    const callCount = searchRequests.length;
    await page.reload();
    await expect(getRegion(page, "Run").getByRole("checkbox", { name: "pd_trigger" }).first()).toBeChecked();
    await selectMenuItem(page, "Search lab");
    await expect(getButton(page, "Add your search")).toBeVisible();
    expect(searchRequests).toHaveLength(callCount);
  } finally {
    server.close();
  }
});

test("a results file and an agent's own results are scored, and fit a phone", async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await page.goto("/search");
  await importCatalog(page, JSON.stringify(TOOLS));
  const queries = [
    { query: "rain", gold: ["get_weather"], returned: [] },
    { query: "rota", gold: ["pd_trigger"] },
  ];
  await page.getByLabel("Query file").setInputFiles(createJsonLinesFile("q.jsonl", ...queries));
  await getButton(page, "Add your search").click();
  await page
    .getByLabel("Results file")
    .setInputFiles(
      createJsonLinesFile("r.jsonl", { query: "rain", tools: ["get_weather"] }, { query: "rota", tools: ["pager"] }),
    );
  await expect(getMetricCells(page, "Your search")).toHaveText(["50.0%", "50.0%", "–", "0.5", /\d/]);
  await expect(getRegion(page, "Saved queries")).toContainText("It returned pager, which the catalog does not have.");
  await expect(getRegion(page, "Saved queries")).toContainText("the agent’s own results, its recall is 0.0%");
  const table = page.getByRole("group", { name: "Results by strategy" });
  expect(await table.evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
  await expectAccessible(page);
});

test("a paste is given a server, which can be renamed, and skipped entries stay listed", async ({ page }) => {
  await openApp(page);
  await getButton(page, "Import").click();
  await page.getByRole("textbox", { name: "Tool catalog" }).fill(JSON.stringify([...TOOLS, 7]));
  await page.getByRole("textbox", { name: "Server name" }).fill("ops");
  await getButton(page, "Replace catalog").click();
  await getButton(page, "Rename server ops").click();
  await page.getByRole("textbox", { name: "Server name" }).fill("oncall");
  await page.keyboard.press("Enter");
  await expect(getButton(page, "Rename server oncall")).toBeAttached();
  await getRegion(page, "Catalog").getByRole("tab", { name: "Problems" }).click();
  await expect(getRegion(page, "Catalog")).toContainText("Entry 3 was set aside");
});
