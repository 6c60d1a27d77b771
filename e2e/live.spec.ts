import { createReplyBody } from "@/lib/core/run/testing/create-reply-body";
import { startEndpoint } from "../lib/server/testing/start-endpoint";
import { expect, test } from "./fixtures";
import { clickAndAwaitResponse, getButton, getRegion, getTurnCard, openApp, runToEnd } from "./playground";
import { startApp } from "./start-app";

test.use({ loadsEditor: false });

// The "live" endpoint here is a loopback server with responses scripted by each test.

const MODELS = {
  data: [{ id: "zai-org/GLM-5.3", pricing: { prompt: "0.000002", completion: "0.000008" } }, { id: "acme/listed" }],
};
const SEARCH = { calls: [{ name: "tool_search", args: '{"query":"create_refund"}' }] };
const REFUND = { calls: [{ name: "create_refund", args: '{"order_id":"4812"}' }] };

let responseHandlers = [];
let endpoint;
let app;

const getPostRequests = () => endpoint.requests.filter(({ method }) => method === "POST");
const getRequestBody = (index) => JSON.parse(getPostRequests().at(index).body);
const createReplyHandler = (reply) => (response) =>
  response.setHeader("content-type", "application/json").end(JSON.stringify(createReplyBody("chat", reply)));
const createErrorHandler =
  (status, text, headers = {}) =>
  (response) =>
    response.writeHead(status, headers).end(text);
const formatChunkEvent = (delta, finish_reason = null, usage = undefined) =>
  `data: ${JSON.stringify({ choices: [{ delta, finish_reason }], usage })}\n\n`;
const startEventStream = (response, headers = {}) =>
  response.writeHead(200, { "content-type": "text/event-stream", ...headers });
const chooseBaseten = (page) => page.getByRole("combobox", { name: "Endpoint" }).selectOption("baseten");

test.beforeAll(async () => {
  endpoint = await startEndpoint(({ method }, response) =>
    method === "GET" ? response.end(JSON.stringify(MODELS)) : responseHandlers.shift()(response),
  );
  app = await startApp({ BASETEN_API_KEY: "marker-key", BASETEN_BASE_URL: endpoint.url });
});
test.afterAll(() => Promise.all([app.stop(), endpoint.stop()]));

async function openLiveEndpoint(page, ...replies) {
  responseHandlers = replies;
  endpoint.requests.length = 0;
  await openApp(page, `${app.url}/#token=${app.token}`);
  await chooseBaseten(page);
}

test("with no key, the picker says what to set", async ({ page }) => {
  await openApp(page);
  await chooseBaseten(page);
  await expect(page.getByText(/has no key\. Set BASETEN_API_KEY/)).toBeVisible();
  await expect(page.getByText("Not ready", { exact: true })).toBeVisible();
  await getButton(page, "Use the simulator").click();
  await expect(page.getByRole("combobox", { name: "Endpoint" })).toHaveValue("simulator");
});

test("with no access token on the server, the picker says how to get one", async ({ page }) => {
  const baseten = { id: "baseten", name: "Baseten", provider: "baseten", hasKey: true };
  await page.route("**/api/status", (route) => route.fulfill({ json: { access: "off", endpoints: [baseten] } }));
  await openApp(page);
  await chooseBaseten(page);
  await expect(page.getByText(/Live calls are off.*DEFERLAB_ACCESS_TOKEN/)).toBeVisible();
});

test("a visitor unlocks with the token, and a rejected key is named", async ({ page }) => {
  responseHandlers = [createErrorHandler(401, '{"error":"invalid key marker-key"}')];
  endpoint.requests.length = 0;
  await openApp(page, app.url);
  await chooseBaseten(page);
  await getButton(page, "Step").click();
  await expect(page.getByText("nothing was sent")).toBeVisible();
  await page.getByLabel("Access token").fill("wrong");
  await getButton(page, "Unlock").click();
  await expect(page.getByRole("alert").filter({ hasText: "did not accept that token" })).toBeVisible();
  expect(endpoint.requests).toEqual([]);

  await page.getByLabel("Access token").fill(app.token);
  await getButton(page, "Unlock").click();
  await expect(page.getByRole("option", { name: "acme/listed" })).toBeAttached();
  await expect(page.getByText("nothing was sent")).toBeHidden();
  await page.reload();
  await clickAndAwaitResponse(page);
  await expect(page.getByText("Baseten rejected the key")).toBeVisible();
  await expect(getTurnCard(page, 1)).toContainText("invalid key");
  await expect(page.locator("body")).not.toContainText("marker-key");
});

test("the printed address unlocks a tab that is already open", async ({ page }) => {
  await openApp(page, app.url);
  await expect(page.getByRole("option", { name: "Baseten (locked)" })).toBeAttached();
  await page.goto(`${app.url}/#token=${app.token}`);
  await expect(page.getByRole("option", { name: "Baseten", exact: true })).toBeAttached();
  expect(page.url()).not.toContain("token");
});

