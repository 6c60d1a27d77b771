import * as fc from "fast-check";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { ReportPage } from "@/components/present/report-page";
import { readFile, writeFile } from "@/lib/core/document/file-codec";
import { readLink, writeLink } from "@/lib/core/document/link/link-codec";
import { createPlayground, getCurrentRun, withTexts } from "@/lib/core/document/playground";
import { getRequestTexts, withTurnText } from "@/lib/core/document/testing/requests";
import { createPlaygroundFromRequests, sharePlayground, withEdit } from "@/lib/core/document/testing/share-helpers";
import { simulatePlayground } from "@/lib/core/document/testing/simulate-playground";
import { DEFAULT_MODEL } from "@/lib/core/providers/baseten";
import { createRun } from "@/lib/core/run/run";
import { createReplyBody } from "@/lib/core/run/testing/create-reply-body";
import { presentPlayground } from "@/lib/features/present/testing/presentation-helpers";
import { writeMarkdown } from "@/lib/features/present/write-markdown";
import { handleCreateLink, handleReadLink } from "@/lib/server/links/handle-links";
import { AUTH_HEADERS, createTestServices } from "@/lib/server/testing/test-services";

// Each field that can contain text has its own marker, `Zq…Qz`. An edit turns `ZqpromptQz` into `ZqnewpromptQz`. A
// marker truncated by an excerpt is still found, and matches no expected marker.
const toMarker = (field) => `Zq${field}Qz`;
const findMarkers = (text) => [...new Set(text.match(/(?<=Zq)\w*?(?=Qz|…)/g))].sort();

const SETUP = ["system", "prompt", "description", "schema", "search"];
const CONVERSATION = ["reply", "argument", "result", "later", "second", "field"];

const parameters = { type: "object", properties: { user: { type: "string", description: toMarker("schema") } } };
const tools = [
  { name: "tool_search", description: `${toMarker("search")} Search for tools.`, parameters: { type: "object" } },
  { name: "look_up", description: toMarker("description"), parameters },
];
const args = { user: toMarker("argument") };
const createUserMessage = (field) => ({ role: "user", content: toMarker(field) });
const createSystemMessage = (field, role = "system") => ({ role, content: toMarker(field) });
const BODIES = {
  chat: {
    tools: tools.map((tool) => ({ type: "function", function: tool })),
    messages: [
      createSystemMessage("system"),
      createUserMessage("prompt"),
      {
        role: "assistant",
        content: toMarker("reply"),
        tool_calls: [{ id: "a", type: "function", function: { name: "look_up", arguments: JSON.stringify(args) } }],
      },
      { role: "tool", tool_call_id: "a", content: toMarker("result") },
      createSystemMessage("later"),
      createUserMessage("second"),
    ],
  },
  messages: {
    max_tokens: 100,
    system: toMarker("system"),
    tools: tools.map(({ parameters: input_schema, ...tool }) => ({ ...tool, input_schema })),
    messages: [
      createUserMessage("prompt"),
      {
        role: "assistant",
        content: [
          { type: "text", text: toMarker("reply") },
          { type: "tool_use", id: "a", name: "look_up", input: args },
        ],
      },
      { role: "user", content: [{ type: "tool_result", tool_use_id: "a", content: toMarker("result") }] },
      createSystemMessage("later"),
      createUserMessage("second"),
    ],
  },
  responses: {
    instructions: toMarker("system"),
    tools: tools.map((tool) => ({ type: "function", ...tool })),
    input: [
      createUserMessage("prompt"),
      { role: "assistant", content: toMarker("reply") },
      { type: "function_call", call_id: "a", name: "look_up", arguments: JSON.stringify(args) },
      { type: "function_call_output", call_id: "a", output: toMarker("result") },
      createSystemMessage("later", "developer"),
      createUserMessage("second"),
    ],
  },
};

async function createMarkedPlayground(surface, edited, sends) {
  const ids = { user: toMarker("user"), safety_identifier: toMarker("safety") };
  const body = {
    model: DEFAULT_MODEL,
    ...ids,
    metadata: { user_id: toMarker("device"), note: toMarker("field") },
    ...BODIES[surface],
  };
  const opened = await createPlaygroundFromRequests(body, `Opened request: ${toMarker("prompt")}`);
  const {
    setup,
    drafts: [original],
    turns: [first],
  } = getCurrentRun(opened);
  const applyEdits = (text) =>
    edited
      .reduce((changed, field) => changed.replace(toMarker(field), toMarker(`new${field}`)), text)
      .replace("{", `{"extra":{"api_key":"${toMarker("key")}"},`);
  let playground = withEdit(opened, applyEdits);
  if (sends) {
    const answer = { ...createReplyBody(surface, { text: toMarker("answer") }), ...ids };
    const text = getRequestTexts(playground).at(-1);
    playground = withTurnText(playground, first.id, text, JSON.stringify(answer), {
      "openai-organization": toMarker("org"),
    });
  }
  const run = getCurrentRun(playground);
  const drafts = [{ ...original, id: "other" }, ...run.drafts];
  const other = await simulatePlayground(createPlayground("", "[]", { prompt: toMarker("otherrun"), system: "" }));
  const column = { label: toMarker("column"), setup, trials: [] };
  const comparison = { id: "c", at: 1, endpoint: "simulator", kind: "prompt", repeats: 1, search: opened.search };
  return withTexts(
    {
      ...playground,
      runs: [createRun(setup), getCurrentRun(other), { ...run, drafts, followUp: toMarker("followup") }],
      results: [{ tool: "look_up", text: toMarker("result") }],
      queries: [{ query: toMarker("query") }, { query: toMarker("prompt") }],
      comparisons: [{ ...comparison, prompts: [{ query: setup.prompt }], columns: [column] }],
    },
    { ...opened.texts, ...other.texts },
  );
}

