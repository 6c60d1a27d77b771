import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import type { Deferral } from "@/lib/core/runtime";

// An ordinary agent loop on each official SDK. It has no casts, and the package check compiles it against the tarball.

export interface AgentOptions {
  deferral: Deferral;
  model: string;
  system: string;
  prompt: string;
  stream: boolean;
  /** The origin of a loopback endpoint. */
  origin: string;
  fetch?: typeof fetch;
  runTool(name: string, values: Record<string, unknown>): string;
}

const createOpenAi = ({ origin, fetch }: AgentOptions) => new OpenAI({ baseURL: `${origin}/v1`, apiKey: "any", fetch });

async function runChatAgent(options: AgentOptions): Promise<void> {
  const { deferral, model, system, prompt, stream, runTool } = options;
  const { completions } = createOpenAi(options).chat;
  const messages: OpenAI.ChatCompletionMessageParam[] = [
    { role: "system", content: system },
    { role: "user", content: prompt },
  ];
  for (;;) {
    const { choices } = stream
      ? await completions
          .stream(deferral.prepareRequest({ model, messages, stream_options: { include_usage: true } }))
          .finalChatCompletion()
      : await completions.create(deferral.prepareRequest({ model, messages }));
    const { message } = choices[0];
    messages.push(message);
    if (!message.tool_calls?.length) return;
    for (const call of message.tool_calls) {
      const action = await deferral.resolveToolCall(call, messages);
      if (action.type === "result") messages.push(action.item);
      else messages.push({ role: "tool", tool_call_id: call.id, content: runTool(action.name, action.arguments) });
    }
  }
}

async function runMessagesAgent(options: AgentOptions): Promise<void> {
  const { deferral, model, system, prompt, stream, origin, fetch, runTool } = options;
  const client = new Anthropic({ baseURL: origin, apiKey: "any", authToken: null, fetch });
  const messages: Anthropic.MessageParam[] = [{ role: "user", content: prompt }];
  for (;;) {
    const request = deferral.prepareRequest({ model, max_tokens: 4096, system, messages });
    const { content } = await (stream
      ? client.messages.stream(request).finalMessage()
      : client.messages.create(request));
    messages.push({ role: "assistant", content });
    const results: Anthropic.ToolResultBlockParam[] = [];
    for (const call of content) {
      if (call.type !== "tool_use") continue;
      const action = await deferral.resolveToolCall(call, messages);
      if (action.type === "result") results.push(action.item);
      else results.push({ type: "tool_result", tool_use_id: call.id, content: runTool(action.name, action.arguments) });
    }
    if (results.length === 0) return;
    messages.push({ role: "user", content: results });
  }
}

async function runResponsesAgent(options: AgentOptions): Promise<void> {
  const { deferral, model, system, prompt, stream, runTool } = options;
  const { responses } = createOpenAi(options);
  const input: OpenAI.Responses.ResponseInputItem[] = [{ role: "user", content: prompt }];
  async function getOutput(): Promise<OpenAI.Responses.ResponseOutputItem[]> {
    if (!stream)
      return (await responses.create(deferral.prepareRequest({ model, instructions: system, input }))).output;
    for await (const event of await responses.create(
      deferral.prepareRequest({ model, instructions: system, input, stream: true }),
    ))
      if (event.type === "response.completed") return event.response.output;
    throw new Error("The stream ended without response.completed.");
  }
  for (;;) {
    const output = await getOutput();
    // The SDK's input type does not accept every type of output item.
    input.push(
      ...output.filter(
        (item) =>
          item.type === "message" ||
          item.type === "reasoning" ||
          item.type === "function_call" ||
          item.type === "tool_search_call" ||
          item.type === "tool_search_output",
      ),
    );
    const calls = output
      .filter((item) => item.type === "function_call" || item.type === "tool_search_call")
      .filter((item) => item.type === "function_call" || item.execution === "client");
    if (calls.length === 0) return;
    for (const call of calls) {
      const action = await deferral.resolveToolCall(call, input);
      if (action.type === "result") input.push(action.item);
      else
        input.push({
          type: "function_call_output",
          call_id: call.call_id ?? "",
          output: runTool(action.name, action.arguments),
        });
    }
  }
}

export const AGENTS = { chat: runChatAgent, messages: runMessagesAgent, responses: runResponsesAgent };
