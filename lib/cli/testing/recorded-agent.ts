import { anthropic } from "@ai-sdk/anthropic";
import { openai } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { generateText, isStepCount, jsonSchema, streamText, tool } from "ai";
import OpenAI from "openai";

// Ten agents with no Deferlab-specific code: each SDK reads its base URL and key from the environment. Each agent calls
// a tool, answers from the result, and prints the answer.

for (const name of ["ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"]) {
  if (!process.env[name]?.startsWith("http://127.0.0.1:")) throw new Error(`${name} is not on loopback.`);
}

const [model] = process.argv.slice(2);
const content = "What's the weather in Oslo?";
const name = "get_weather";
const description = "Get the current weather for a city";
const parameters = { type: "object" as const, properties: { city: { type: "string" as const } }, required: ["city"] };
const RESULT = '{"temperature":4}';

async function runMessagesAgent(streamed) {
  const client = new Anthropic().messages;
  const messages: Anthropic.MessageParam[] = [{ role: "user", content }];
  const request = { model, messages, max_tokens: 256, tools: [{ name, description, input_schema: parameters }] };
  const sendRequest = () => (streamed ? client.stream(request).finalMessage() : client.create(request));
  const { content: replyContent } = await sendRequest();
  const { id } = replyContent.find((block) => block.type === "tool_use");
  messages.push(
    { role: "assistant", content: replyContent },
    { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: RESULT }] },
  );
  return (await sendRequest()).content.find((block) => block.type === "text").text;
}

async function runChatAgent(streamed) {
  const client = new OpenAI().chat.completions;
  const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: "user", content }];
  const request = {
    model,
    messages,
    tools: [{ type: "function" as const, function: { name, description, parameters } }],
  };
  const sendRequest = async () =>
    (await (streamed ? client.stream(request).finalChatCompletion() : client.create(request))).choices[0].message;
  const { tool_calls } = await sendRequest();
  messages.push({ role: "assistant", tool_calls }, { role: "tool", tool_call_id: tool_calls[0].id, content: RESULT });
  return (await sendRequest()).content;
}

async function runResponsesAgent(streamed) {
  const client = new OpenAI().responses;
  const input: OpenAI.Responses.ResponseInput = [{ role: "user", content }];
  const request = {
    model,
    input,
    tools: [{ type: "function" as const, name, description, parameters, strict: false }],
  };
  const sendRequest = async (): Promise<OpenAI.Responses.Response> =>
    streamed ? client.stream(request).finalResponse() : client.create(request);
  const { call_id, arguments: callArguments } = (await sendRequest()).output.find(
    (item) => item.type === "function_call",
  );
  input.push(
    { type: "function_call", call_id, name, arguments: callArguments },
    { type: "function_call_output", call_id, output: RESULT },
  );
  return JSON.stringify((await sendRequest()).output.find((item) => item.type === "message").content);
}

const createAiSdkAgent = (provider) => async (streamed) => {
  const request = {
    model: provider(model),
    prompt: content,
    tools: { [name]: tool({ description, inputSchema: jsonSchema(parameters), execute: () => JSON.parse(RESULT) }) },
    maxOutputTokens: 256,
    stopWhen: isStepCount(2),
    providerOptions: { openai: { store: false } },
  };
  return (streamed ? streamText(request) : await generateText(request)).text;
};

for (const runAgent of [
  runMessagesAgent,
  runChatAgent,
  runResponsesAgent,
  createAiSdkAgent(anthropic),
  createAiSdkAgent(openai.responses),
]) {
  for (const streamed of [false, true]) console.log(await runAgent(streamed));
}
