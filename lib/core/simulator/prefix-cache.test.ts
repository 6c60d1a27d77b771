import { expect, test } from "vitest";
import { loadCounter } from "@/lib/core/prompt/counter";
import { createPrefixCache } from "./create-prefix-cache";
import {
  createChatRequest,
  createDefinition,
  createMessagesRequest,
  createPost,
  createResponsesRequest,
  createToolReference,
  toChatTool,
  toResponsesTool,
  USER_MESSAGE,
  WEATHER,
  type SurfacePath,
} from "./testing/wire";

const FOUND = [createToolReference("get_weather")];
const roundDownToBlock = (tokens: number) => tokens - (tokens % 64);
const MANY_TOOLS = Array.from({ length: 20 }, (_, index) =>
  toChatTool(createDefinition(`tool_${index}`, "Does one thing well.", "id")),
);
const withSystem = (content: string, tools = MANY_TOOLS) => ({
  ...createChatRequest(),
  tools,
  messages: [{ role: "system", content }, USER_MESSAGE],
});

test.each<[SurfacePath, object, object]>([
  ["chat/completions", createChatRequest(), createChatRequest(FOUND)],
  ["messages", createMessagesRequest(), createMessagesRequest(FOUND)],
  ["responses", createResponsesRequest(), createResponsesRequest([toResponsesTool(WEATHER)])],
])("loading a tool keeps the cache on %s", async (path, before, after) => {
  const post = createPost();
  const [first, second] = [await post(path, before), await post(path, after)];
  expect([first.cached, second.cached]).toEqual([0, roundDownToBlock(first.prompt)]);
  expect(second.cached).toBeGreaterThan(0);
  expect(second.prompt).toBe((await createPost()(path, after)).prompt);
});

test("a changed tool list or system prompt invalidates the cache from that point", async () => {
  const post = createPost();
  const rules = "Answer briefly. ".repeat(100);
  const first = await post("chat/completions", withSystem(rules));
  const system = await post("chat/completions", withSystem(`Now. ${rules}`));
  const middle = await post("chat/completions", withSystem(rules, MANY_TOOLS.toSpliced(10, 1)));
  const start = await post("chat/completions", withSystem(rules, MANY_TOOLS.slice(1)));
  expect(start.cached).toBe(64);
  expect(middle.cached).toBeGreaterThan(start.cached);
  expect(system.cached).toBeGreaterThan(middle.cached);
  expect(system.cached).toBeLessThan(first.prompt - 300);
  expect((await post("chat/completions", withSystem(rules))).cached).toBe(roundDownToBlock(first.prompt));
});

test("the cache is keyed per affinity value, else per key, and per model", async () => {
  const post = createPost();
  const isCacheHit = async (headers: object, overrides = {}) =>
    (await post("chat/completions", { ...createChatRequest(), ...overrides }, headers)).cached > 0;
  const [one, two] = [{ authorization: "Bearer one" }, { authorization: "Bearer two" }];
  const affinity = { "x-session-affinity": "a" };
  expect([await isCacheHit(one), await isCacheHit(one), await isCacheHit(two)]).toEqual([false, true, false]);
  expect([await isCacheHit({ ...one, ...affinity }), await isCacheHit({ ...two, ...affinity })]).toEqual([false, true]);
  expect(await isCacheHit(one, { model: "zai-org/GLM-5.3-Flash" })).toBe(false);
});

test("the cache evicts the oldest session when it is full", async () => {
  const [cache, counter] = [createPrefixCache(5000), await loadCounter("glm")];
  const blocks = [{ segment: "system", kind: "system", tokens: 640, hash: "h", text: "x".repeat(1000), path: [] }];
  const prompt = { blocks, total: 640, policy: { minTokens: 0, block: 64 }, breakpoints: [], scale: 1, extraTokens: 0 };
  const sendPrompt = (session: string) => cache(session, prompt, counter).cached;
  expect(["a", "b", "c", "b", "a"].map(sendPrompt)).toEqual([0, 0, 0, 640, 0]);
});

test("a cached catalog is used only where it is the request's tools", async () => {
  const post = createPost();
  const first = await post("chat/completions", withSystem("Hi."));
  const elsewhere = await post("chat/completions", { ...withSystem("Hi."), tools: undefined, metadata: MANY_TOOLS });
  expect(elsewhere.prompt).toBeLessThan(50);
  expect((await post("chat/completions", withSystem("Hi."))).prompt).toBe(first.prompt);
  expect((await post("messages", { ...createMessagesRequest(), tools: MANY_TOOLS })).status).toBe(400);
  expect((await post("chat/completions", `${JSON.stringify(withSystem("Hi."))}}`)).status).toBe(400);
});