test("a stream appears as it arrives, and its turn shows the usage that the endpoint reported", async ({ page }) => {
  let stream;
  const headers = { "x-baseten-request-id": "req-77", "x-ratelimit-remaining-requests": "14" };
  await openLiveEndpoint(
    page,
    (response) =>
      (stream = startEventStream(response, headers)).write(
        formatChunkEvent({ reasoning_content: "Let me think" }, null, { prompt_tokens: 2000 }),
      ),
    createReplyHandler({ text: "Fine." }),
  );
  expect(page.url()).not.toContain("token");
  await getButton(page, "Step").click();
  await expect(getTurnCard(page, 1)).toContainText("Let me think");
  stream.write(formatChunkEvent({ content: "Which charge" }));
  await expect(getTurnCard(page, 1)).toContainText("Which charge");
  stream.end(formatChunkEvent({ content: "?" }, "stop", { prompt_tokens: 2000, completion_tokens: 9 }));
  await expect(getTurnCard(page, 1)).toContainText(
    /asks a question.*2,000 prompt tokens.*HTTP 200.*req-77 · 14 requests left/s,
  );
  await expect(getRegion(page, "Tokens")).toContainText("Reported");
  expect(getRequestBody(0)).toMatchObject({ stream: true, stream_options: { include_usage: true } });

  await getButton(page, "Reply").click();
  await page.keyboard.type("The second.");
  await clickAndAwaitResponse(page);
  expect(getRequestBody(1).messages.slice(-2)).toMatchObject([
    { reasoning_content: "Let me think" },
    { content: "The second." },
  ]);
  expect(new Set(getPostRequests().map((request) => request.headers["x-session-affinity"])).size).toBe(1);
});

test("Stop reaches the endpoint, and the turn keeps what had arrived", async ({ page }) => {
  await openLiveEndpoint(page, (response) => startEventStream(response).write(formatChunkEvent({ content: "Slowly" })));
  await getButton(page, "Step").click();
  await expect(getTurnCard(page, 1)).toContainText("Slowly");
  await getButton(page, "Stop").click();
  await getPostRequests()[0].closed;
  await expect(getTurnCard(page, 1)).toContainText(/You stopped this request.*Slowly/s);
});

test("a reload in mid-stream keeps what had arrived, marked, in a run and in a comparison", async ({ page }) => {
  await openLiveEndpoint(
    page,
    ...Array(2).fill((response) => startEventStream(response).write(formatChunkEvent({ content: "Slowly" }))),
  );
  await getButton(page, "Step").click();
  await expect(getTurnCard(page, 1)).toContainText("Slowly");
  await page.reload();
  await expect(getTurnCard(page, 1)).toContainText(/The page closed before the reply ended.*Slowly/s);

  await page.getByRole("link", { name: "Decide" }).click();
  await getButton(page, "Run live comparison").click();
  await expect.poll(() => getPostRequests().length).toBe(2);
  await page.reload();
  await expect(getRegion(page, "Results")).toContainText("The page closed before the reply ended");
});

test("a task that calls the live endpoint can be stopped from another page", async ({ page }) => {
  await openLiveEndpoint(
    page,
    (response) => startEventStream(response).write(formatChunkEvent({ content: "Slowly" })),
    () => {},
  );
  await page.getByRole("link", { name: "Decide" }).click();
  await getButton(page, "Run live comparison").click();
  await expect.poll(() => getPostRequests().length).toBe(1);
  await page.getByRole("link", { name: "Model support" }).click();
  const comparing = page.getByRole("group", { name: "Comparing on Baseten" });
  await expect(comparing).toContainText("0 of 2 runs");
  await getButton(comparing, "Stop").click();
  await getPostRequests()[0].closed;

  await page.getByRole("button", { name: /^Probe all/ }).click();
  await getButton(page, "Start probing").click();
  await expect.poll(() => getPostRequests().length).toBe(2);
  await page.getByRole("link", { name: "Decide" }).click();
  await expect(getRegion(page, "Results")).toContainText("You stopped this request");
  const probing = page.getByRole("group", { name: "Probing on Baseten" });
  await getButton(probing, "Stop").click();
  await getPostRequests()[1].closed;
  await expect(probing).toBeHidden();
  expect(getPostRequests()).toHaveLength(2);
});

test("a simulated run streams when continued live, and a 403 is attributed to the model, not the key", async ({
  page,
}) => {
  await openLiveEndpoint(page, createErrorHandler(403, '{"error":"no access"}'));
  await page.getByRole("combobox", { name: "Endpoint" }).selectOption("simulator");
  await clickAndAwaitResponse(page);
  await chooseBaseten(page);
  await clickAndAwaitResponse(page);
  expect(getRequestBody(0)).toMatchObject({ stream: true, stream_options: { include_usage: true } });
  await expect(getTurnCard(page, 2)).toContainText("refused this key for GLM 5.3");
  await expect(page.getByText("rejected the key")).toBeHidden();
});