const toEditedMarkers = (edited, fields) => fields.map((field) => (edited.includes(field) ? `new${field}` : field));

function getExpectedMarkers(edited, sends, { noTurns, noOthers, noQueries }) {
  const others = SETUP.some((field) => edited.includes(field)) ? ["otherrun"] : ["otherrun", "column"];
  return [
    ...toEditedMarkers(edited, SETUP),
    ...(noTurns ? [] : [...toEditedMarkers(edited, CONVERSATION), "followup", ...(sends ? ["answer"] : [])]),
    ...(noTurns || noOthers ? [] : others),
    ...(noQueries ? [] : ["query"]),
  ].sort();
}

/**
 * The slides show the request's first tool without its schema, what the user says, and each reply's calls or else its
 * text. The report also draws the prompt, with its system prompt and the last results.
 */
function getExpectedSlideMarkers(edited, sends, { noTurns }) {
  const slideFields = noTurns
    ? ["description", "prompt"]
    : ["search", "prompt", "argument", "second", ...(sends ? ["answer", "followup"] : [])];
  const diagramFields = noTurns ? ["system"] : ["system", "result"];
  return {
    markdown: toEditedMarkers(edited, slideFields).sort(),
    report: toEditedMarkers(edited, [...slideFields, ...diagramFields]).sort(),
  };
}

test("every key and value of unknown fields and blocks is listed", async () => {
  const marker = fc.stringMatching(/^[a-z]{1,6}$/).map(toMarker);
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, marker, fc.array(tie("value"), { maxLength: 2 }), tie("object")),
    object: fc.dictionary(fc.oneof(marker, fc.constantFrom("text", "content", "source", "url")), tie("value"), {
      maxKeys: 3,
    }),
  }));
  const fields = fc.dictionary(marker, value, { maxKeys: 2 });
  const type = fc.oneof(marker, fc.constantFrom("image", "document", "search_result", "input_file", "text"));
  const role = fc.oneof(marker, fc.constantFrom("user", "assistant", "system", "tool"));
  const cases = [fc.constantFrom(...Object.keys(BODIES)), role, type, fc.array(fields, { minLength: 5, maxLength: 5 })];
  const property = fc.asyncProperty(...cases, fc.boolean(), async (surface, role, type, extras, streamed) => {
    const [inBody, inTool, inEntry, inBlock, inReply] = extras;
    const key = surface === "responses" ? "input" : "messages";
    const body = { model: DEFAULT_MODEL, ...BODIES[surface] };
    const entries = [...body[key], { role, ...inEntry, content: [{ type, ...inBlock }] }];
    const request = JSON.stringify({ ...body, ...inBody, tools: [{ ...body.tools[0], ...inTool }], [key]: entries });
    // A parser keeps only the last of two members with one key.
    const text = request.replace('"role":', `"role":"${toMarker("repeated")}","role":`);
    const reply = JSON.stringify({ ...createReplyBody(surface, { text: "Done" }), ...inReply });
    const start = createPlayground("", "[]", { surface });
    const sent = withTurnText(start, null, text, streamed ? `: ${toMarker("comment")}\ndata: ${reply}\n\n` : reply);
    getCurrentRun(sent).turns[0].response.streamed = streamed;
    const { playground, contents } = sharePlayground(sent);
    expect(findMarkers(JSON.stringify(playground))).toEqual(expect.arrayContaining(findMarkers(text + reply)));
    expect(findMarkers(JSON.stringify(contents))).toEqual(findMarkers(JSON.stringify(playground)));
  });
  await fc.assert(property, { numRuns: 60 });
});

test("for each choice and each way to share, exactly the listed markers come out", async () => {
  const services = await createTestServices();
  const flag = fc.boolean();
  const choices = fc.record({ noTurns: flag, noOthers: flag, noQueries: flag, present: flag });
  const cases = [fc.constantFrom(...Object.keys(BODIES)), fc.subarray([...SETUP, ...CONVERSATION]), flag, choices];
  const property = fc.asyncProperty(...cases, async (surface, edited, sends, chosen) => {
    const { playground, contents } = sharePlayground(await createMarkedPlayground(surface, edited, sends), chosen);
    const markers = getExpectedMarkers(edited, sends, chosen);

    const link = (await writeLink(playground)).value;
    const address = "http://localhost/api/links";
    const response = await handleCreateLink(
      new Request(address, { method: "POST", body: link, headers: AUTH_HEADERS }),
      services,
    );
    const short = await (await handleReadLink(new Request(address), (await response.json()).id, services)).text();
    for (const received of [await readLink(link), await readLink(short), readFile(writeFile(playground).value)]) {
      expect(findMarkers(JSON.stringify(received.value))).toEqual(markers);
    }

    const { title } = playground;
    const presentation = await presentPlayground(playground);
    const report = renderToStaticMarkup(createElement(ReportPage, { title, presentation, charts: [], styles: "" }));
    expect({ markdown: findMarkers(writeMarkdown(title, presentation)), report: findMarkers(report) }).toEqual(
      getExpectedSlideMarkers(edited, sends, chosen),
    );

    expect(findMarkers(JSON.stringify(contents))).toEqual(markers);
  });
  await fc.assert(property, { numRuns: 40 });
});
