import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { getTextAtPath } from "@/lib/core/json/scan";
import { setValue } from "@/lib/core/json/splice";
import { findResult } from "./pair-calls";
import { readRequest } from "./read-request";
import { findSearchTool } from "./search-tool";
import { SURFACE_IDS } from "./surface-ids";
import { SURFACES } from "./surfaces";
import { splitToolIndex, writeToolIndex } from "./tool-index";
import { buildInitialRequest, buildNextRequest, replaceOutputCap } from "./write-request";

const weather = { name: "get_weather", description: "The weather now.", parameters: { type: "object" } };
const initialOptions = {
  model: "m",
  system: "Be brief.",
  prompt: "Weather?",
  outputCap: 64,
  stream: false,
  searches: true,
};
const reference = [{ type: "tool_reference", tool_name: "get_weather" }];

const CASES = {
  chat: {
    reply: {
      choices: [
        {
          message: {
            role: "assistant",
            content: null,
            refusal: null,
            reasoning_content: "Search.",
            tool_calls: [{ id: "c1", type: "function", function: { name: "tool_search", arguments: "{}" } }],
          },
        },
      ],
    },
    answer: { role: "tool", tool_call_id: "c1", content: reference },
  },
  messages: {
    reply: {
      content: [
        { type: "thinking", thinking: "Search.", signature: "sig" },
        { type: "tool_use", id: "c1", name: "tool_search", input: {} },
      ],
    },
    answer: { role: "user", content: [{ type: "tool_result", tool_use_id: "c1", content: reference }] },
  },
  responses: {
    reply: {
      output: [
        { type: "reasoning", id: "r", summary: [{ type: "summary_text", text: "Search." }] },
        { type: "tool_search_call", call_id: "c1", execution: "client", arguments: {} },
      ],
    },
    answer: {
      type: "tool_search_output",
      call_id: "c1",
      execution: "client",
      tools: [{ type: "function", ...weather }],
    },
  },
};

describe.each(SURFACE_IDS)("%s", (surface) => {
  const { reply, answer } = CASES[surface];
  const key = SURFACES[surface].keys.conversation;
  const [call] = SURFACES[surface].readReply(reply).calls;
  const first = buildInitialRequest(surface, initialOptions, "[ ]").replace(
    "{",
    '{ "seed" :  9223372036854775807, "top_p": 1.0,',
  );
  const second = buildNextRequest(surface, first, reply, [{ call, tools: [weather], text: "" }]).text;

  test("answers a search in the guide's shape, and replays the reasoning", () => {
    expect(JSON.parse(second)[key].at(-1)).toEqual(answer);
    const kinds = readRequest(surface, tryParseJson(second)).items.map(({ kind }) => kind);
    expect(kinds).toEqual(["system", "user", "reasoning", "call", "result"]);
    expect(second).not.toContain("refusal");
  });

  test("preserves manual edits byte for byte", () => {
    expect(second.startsWith('{ "seed" :  9223372036854775807, "top_p": 1.0,')).toBe(true);
    expect(getTextAtPath(second, ["tools"])).toBe("[ ]");
  });

  test("changes one result in place", () => {
    function replaceResult(id, text, result) {
      const [key, value] = SURFACES[id].getResultMember(result);
      return setValue(text, [...findResult(readRequest(id, JSON.parse(text)), result.call).path, key], value);
    }
    const emptied = replaceResult(surface, second, { call, tools: [], text: "Nothing." });
    expect(emptied).not.toContain("get_weather");
    expect(replaceResult(surface, emptied, { call, tools: [weather], text: "" })).toBe(second);
  });

  test("reads any JSON without throwing", async () => {
    await fc.assert(
      fc.property(fc.jsonValue(), (value) => {
        for (const body of [
          value,
          { [key]: value, tools: value, tool_choice: value },
          { [key]: [{ role: "user", content: value }] },
        ]) {
          expect(readRequest(surface, body).items).toBeInstanceOf(Array);
        }
      }),
    );
  });
});

test("Responses forces the first call, then resets tool_choice and reports it", () => {
  const first = buildInitialRequest("responses", initialOptions);
  const { reply } = CASES.responses;
  const [call] = SURFACES.responses.readReply(reply).calls;
  const { text, notes } = buildNextRequest("responses", first, reply, [{ call, tools: [], text: "Nothing." }]);
  expect(JSON.parse(first)).toMatchObject({ tool_choice: "required", input: "Weather?" });
  expect(JSON.parse(text)).toMatchObject({
    tool_choice: "auto",
    input: [{ content: "Weather?" }, {}, {}, { tools: [] }],
  });
  expect(notes).toHaveLength(2);
});

test("Messages answers parallel calls in one user message", () => {
  const content = ["a", "b"].map((id) => ({ type: "tool_use", id, name: "get_weather", input: {} }));
  const results = SURFACES.messages.readReply({ content }).calls.map((call) => ({ call, tools: [], text: call.id }));
  const { messages } = JSON.parse(
    buildNextRequest("messages", buildInitialRequest("messages", initialOptions), { content }, results).text,
  );
  expect(messages.map(({ role }) => role)).toEqual(["user", "assistant", "user"]);
  expect(messages[2].content.map(({ tool_use_id }) => tool_use_id)).toEqual(["a", "b"]);
});

test("the tool index is one paragraph, whatever the descriptions hold", async () => {
  const text = fc.string({ unit: fc.constantFrom("a", " ", "\n", ".", "。", "😀", "\n\n") });
  await fc.assert(
    fc.property(text, text, fc.constantFrom("descriptions", "names", "servers"), (description, server, level) => {
      const index = writeToolIndex([{ ...weather, description, server }], level, "tool_search");
      expect(splitToolIndex(`Be brief.\n\n${index}\n\nThanks.`)).toEqual(["Be brief.\n\n", index, "\n\nThanks."]);
      expect(index.isWellFormed()).toBe(true);
    }),
  );
  expect(writeToolIndex([{ ...weather, description: "Gets it, e.g. rain. More." }], "descriptions", "find")).toMatch(
    /call find .*\n- get_weather: Gets it, e.g. rain.$/,
  );
});

test("the search tool is identified by its name or its description, and an ordinary search is not it", () => {
  const findSearchToolName = (...tools) =>
    findSearchTool(readRequest("messages", { tools: [...tools, { name: "later", defer_loading: true }] }))?.name;
  expect(findSearchToolName({ name: "search_issues", description: "Search issues." })).toBeUndefined();
  expect(findSearchToolName({ name: "search_issues" }, { name: "findTools" })).toBe("findTools");
  expect(findSearchToolName({ name: "lookup", description: "Find and load tools that are not loaded yet." })).toBe(
    "lookup",
  );
});

test.each([
  [{}, { max_tokens: 99 }],
  [{ max_completion_tokens: 16 }, { max_completion_tokens: 99 }],
  [{ max_completion_tokens: null }, { max_completion_tokens: 99 }],
  [
    { max_tokens: null, max_completion_tokens: 16 },
    { max_tokens: null, max_completion_tokens: 99 },
  ],
  [
    { max_tokens: 16, max_completion_tokens: null },
    { max_tokens: 99, max_completion_tokens: null },
  ],
  [
    { max_tokens: 16, max_completion_tokens: 16 },
    { max_tokens: 99, max_completion_tokens: 99 },
  ],
])("a new output cap leaves no old one in %j", (before, after) => {
  expect(JSON.parse(replaceOutputCap("chat", JSON.stringify(before), 99))).toEqual(after);
});