test("Step waits for a rate limit, over a reload too, and a hung baseline can be cancelled", async ({ page }) => {
  const rateLimited = createErrorHandler(429, '{"error":"slow down"}', { "retry-after": "3600" });
  await openLiveEndpoint(page, () => {}, rateLimited, rateLimited, rateLimited);
  await getButton(page, "Measure baseline").click();
  await expect.poll(() => getPostRequests().length).toBe(1);
  await getButton(page, "Cancel").click();
  await getPostRequests()[0].closed;
  await expect(getButton(page, "Measure baseline")).toBeVisible();

  await clickAndAwaitResponse(page);
  await getButton(page, "Step").click();
  await expect(getRegion(page, "Run")).toContainText(/Waiting (1 h|5\d min), as the endpoint asked/);
  await getButton(page, "Stop").click();
  await expect(getTurnCard(page, 1)).toContainText("slow down");

  await page.reload();
  await expect(page.getByRole("button", { name: /Retry in (1 h|5\d min)/ })).toBeDisabled();
  await getButton(page, "Step").click();
  await expect(getRegion(page, "Run")).toContainText(/Waiting (1 h|5\d min), as the endpoint asked/);
  expect(getPostRequests()).toHaveLength(2);
  const sendAnyway = getButton(page, "Send anyway");
  await sendAnyway.last().click();
  await expect.poll(() => getPostRequests().length).toBe(3);
  await expect(getButton(page, "Stop")).toBeHidden();
  await sendAnyway.click();
  await expect.poll(() => getPostRequests().length).toBe(4);
});

test("errors are shown in full, a 429 is counted down, and nothing is retried automatically", async ({ page }) => {
  const truncatedCall = formatChunkEvent({
    tool_calls: [{ index: 0, id: "c", function: { name: "tool_search", arguments: '{"que' } }],
  });
  await openLiveEndpoint(
    page,
    createErrorHandler(429, '{"error":"slow down"}', { "retry-after": "4" }),
    createErrorHandler(502, "<html><title>Bad Gateway</title><script>alert(1)</script></html>", {
      "content-type": "text/html",
    }),
    (response) => startEventStream(response).end(truncatedCall),
  );
  await runToEnd(page);
  await expect(page.getByRole("button", { name: /Retry in \d s/ })).toBeDisabled();
  await expect(getTurnCard(page, 1)).toContainText("slow down");
  await expect(getButton(page, "Retry")).toBeEnabled();
  expect(getPostRequests()).toHaveLength(1);
  await clickAndAwaitResponse(page, "Retry");
  await page.getByText("The whole response").click();
  await expect(getTurnCard(page, 1)).toContainText("<script>alert(1)</script>");
  await clickAndAwaitResponse(page, "Retry");
  await expect(getTurnCard(page, 1)).toContainText("The reply was cut off");
  await expect(getTurnCard(page, 2)).toBeHidden();
  expect(getPostRequests()).toHaveLength(3);
});

test("Run to end pauses for a result that the user has not given", async ({ page }) => {
  await openLiveEndpoint(
    page,
    createReplyHandler(SEARCH),
    createReplyHandler(REFUND),
    createReplyHandler(REFUND),
    createReplyHandler({ text: "Done." }),
  );
  await runToEnd(page);
  await expect(page.getByText("Paused so that you can enter")).toBeVisible();
  expect(getPostRequests()).toHaveLength(2);
  await page.getByRole("textbox", { name: "Result of create_refund" }).fill("refunded");
  await runToEnd(page);
  await expect(page.getByText("Written earlier, for the same arguments")).toBeVisible();
  expect(getPostRequests()).toHaveLength(3);
  await clickAndAwaitResponse(page, "Keep going");
  await expect(getTurnCard(page, 4)).toContainText("Done.");
});

const unmatchedSearch = createReplyHandler({ calls: [{ name: "tool_search", args: '{"query":"pizza"}' }] });
const UNEXPECTED_REPLY_CASES = [
  [
    "The model answered without searching",
    [createReplyHandler({ text: "I cannot." })],
    "Require a call and retry",
    /"tool_choice": "required"/,
  ],
  [
    "The model spent the output cap on reasoning",
    [createReplyHandler({ reasoning: "Hmm", capped: true })],
    "Raise the cap to 8,192 and retry",
    /"max_tokens": 8192/,
  ],
  [
    "The model called a tool that is not loaded",
    [unmatchedSearch, createReplyHandler(REFUND)],
    "Load create_refund and retry",
    /"tool_name": "create_refund"/,
  ],
  [
    "The model keeps searching",
    [unmatchedSearch, unmatchedSearch, unmatchedSearch],
    "Tell it to stop searching",
    /Stop searching/,
  ],
];

for (const [title, replies, actionLabel, expectedBody] of UNEXPECTED_REPLY_CASES) {
  test(`${title}: the run reports it and offers a recovery action`, async ({ page }) => {
    await openLiveEndpoint(page, ...replies, createReplyHandler({ text: "Done." }));
    await runToEnd(page);
    await expect(getTurnCard(page, replies.length)).toContainText(title);
    await clickAndAwaitResponse(page, actionLabel);
    expect(getPostRequests().at(-1).body.toString()).toMatch(expectedBody);
    await expect(getRegion(page, "Run")).toContainText("Done.");
  });
}
