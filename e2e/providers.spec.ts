import { startEndpoint } from "../lib/server/testing/start-endpoint";
import { createStrictProvider } from "../lib/server/testing/strict-providers";
import { expect, test } from "./fixtures";
import { getButton, getTurnCard, openApp, runToEnd } from "./playground";
import { startApp } from "./start-app";

test.use({ loadsEditor: false });

test("choosing Anthropic gives a run that works there, priced, and a baseline that is counted free", async ({
  page,
}) => {
  const createReply = (content, input_tokens) => ({
    role: "assistant",
    content: [content],
    usage: { input_tokens, output_tokens: 20 },
  });
  const createToolUse = (name, input) => ({ type: "tool_use", id: `toolu_${name}`, name, input });
  const endpoint = await startEndpoint(
    createStrictProvider("anthropic", [
      { ...createReply({ type: "text", text: "One moment." }, 1900), stop_reason: "pause_turn" },
      createReply(createToolUse("tool_search", { query: "refund" }), 2000),
      createReply(createToolUse("create_refund", {}), 3000),
      createReply({ type: "text", text: "Refunded." }, 3200),
      { input_tokens: 23_456 },
    ]),
  );
  const endpoints = [{ id: "anthropic", provider: "anthropic", url: endpoint.url, keyVariable: "STAND_IN_KEY" }];
  const app = await startApp({ STAND_IN_KEY: "marker-key", DEFERLAB_ENDPOINTS: JSON.stringify(endpoints) });
  try {
    await openApp(page, `${app.url}/#token=${app.token}`);
    await page.getByRole("combobox", { name: "Endpoint" }).selectOption("anthropic");
    await expect(page.getByRole("combobox", { name: "Model" })).toHaveValue("claude-sonnet-5-6");
    await getButton(page, "Run to end").click();
    await expect(page.getByRole("textbox", { name: "Result of create_refund" })).toBeVisible();
    await expect(getTurnCard(page, 1)).toContainText("The endpoint pauses");
    await getButton(page, "Step").click();
    await expect(page.getByRole("region", { name: "Run" }).getByText("Refunded.")).toBeVisible();
    await page.getByRole("tab", { name: "Model's view" }).click();
    await expect(page.getByRole("group", { name: "Reported total" })).toContainText("3,200");

    const tokens = page.getByRole("region", { name: "Tokens" });
    await expect(tokens.getByText(/which counts tokens at no charge/)).toBeVisible();
    await getButton(page, "Measure baseline").click();
    await expect(tokens.getByText(/measured \(anthropic\) at 23,456 tokens/)).toBeVisible();
    expect(endpoint.requests.at(-1).url).toBe("/v1/messages/count_tokens");
    await tokens.getByRole("tab", { name: "Cost" }).click();
    await expect(tokens.getByText(/genai-prices, 7 January 2027/).first()).toBeAttached();
  } finally {
    await Promise.all([app.stop(), endpoint.stop()]);
  }
});

for (const [label, surface] of [
  ["Claude Sonnet 5", "Messages"],
  ["GPT-5.4", "Responses"],
]) {
  test(`the simulator emulates ${label}, and its hosted search`, async ({ page }) => {
    await openApp(page);
    await page.getByRole("combobox", { name: "Model", exact: true }).selectOption({ label });
    await expect(page.getByRole("radio", { name: surface })).toBeChecked();
    await page.getByRole("combobox", { name: "Method" }).selectOption({ label: "Hosted search" });
    await runToEnd(page);
    await expect(getTurnCard(page, 1)).toContainText("The model searches and calls a loaded tool");
    await expect(getTurnCard(page, 2)).toContainText("I called create_refund");
  });
}
