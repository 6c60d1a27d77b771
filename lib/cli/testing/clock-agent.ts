import Anthropic from "@anthropic-ai/sdk";

// An agent on the Anthropic SDK with a common bug: its system prompt includes the time, so no turn can be cached.

if (!process.env.ANTHROPIC_BASE_URL?.startsWith("http://127.0.0.1:"))
  throw new Error("ANTHROPIC_BASE_URL must start with http://127.0.0.1:.");

const createTool = (name: string, description: string, argument: string, deferred = true) => ({
  name,
  description,
  input_schema: { type: "object" as const, properties: { [argument]: { type: "string" } }, required: [argument] },
  defer_loading: deferred,
});
const tools = [
  createTool("tool_search", "Search for tools by keyword.", "query", false),
  createTool("get_weather", "Get the current weather for a city", "city"),
  createTool("convert_currency", "Convert money between currencies", "amount"),
];
const messages: Anthropic.MessageParam[] = [{ role: "user", content: "What's the weather in Oslo?" }];

for (let minute = 0; minute < 5; minute++) {
  // Longer than a cache block, so that even the first change loses cached tokens.
  const system = `It is 9:0${minute}. You are a travel assistant.${" Be brief.".repeat(50)}`;
  const { content } = await new Anthropic().messages
    .stream({ model: process.argv[2], max_tokens: 256, system, tools, messages })
    .finalMessage();
  const call = content.find((block) => block.type === "tool_use");
  if (!call) break;
  const toolReferences = tools.slice(1).map(({ name }) => ({ type: "tool_reference" as const, tool_name: name }));
  const result =
    call.name === "tool_search" ? toolReferences : `4 degrees, fetched with ${process.env.ANTHROPIC_API_KEY}`;
  messages.push(
    { role: "assistant", content },
    { role: "user", content: [{ type: "tool_result", tool_use_id: call.id, content: result }] },
  );
}
