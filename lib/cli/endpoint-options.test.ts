import { expect, test } from "vitest";
import { readSettings } from "@/lib/server/read-settings";
import { applyEndpointOptions } from "./endpoint-options";

function getSettings(options, environment = {}) {
  applyEndpointOptions(options, environment);
  return readSettings(environment).value;
}

test("each form of --endpoint adds to DEFERLAB_ENDPOINTS, and a bare URL gets no key", () => {
  const endpoint = ["anthropic", "OpenAI", "http://127.0.0.1:8000/v1/", "my-router=https://openrouter.ai/api/v1"];
  const { endpoints } = getSettings(
    { endpoint },
    {
      DEFERLAB_ENDPOINTS: '[{"id": "first", "url": "http://127.0.0.1:1"}]',
      ANTHROPIC_API_KEY: "key-1",
      MY_ROUTER_API_KEY: "key-2",
    },
  );
  expect(
    endpoints.slice(1).map(({ id, provider, url, keyVariable, key }) => [id, provider, url, keyVariable, key]),
  ).toEqual([
    ["first", "gateway", "http://127.0.0.1:1", undefined, undefined],
    ["anthropic", "anthropic", "https://api.anthropic.com", "ANTHROPIC_API_KEY", "key-1"],
    ["openai", "openai", "https://api.openai.com", "OPENAI_API_KEY", undefined],
    ["127.0.0.1-8000", "gateway", "http://127.0.0.1:8000", undefined, undefined],
    ["my-router", "openrouter", "https://openrouter.ai/api", "MY_ROUTER_API_KEY", "key-2"],
  ]);
});

test("--local-model accepts a base URL with /v1", () => {
  expect(getSettings({ "local-model": "http://localhost:11434/v1" }).localModelUrl).toBe("http://localhost:11434");
});

test.each([
  [{ endpoint: ["antropic"] }, /^--endpoint takes anthropic, openai, URL or NAME=URL/],
  [{ endpoint: ["https://me:s3cret@example.com"] }, /no credentials, \? or #\.$/],
  [{ endpoint: ["openai", "openai"] }, /the id "openai" is in use/],
  [{ endpoint: ["simulator=http://127.0.0.1:1"] }, /the id "simulator" is in use/],
  [{ "local-model": "localhost:11434" }, /^--local-model must be an address that starts with http/],
])("rejects %j", (options, expected) => {
  expect(() => getSettings(options)).toThrow(expected);
});
