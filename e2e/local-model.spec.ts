import { LOCAL_SLUG, startLocalModel, writeCall, writeChunk } from "../lib/server/testing/start-local-model";
import { expect, test } from "./fixtures";
import { getButton, getTurnCard, openApp } from "./playground";
import { startApp } from "./start-app";

test.use({ loadsEditor: false });

const getEndpointPicker = (page) => page.getByRole("combobox", { name: "Endpoint" });

test("with no endpoint set, the picker says how to add one", async ({ page }) => {
  await openApp(page);
  await expect(getEndpointPicker(page)).toContainText("--local-model URL");
});

test("a local model's reply streams, is labeled, and can be stopped", async ({ page }) => {
  const server = await startLocalModel((response, { messages }) =>
    messages.at(-1).role === "user"
      ? writeCall(response, "tool_search", '{"query": "refund"}')
      : writeChunk(response, { content: "Let me think" }),
  );
  const app = await startApp({}, ["--local-model", server.url, "--endpoint", `mock=${server.url}`]);
  try {
    await openApp(page, `${app.url}/#token=${app.token}`);
    await expect(getEndpointPicker(page).locator("option")).toHaveText([
      "Simulator",
      "Local model",
      /^Baseten/,
      "mock",
    ]);
    await getEndpointPicker(page).selectOption("Local model");
    await expect(page.getByRole("combobox", { name: "Model" })).toHaveValue(LOCAL_SLUG);
    await getButton(page, "Run to end").click();
    await expect(page.getByRole("region", { name: "Run" }).getByText("Let me think")).toBeVisible();
    await expect(getTurnCard(page, 1)).toContainText("real local model, simulated server and usage");
    await getButton(page, "Stop").click();
    await server.requests.at(-1).closed;
  } finally {
    await Promise.all([app.stop(), server.stop()]);
  }
});
