import { expect, test } from "vitest";
import { createPost, GLM, SEARCH, toChatTool, WEATHER } from "./testing/wire";

const SCRIPT = 'call get_weather {"city": "Tokyo"}';

test("a call reaches a tool from code, and its result is reported", async () => {
  const post = createPost();
  const tools = [{ type: "custom", name: "exec", description: "Call one with await tools.name()." }];
  const input = [{ role: "user", content: SCRIPT }];
  const [call] = (await post("responses", { model: GLM, tools, input })).body.output;
  expect(call).toMatchObject({
    type: "custom_tool_call",
    input: 'text(await tools["get_weather"]({"city":"Tokyo"}));',
  });
  input.push(call, { type: "custom_tool_call_output", call_id: call.call_id, output: "Sunny" });
  expect((await post("responses", { model: GLM, tools, input })).text).toMatch(/get_weather for Tokyo.*Sunny/);
});

test("a schema in a <function> tag is called through the dispatcher, and reminders are ignored", async () => {
  const reminder = '<system-reminder>\ncall other {"id": 1}\n</system-reminder>';
  const dispatcher = { name: "tool_call", parameters: { type: "object", properties: { name: {}, arguments: {} } } };
  const schema = JSON.stringify({ name: WEATHER.name, parametersJsonSchema: WEATHER.parameters });
  const search = { id: "call_1", type: "function", function: { name: SEARCH.name, arguments: '{"query": "weather"}' } };
  const messages = [
    { role: "user", content: `${reminder}\n${SCRIPT}` },
    { role: "assistant", content: null, tool_calls: [search] },
    { role: "tool", tool_call_id: "call_1", content: `<functions>\n<function>${schema}</function>\n</functions>` },
    { role: "user", content: reminder },
  ];
  const tools = [SEARCH, dispatcher].map((tool) => toChatTool(tool));
  const { body } = await createPost()("chat/completions", { model: GLM, tools, messages });
  const { name, arguments: text } = body.choices[0].message.tool_calls[0].function;
  expect([name, JSON.parse(text)]).toEqual(["tool_call", { name: "get_weather", arguments: { city: "Tokyo" } }]);
});
