import { expect, test } from "vitest";
import { readSettings } from "./read-settings";

const createEndpointsVariable = (...list) => ({ DEFERLAB_ENDPOINTS: JSON.stringify(list) });

test("a key in the environment alone enables no endpoint except Baseten", () => {
  const { value } = readSettings({ OPENAI_API_KEY: "a", ANTHROPIC_API_KEY: "b", BASETEN_API_KEY: " c\r\n" });
  expect(value.endpoints).toEqual([
    {
      id: "baseten",
      name: "Baseten",
      provider: "baseten",
      url: "https://inference.baseten.co",
      keyVariable: "BASETEN_API_KEY",
      key: "c",
    },
  ]);
});

test("an empty variable is an unset one", () => {
  const empty = { DEFERLAB_ACCESS_TOKEN: "", BASETEN_BASE_URL: " ", REDIS_URL: "", DEFERLAB_ENDPOINTS: "" };
  expect(readSettings(empty)).toEqual(readSettings({}));
});

test.each([
  ["http://127.0.0.1:8000", "http://127.0.0.1:8000"],
  ["http://127.0.0.1:8000/", "http://127.0.0.1:8000"],
  ["https://gateway.example/v1/", "https://gateway.example"],
  ["https://model.example/environments/production/sync/v1", "https://model.example/environments/production/sync"],
])("the address %s is read as %s", (url, expected) => {
  const { value } = readSettings({ BASETEN_BASE_URL: url, ...createEndpointsVariable({ id: "own", url }) });
  expect(value.endpoints.map((endpoint) => endpoint.url)).toEqual([expected, expected]);
});

test("limits that are not given keep their defaults", () => {
  const defaults = readSettings({}).value.limits;
  const { limits } = readSettings({ DEFERLAB_LIMITS: '{"live": {"perMinute": 5}}' }).value;
  expect(limits).toEqual({ ...defaults, live: { ...defaults.live, perMinute: 5 } });
});

const url = "http://127.0.0.1:1";
test.each([
  [{ DEFERLAB_ACCESS_TOKEN: "s3cret" }, "DEFERLAB_ACCESS_TOKEN: must have at least 16 characters"],
  [{ DEFERLAB_ACCESS_TOKEN: "s3cret with spaces in it" }, "DEFERLAB_ACCESS_TOKEN: must be ASCII"],
  [{ BASETEN_API_KEY: "s3cret\nmore" }, "BASETEN_API_KEY: must be ASCII"],
  [{ BASETEN_BASE_URL: "inference.baseten.co" }, "BASETEN_BASE_URL: must be an address"],
  [{ BASETEN_BASE_URL: "https://me:s3cret@example.com" }, "BASETEN_BASE_URL: must have no credentials"],
  [{ DEFERLAB_PUBLIC_URL: "javascript:alert(1)" }, "DEFERLAB_PUBLIC_URL: must be an address"],
  [{ REDIS_URL: "s3cret@localhost" }, "REDIS_URL: must start with redis://"],
  [{ DEFERLAB_ENDPOINTS: "[{key: s3cret}]" }, "DEFERLAB_ENDPOINTS: is not valid JSON"],
  [{ DEFERLAB_ENDPOINTS: "{}" }, "DEFERLAB_ENDPOINTS: must be a list"],
  [createEndpointsVariable({ url }), "DEFERLAB_ENDPOINTS[0].id: is required"],
  [createEndpointsVariable({ id: "a/b", url }), "DEFERLAB_ENDPOINTS[0].id: must be letters"],
  [
    createEndpointsVariable({ id: "a", url, provider: "acme" }),
    "DEFERLAB_ENDPOINTS[0].provider: must be one of baseten",
  ],
  [createEndpointsVariable({ id: "a", url, keyVariable: "sk-s3cret" }), "not the key itself"],
  [createEndpointsVariable({ id: "a", url, key: "s3cret" }), 'Unrecognized key: "key"'],
  [createEndpointsVariable({ id: "simulator", url }), "a different id for each"],
  [createEndpointsVariable({ id: "a", url }, { id: "a", url }), "a different id for each"],
  [{ DEFERLAB_LIMITS: '{"live": {"perMinute": 0}}' }, "DEFERLAB_LIMITS.live.perMinute: must be above zero"],
  [{ DEFERLAB_LINK_STORE_MB: "lots" }, "DEFERLAB_LINK_STORE_MB: must be a number"],
])("%j is rejected in one line that does not quote it", (environment, expected) => {
  const { error } = readSettings(environment);
  expect(error).toContain(expected);
  expect(error).not.toMatch(/s3cret|\n/);
});
