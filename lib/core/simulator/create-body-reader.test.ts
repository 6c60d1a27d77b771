import { expect, test } from "vitest";
import { createBodyReader } from "./create-body-reader";

const createTools = (count, last = "é") =>
  Array.from({ length: count }, (_, index) => ({
    type: "function",
    function: { name: `tool_${index}`, description: `Löscht 😀 ${index === count - 1 ? last : index}`, parameters: {} },
  }));
const encodeBody = (userText, tools, overrides = {}) =>
  new TextEncoder().encode(
    JSON.stringify({ model: "m", messages: [{ role: "user", content: userText }], tools, ...overrides }),
  );

test.each([20, 2000])("%i tools are parsed once, at any offset in the body", (count) => {
  const readBody = createBodyReader();
  const first = readBody("chat", encodeBody("Hi", createTools(count)));
  for (const userText of ["ü", "日本語", "😀!", "x".repeat(9000)]) {
    const next = readBody("chat", encodeBody(userText, createTools(count), { user: "ñ" }));
    expect(next.value.view.tools[0]).toBe(first.value.view.tools[0]);
    expect(next.value.body).toMatchObject({ messages: [{ content: userText }], user: "ñ" });
  }
});

test("tools that differ by one byte, or are under another key, miss the cache", () => {
  const readBody = createBodyReader();
  readBody("chat", encodeBody("Hi", createTools(2000)));
  expect(readBody("chat", encodeBody("Hi", createTools(2000, "è"))).value.view.tools.at(-1).description).toBe(
    "Löscht 😀 è",
  );
  expect(readBody("chat", encodeBody("Hi", [], { other: createTools(2000) })).value.view.tools).toEqual([]);
  expect(readBody("chat", encodeBody("Hi", createTools(2000)).subarray(0, -1)).error).toMatch(/not JSON/);
});

test("tools that the conversation adds are not cached as part of `tools`", () => {
  const readBody = createBodyReader();
  const createResponsesTool = (name) => ({ type: "function", name, parameters: {} });
  const tools = Array.from({ length: 50 }, (_, index) => createResponsesTool(`tool_${index}`));
  const getAddedToolNames = (...leadingItems) => {
    const body = { model: "m", input: [...leadingItems, { role: "user", content: "Hi" }], tools };
    const { view } = readBody("responses", new TextEncoder().encode(JSON.stringify(body))).value;
    return view.tools.slice(tools.length).map(({ name }) => name);
  };
  const addition = { type: "additional_tools", role: "developer", tools: [createResponsesTool("added")] };
  expect([getAddedToolNames(addition), getAddedToolNames(addition), getAddedToolNames()]).toEqual([
    ["added"],
    ["added"],
    [],
  ]);
});
