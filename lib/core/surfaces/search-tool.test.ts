import { expect, test } from "vitest";
import { createPost } from "@/lib/core/simulator/testing/wire";

async function getCalledToolName(name: string, description: string) {
  const parameters = { type: "object", properties: { query: { type: "string" } }, required: ["query"] };
  const { body } = await createPost()("chat/completions", {
    model: "zai-org/GLM-5.3",
    tools: [{ type: "function", function: { name, description, parameters } }],
    messages: [{ role: "user", content: "Cancel order 12" }],
  });
  return body.choices[0].message.tool_calls?.[0].function.name;
}

test.each([
  ["search", "Search for tools by keywords"],
  ["discover", "Finds available tools that match a task."],
  ["searchTools", ""],
  ["ToolSearch", ""],
  ["retrieve_tools", ""],
])("%s (%j) is a search tool, though nothing is deferred", async (name, description) => {
  expect(await getCalledToolName(name, description)).toBe(name);
});

test.each(["Search the web.", "Search for power tools by brand.", "Find tools in stock at a store."])(
  "a tool described as %j is not",
  async (description) => {
    expect(await getCalledToolName("search", description)).toBeUndefined();
  },
);
