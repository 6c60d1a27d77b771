import * as fc from "fast-check";
import { expect, test } from "vitest";
import { dropCredentials, dropPrivateFields } from "./private-fields";

test.each([
  "litellm_params.api_key",
  "metadata.user_api_key",
  "metadata.user_api_key_hash",
  "a.b.c.aws_secret_access_key",
  "options.apiKey",
  "options.X-Api-Key",
  "options.baseURL",
  "parameters.access_token",
  "default_headers",
])("%s is dropped", (path) => {
  const body = path.split(".").reduceRight((inner, key) => ({ [key]: inner }), "marker");
  const { text, dropped } = dropCredentials(JSON.stringify({ model: "any", ...body }));
  expect(JSON.parse(text).model).toBe("any");
  expect(text).not.toContain("marker");
  expect(dropped).toEqual([path]);
});

test.each(["hf_token", "githubToken", "openai_key", "key", "jwt"])("%s is dropped where it holds a key", (name) => {
  const createBody = (value) => JSON.stringify({ model: "any", metadata: { [name]: value } });
  expect(dropCredentials(createBody("hf_0123456789abcdefghij")).dropped).toEqual([`metadata.${name}`]);
  for (const setting of ["<|end_of_the_text|>", "customer_last_name", 0.5])
    expect(dropCredentials(createBody(setting)).dropped).toEqual([]);
});

test.each([
  ["https://bob:marker@mcp.example/sse", ["tools.0.server_url", "mcp_servers.0.url"]],
  ["https://mcp.example/sse?profile=a&api_key=marker", ["tools.0.server_url", "mcp_servers.0.url"]],
  ["https://mcp.example/@acme/sse?profile=a", []],
])("an MCP server at %s loses its address if that holds a key, and an image never does", (url, dropped) => {
  const body = { tools: [{ server_url: url }], mcp_servers: [{ url }], messages: [{ image_url: { url } }] };
  expect(dropCredentials(JSON.stringify(body)).dropped).toEqual(dropped);
});

test("schemas, calls and ordinary settings stay byte for byte", () => {
  const schema = { type: "object", properties: { api_key: { type: "string" }, user: { default: { headers: 1 } } } };
  const text = JSON.stringify({
    max_tokens: 5,
    eos_token: "</s>",
    next_page_token: "0123456789abcdefghij",
    tools: [{ input_schema: schema }, { function: { parameters: schema } }],
    messages: [{ role: "user", content: [{ input: { password: "x", user_id: 7 } }, { text: '"api_key": 1' }] }],
  });
  expect(dropCredentials(text)).toEqual({ text, dropped: [] });
  expect(dropPrivateFields(text)).toEqual({ text, dropped: [] });
});

test("a cache key is not a credential", () => {
  expect(dropCredentials('{"prompt_cache_key": "0123456789abcdefghij"}').dropped).toEqual([]);
});

test("the sender's ids are dropped", () => {
  const body = {
    user: "a",
    client_metadata: { window: "e" },
    safety_identifier: "b",
    model: "any",
    metadata: { user_id: "c", topic: "d" },
  };
  expect(dropPrivateFields(JSON.stringify(body)).text).toBe('{"model":"any","metadata":{"topic":"d"}}');
});

test("any JSON loses exactly its credentials, and truncated JSON does not throw", async () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(fc.string(), fc.integer()),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom("a", 'b"', "api_key", "password"), tie("value")),
    ),
  }));
  await fc.assert(
    fc.property(value, fc.constantFrom(0, 2), fc.nat(60), (body, indent, truncatedLength) => {
      const text = JSON.stringify(body, null, indent);
      const expected = JSON.parse(text, (key, inner) => (/api_key|password/.test(key) ? undefined : inner));
      expect(JSON.parse(dropCredentials(text).text)).toEqual(expected);
      expect(dropCredentials(text.slice(0, truncatedLength)).text.length).toBeLessThanOrEqual(truncatedLength);
    }),
  );
});
