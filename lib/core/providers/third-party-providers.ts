import { anthropic } from "./anthropic";
import { baseten } from "./baseten";
import { openai } from "./openai";
import type { Provider } from "./provider";

/** The model's chat template decides whether references work, so nothing is known until a probe. */
const unverified: Omit<Provider, "name"> = {
  models: [],
  getSupport: () => "unverified",
  getCachePolicy: baseten.getCachePolicy,
  flagOn: baseten.flagOn,
  readsBetas: true,
};

export const vllm: Provider = { ...unverified, name: "vLLM", readsNestedFlag: true };
export const sglang: Provider = { ...vllm, name: "SGLang" };

export const gateway: Provider = {
  ...unverified,
  name: "a gateway",
  forwards: true,
  // A closed model's slug after its maker's name, or an open one's without the publisher that Baseten puts first.
  slugs: /\/(claude-|gpt-(?!oss)|o\d+(-|$))|^(deepseek|glm|kimi)-[^/]*$/i,
};

/** A reseller has no models of its own, and offers no free token counting that Deferlab can call. */
const RESOLD = { findModel: undefined, slugs: undefined, countsOn: undefined };

export const bedrock: Provider = {
  ...anthropic,
  ...RESOLD,
  name: "Amazon Bedrock",
  follows: "anthropic",
  priceListId: "aws",
  urls: /\/model\/[^/]+\/invoke|^bedrock-[^/]+\/anthropic\//,
  slugs: /^([\w-]+\.)?anthropic\.claude-/i,
  apiKeyHeader: false,
};

export const vertex: Provider = {
  ...anthropic,
  ...RESOLD,
  name: "Vertex AI",
  follows: "anthropic",
  priceListId: "google",
  urls: /\/publishers\/anthropic\/models\//,
  apiKeyHeader: false,
};

export const azure: Provider = {
  ...openai,
  ...RESOLD,
  name: "Azure OpenAI",
  follows: "openai",
  namesDeployments: true,
  priceListId: "azure",
  urls: /^[^/]+\.(openai|cognitiveservices|services\.ai)\.azure\.com\/|\/openai\/deployments\//,
};

export const openrouter: Provider = {
  ...gateway,
  ...RESOLD,
  name: "OpenRouter",
  priceListId: "openrouter",
  urls: /^([^/]+\.)?openrouter\.ai\//,
  // Its own hosted search, `openrouter:tool_search`, defers tools for any model.
  flagOn: [...gateway.flagOn, "responses"],
};
