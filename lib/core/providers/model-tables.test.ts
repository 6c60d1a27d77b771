import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { CLAUDE_MODELS } from "./claude-models";
import { GPT_MODELS } from "./gpt-models";
import { withListPrices } from "./list-prices";
import { findVendorModel } from "./providers";

function readUnionMembers(file, typeName) {
  const declaration = new RegExp(`^export type ${typeName} = (.*)`, "m").exec(readFileSync(file, "utf8"))[1];
  return Array.from(declaration.matchAll(/'([^']+)'/g), ([, slug]) => slug);
}

const claudeSlugs = readUnionMembers("node_modules/@anthropic-ai/sdk/resources/messages/messages.d.ts", "Model");
// The audio models take no tools in text conversations.
const gptSlugs = readUnionMembers("node_modules/openai/resources/shared.d.ts", "ChatModel").filter(
  (slug) => !slug.startsWith("gpt-audio"),
);

test.each([
  ["Anthropic", claudeSlugs, CLAUDE_MODELS],
  ["OpenAI", gptSlugs, GPT_MODELS],
])("the table has a row for every model that %s's SDK lists", (_, slugs, rows) => {
  expect(slugs.length).toBeGreaterThan(10);
  expect(slugs.filter((slug) => !rows.includes(findVendorModel(slug)))).toEqual([]);
});

test("every listed model that can defer has a price with a source", async () => {
  for (const slug of [...claudeSlugs, ...gptSlugs].filter((each) => findVendorModel(each).defers)) {
    const { prices, pricesFrom } = await withListPrices({}, slug, "gateway");
    expect(prices?.input, slug).toBeGreaterThan(0);
    expect(pricesFrom).toMatch(/20\d\d/);
  }
});

test.each([
  ["claude-sonnet-4-5-20250929", "Claude Sonnet 4.5"],
  ["claude-sonnet-4-20250514", "Claude Sonnet 4"],
  ["claude-sonnet-4-0", "Claude Sonnet 4"],
  ["claude-opus-5@20260601", "Claude Opus 5"],
  ["anthropic/claude-opus-5.5", "Claude Opus 5.5"],
  ["eu.anthropic.claude-haiku-4-5-20251001-v1:0", "Claude Haiku 4.5"],
  ["claude-opus-5-6[1m]", "Claude Opus 5.6"],
  ["claude-3-5-haiku-latest", "Claude 3.5 Haiku"],
  ["claude-opus-5-9", "Claude"],
  ["gpt-5-2025-08-07", "GPT-5"],
  ["openai/gpt-5.4-mini", "GPT-5.4 mini"],
  ["ft:gpt-4o-mini-2024-07-18:acme::1", "GPT-4o mini"],
  ["gpt-5.9", "GPT"],
  ["openai/gpt-oss-120b", undefined],
])("%s has the row %s", (slug, name) => {
  expect(findVendorModel(slug)?.name).toBe(name);
});

test.each([
  ["us.anthropic.claude-opus-5-6", "bedrock", 4.4],
  ["global.anthropic.claude-opus-5-6", "bedrock", 4],
  ["claude-opus-5-6", "vertex", 4],
  ["gpt-6.3-astra", "azure", 8],
  ["anthropic/claude-sonnet-5.6", "openrouter", 2],
  ["zai-org/GLM-5.5", "baseten", 0.7],
  ["claude-opus-5-9", "anthropic", undefined],
  ["claude-fable-5-9", "anthropic", undefined],
  ["gpt-5.9", "openai", undefined],
])("%s on %s has the input price %s", async (slug, provider, input) => {
  expect((await withListPrices({}, slug, provider)).prices?.input).toBe(input);
});
