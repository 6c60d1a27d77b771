import { expect, test } from "vitest";
import { inferProvider } from "./providers";

test.each([
  ["https://inference.baseten.co/v1/messages", "claude-opus-5", "baseten"],
  ["https://api.anthropic.com/v1/messages?beta=true", "ours", "anthropic"],
  ["https://acme.openai.azure.com/openai/v1/responses", "ours", "azure"],
  ["https://notopenai.com/v1/responses", "ours", "gateway"],
  ["https://llm.example.com/v1/messages", "zai-org/GLM-5.3", "gateway"],
  ["https://llm.example.com/v1/messages", "claude-opus-5", "anthropic"],
  ["http://127.0.0.1:3000/sim/v1/messages", "zai-org/GLM-5.3", "baseten"],
  ["/v1/responses", "o4-mini", "openai"],
  [undefined, "us.anthropic.claude-haiku-4-5-v1:0", "bedrock"],
  ["https://bedrock-runtime.eu-west-1.amazonaws.com/model/anthropic.claude-opus-5/invoke", undefined, "bedrock"],
  ["/v1/projects/p/locations/global/publishers/anthropic/models/claude-opus-5:rawPredict", undefined, "vertex"],
  ["https://acme.cognitiveservices.azure.com/openai/responses", "ours", "azure"],
  ["https://acme.services.ai.azure.com/anthropic/v1/messages", "ours", "anthropic"],
  ["https://openrouter.ai/api/v1/responses", "openai/gpt-5.2", "openrouter"],
  [undefined, "anthropic/claude-sonnet-4.6", "gateway"],
  [undefined, "deepseek-reasoner", "gateway"],
  [undefined, "deepseek-ai/DeepSeek-V4.1-Flash", "baseten"],
  [undefined, "openai/gpt-oss-120b", "baseten"],
  [undefined, undefined, "baseten"],
])("%s with the model %s is %s", (url, model, provider) => {
  expect(inferProvider({ url, body: { model } })).toBe(provider);
});
