import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { PRICE_LIST, withListPrices } from "./list-prices";
import { getProvider } from "./providers";
import { selectDeferringModel } from "./target";

it("dates the installed price list", () => {
  const { version } = JSON.parse(readFileSync("node_modules/@pydantic/genai-prices/package.json", "utf8"));
  expect(version).toBe(PRICE_LIST.version);
});

it.each(["anthropic", "openai"])("prices each of %s's models, all of which defer", async (provider) => {
  for (const { slug } of getProvider(provider).models) {
    const { prices, contextTokens } = await withListPrices({}, slug, provider);
    expect(prices.cached).toBeLessThan(prices.input);
    expect(contextTokens).toBeGreaterThan(100_000);
    expect(selectDeferringModel({ provider }, slug, "chat")).toMatchObject({ model: slug });
  }
});

it("has a long prompt's tier, and prefers the endpoint's prices", async () => {
  expect((await withListPrices({}, "openai/gpt-5.4", "gateway")).prices).toMatchObject({
    ...{ input: 2.5, cached: 0.25, output: 15 },
    long: { above: 272_000, input: 5, cached: 0.5, output: 22.5 },
    serviceTiers: { flex: { input: 1.25, cached: 0.13, output: 7.5 }, priority: { input: 5 } },
    toolFees: { web_search: 10, file_search: 2.5 },
  });
  const endpointMetadata = { prices: { input: 1, cached: 1, output: 1 } };
  expect(await withListPrices(endpointMetadata, "gpt-5.4", "gateway")).toBe(endpointMetadata);
  expect(await withListPrices({}, "my-llama", "vllm")).toEqual({});
});

it.each([
  ["anthropic", "zai-org/GLM-5.3", "claude-sonnet-5-6", "messages"],
  ["anthropic", "claude-haiku-4-5", "claude-haiku-4-5", "messages"],
  ["openai", "claude-sonnet-5", "gpt-6.2-sol", "responses"],
  ["baseten", "gpt-5.4", "zai-org/GLM-5.3", "chat"],
  ["baseten", "zai-org/GLM-5.2", "zai-org/GLM-5.2", "chat"],
  ["gateway", "gpt-5.4", "gpt-5.4", "chat"],
])("on %s, %s on Chat Completions becomes %s on %s", (provider, from, model, surface) => {
  expect(selectDeferringModel({ provider }, from, "chat")).toEqual({ model, surface });
});
