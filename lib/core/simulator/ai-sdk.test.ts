import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, isStepCount, jsonSchema, streamText, tool, type LanguageModel, type ToolSet } from "ai";
import { describe, expect, test } from "vitest";
import { createSimulator } from "./create-simulator";
import { GLM, SEARCH, toResponsesTool, WEATHER } from "./testing/wire";

const options = { baseURL: "http://simulator.invalid/sim/v1", apiKey: "any", fetch: createSimulator() };
const [anthropic, openai] = [createAnthropic(options), createOpenAI(options)];

const weather = tool({
  description: WEATHER.description,
  inputSchema: jsonSchema<{ city: string }>(WEATHER.parameters),
  execute: ({ city }) => ({ city, temperature: city.length }),
  providerOptions: { anthropic: { deferLoading: true } },
});

describe.each([false, true])("Vercel's AI SDK, streamed: %s", (streamed) => {
  async function expectRun(model: LanguageModel, tools: ToolSet, overrides = {}) {
    const request = {
      model,
      tools,
      prompt: "What's the weather in Tokyo and Oslo?",
      maxOutputTokens: 256,
      stopWhen: isStepCount(5),
      ...overrides,
    };
    const result = streamed ? streamText(request) : await generateText(request);
    const steps = await result.steps;
    expect(steps.map((step) => step.toolCalls.map(({ toolName }) => toolName))).toEqual([
      ["tool_search"],
      ["get_weather", "get_weather"],
      [],
    ]);
    expect(await result.text).toBe(
      "I called get_weather for Tokyo. It returned temperature: 5.\nI called get_weather for Oslo. It returned temperature: 4.",
    );
    expect(steps[1]?.usage.inputTokenDetails.cacheReadTokens).toBeGreaterThan(0);
  }

  test("on Messages", async () => {
    const search = tool({
      description: SEARCH.description,
      inputSchema: jsonSchema(SEARCH.parameters),
      execute: () => ["get_weather"],
      toModelOutput: ({ output }) => ({
        type: "content",
        value: output.map((toolName) => ({
          type: "custom",
          providerOptions: { anthropic: { type: "tool-reference", toolName } },
        })),
      }),
    });
    await expectRun(anthropic(GLM), { tool_search: search, get_weather: weather });
  });

  test("on Responses", async () => {
    const { description, parameters } = SEARCH;
    const search = openai.tools.toolSearch({
      execution: "client",
      description,
      parameters,
      execute: () => ({ tools: [toResponsesTool(WEATHER)] }),
    });
    // Baseten does not read `defer_loading` here, so the SDK must keep the tool out of the first request itself.
    const prepareStep = ({ stepNumber = 0 }) => (stepNumber === 0 ? { activeTools: ["tool_search"] } : {});
    const overrides = { providerOptions: { openai: { store: false } }, prepareStep };
    await expectRun(openai.responses(GLM), { tool_search: search, get_weather: weather }, overrides);
  });
});
