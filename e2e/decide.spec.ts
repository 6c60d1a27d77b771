import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { expect, expectAccessible, test } from "./fixtures";
import { getButton, getRegion, openApp, runToEnd } from "./playground";

test.use({ loadsEditor: false });

const openDecide = (page) => page.getByRole("link", { name: "Decide", exact: true }).click();
const getAnswer = (page) => page.getByRole("group", { name: "Answer" });
const getField = (page, name) => page.getByRole("textbox", { name, exact: true });
const expand = (page, name) => page.locator("summary", { hasText: name }).click();

async function downloadText(page, buttonName) {
  const [file] = await Promise.all([page.waitForEvent("download"), getButton(page, buttonName).click()]);
  return readFileSync(await file.path(), "utf8");
}

test("the answer follows its assumptions, and its config is applied and downloaded", async ({ page }) => {
  await openApp(page);
  await runToEnd(page);
  await page.getByRole("link", { name: "Should I defer?" }).click();
  await expect(getAnswer(page)).toContainText(/^Defer your tools\..*the calls of this run/);
  await expand(page, "Assumptions");
  await expect(getField(page, "Searches")).toHaveAccessibleDescription("From simulated turns");
  await getField(page, "Searches").fill("40");
  await expect(getAnswer(page)).toContainText("Do not defer.");
  await getButton(page, "Reset assumptions").click();
  await expect(page.getByText("5, limited by requests")).toBeVisible();
  await getField(page, "Tokens a minute").fill("10k");
  await expect(page.getByText("none, since one request is over the token limit")).toBeVisible();

  const buffer = Buffer.from("tool,count\ncreate_refund,90\nget_order,1\n");
  await page.getByLabel("Open a CSV of call counts").setInputFiles({ name: "calls.csv", mimeType: "text/csv", buffer });
  await expect(getRegion(page, "Recommended config")).toContainText("create_refund, sent with every request");
  const answer = await getAnswer(page).locator("p").first().textContent();
  await getButton(page, "Apply to the playground").click();
  await expect(getAnswer(page)).toContainText(`the calls of an earlier run`);
  await expect(getAnswer(page)).toContainText(answer);
  const config = JSON.parse(await downloadText(page, "Download deferlab.config.json"));
  expect(config).toMatchObject({
    surface: "chat",
    method: "native",
    upFront: ["create_refund", "get_order", "get_ticket"],
  });
  await expectAccessible(page);
});

test("the up-front choices outlast Use: Every tool, and an index changes nothing else", async ({ page }) => {
  await openApp(page);
  await getButton(page, "create_refund: deferred").click();
  await openDecide(page);
  await getButton(page, "Use: Every tool").click();
  await expect(getButton(page, "Undo")).toBeVisible();
  await getButton(page, "Use: Growing list").click();
  await expand(page, "Tool index levels");
  await getButton(page, "Use: Servers").click();
  await expect(page.getByRole("combobox", { name: "Method" })).toHaveValue("growing-list");
  await page.getByRole("link", { name: "Playground", exact: true }).click();
  await expect(getButton(page, "create_refund: up front")).toBeVisible();
  await expect(getRegion(page, "Catalog")).toContainText("81 of 84 deferred");
});

test("the download and the Markdown have the page's answer and monthly costs", async ({ page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.goto("/decide");
  await getField(page, "Conversations a month").fill("2m");
  await expand(page, "Add models");
  await page.getByRole("checkbox", { name: "Claude Sonnet 5", exact: true }).check();
  const getCostTable = (scope) => getRegion(scope, "Cost of 2,000,000 conversations a month").getByRole("table");
  await expect(getCostTable(page)).toContainText(/Claude Sonnet 5\$[\d,]+ to .* on Messages/);
  const answer = await getAnswer(page).locator("p").first().textContent();
  await getButton(page, "Copy the decision as Markdown").click();
  await expect(getButton(page, "Copied")).toBeVisible();
  expect((await page.evaluate(() => navigator.clipboard.readText())).replaceAll("**", "")).toContain(answer);

  const [costs, html] = [await getCostTable(page).textContent(), await downloadText(page, "Download a decision")];
  const sheet = await context.newPage();
  await sheet.setContent(html);
  await expect(getAnswer(sheet)).toContainText(answer);
  await expect(getCostTable(sheet)).toHaveText(costs);
  await expect(sheet.getByRole("heading").last()).toHaveText("Next step");
  for (const format of ["A4", "Letter"]) {
    expect((await sheet.pdf({ format })).toString("latin1").match(/\/Type \/Page\b/g)).toHaveLength(1);
  }
});

test("a decision scores the user's own search, and holds neither its URL nor its headers", async ({ page }) => {
  const server = createServer(async (request, response) => {
    response.writeHead(200, { "access-control-allow-origin": "*", "access-control-allow-headers": "*" });
    const { query } = request.method === "POST" ? ((await json(request)) as { query: string }) : { query: "" };
    response.end(query === "Track a parcel" ? "<html>" : '{"tools":["void_invoice"]}');
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const createFile = (name, text) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
  async function downloadDecision() {
    await openDecide(page);
    const [saved] = await Promise.all([page.waitForEvent("download"), getButton(page, "Download a decision").click()]);
    await page.getByRole("link", { name: "Search lab" }).click();
    return readFileSync(await saved.path(), "utf8");
  }
  try {
    await page.goto("/search");
    const queries = "query,gold\nRefund a charge,create_refund\nLullaby,void_invoice\nTrack a parcel,track_shipment\n";
    await page.getByLabel("Query file").setInputFiles(createFile("queries.csv", queries));
    await expect(page.getByText("Read 3 queries from queries.csv.")).toBeVisible();
    await getButton(page, "Add your search").click();
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/secret-marker`;
    await page.getByRole("textbox", { name: "Search URL" }).fill(url);
    await page.getByRole("textbox", { name: "Headers" }).fill("X-Key: secret-marker");
    await getButton(page, "Use this URL").click();
    const byUrl = await downloadDecision();
    expect(byUrl).toContain("Recall is 50.0% for your own search, measured on 2 saved queries.");
    expect(byUrl).toContain("1 more could not be scored.");
    expect(byUrl).toContain("“Refund a charge” misses create_refund");

    await getButton(page, "Change your search").click();
    await page
      .getByLabel("Results file")
      .setInputFiles(createFile("secret-marker.jsonl", '{"query":"Other","tools":[]}'));
    await expect(page.getByRole("dialog")).toBeHidden();
    const byFile = await downloadDecision();
    expect(byFile).toContain("no query could be scored for your own search.");
    expect(byUrl + byFile).not.toMatch(/secret-marker|127\.0\.0\.1|X-Key|built-in/);
  } finally {
    server.close();
  }
});
