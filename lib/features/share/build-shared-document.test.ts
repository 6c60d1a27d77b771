import { expect, test } from "vitest";
import {
  createPlayground,
  getAllRuns,
  getCurrentRun,
  markRecordedElsewhere,
  withRun,
} from "@/lib/core/document/playground";
import { createFullPlayground } from "@/lib/core/document/testing/full-playground";
import { getRequestTexts, withDraftText } from "@/lib/core/document/testing/requests";
import { createPlaygroundFromRequests, sharePlayground, withEdit } from "@/lib/core/document/testing/share-helpers";
import { createSimulatorSend, simulatePlayground } from "@/lib/core/document/testing/simulate-playground";
import { createRun } from "@/lib/core/run/run";
import { createExamplePlayground } from "@/lib/features/playground/examples/create-example-playground";
import { PLAYGROUND_EXAMPLES } from "@/lib/features/playground/examples/playground-examples";

const full = await createFullPlayground();
const getLabels = ({ contents }) => contents.map(({ label }) => label);

test("leaving the turns out leaves nothing that came from them, and keeps the setup", async () => {
  const start = await simulatePlayground(createPlayground("", "[]", { prompt: "Hello" }));
  expect(getCurrentRun(sharePlayground(start, { noTurns: true }).playground).setup).toEqual(getCurrentRun(start).setup);
  expect(JSON.stringify(full)).toContain("SECRET");
  const withoutTurns = sharePlayground(full, { noTurns: true });
  expect(JSON.stringify(withoutTurns)).not.toContain("SECRET");
  expect(getLabels(withoutTurns)).toEqual([
    "The title, “Company stack”, and the settings",
    "Every tool's name, description, schema and search hints",
    "The system prompt",
    "The prompt",
    "2 saved queries",
    "Your prices, rate limits and assumptions",
    "How often each tool is called, from your file",
  ]);
});

test("what was not edited is shared as it is", () => {
  const all = sharePlayground(full);
  const runs = full.runs.map((run) => ({
    ...run,
    setup: { ...run.setup, removedTools: undefined, skippedTools: undefined },
  }));
  expect(all.playground).toEqual({ ...full, runs, view: { ...full.view, present: null } });
  expect(getLabels(all).join("\n")).toMatch(/in 2 catalogs[^]*turns in 2 runs[^]*unsent draft[^]*1 comparison/);
});

test.each(PLAYGROUND_EXAMPLES)("the example “$title” is shared with its own requests and catalog", async (entry) => {
  const example = await createExamplePlayground(entry, createSimulatorSend());
  const { playground } = sharePlayground(example);
  expect(getRequestTexts(playground)).toEqual(getRequestTexts(example));
  expect(getCurrentRun(playground).setup.catalog).toBe(getCurrentRun(example).setup.catalog);
});

test("a draft that is not JSON includes no text from before its edit", async () => {
  const messages = ["OLD", "Hi", "Bye"].map((content, messageIndex) => ({
    role: messageIndex % 2 ? "assistant" : "user",
    content,
  }));
  const opened = await createPlaygroundFromRequests({ model: "any", messages });
  const broken = withEdit(opened, (text) => text.replace("OLD", 'NEW"'));
  expect(JSON.stringify(sharePlayground(broken))).not.toContain("OLD");
  expect(getRequestTexts(sharePlayground(broken).playground)).toEqual([getRequestTexts(broken).at(-1)]);
});

test.each([
  ["continues", ["Hi", "Hello", "More"]],
  ["does not continue", ["Other", "Hello", "More"]],
])("two pasted requests are shared as they were until one is edited, where the second %s", async (_, messageTexts) => {
  const createBody = (system, texts) => ({
    model: "any",
    system,
    messages: texts.map((content, messageIndex) => ({ role: messageIndex % 2 ? "assistant" : "user", content })),
  });
  const opened = await createPlaygroundFromRequests([
    createBody("OLD at 09:41", ["Hi"]),
    createBody("OLD at 09:42", messageTexts),
  ]);
  expect(sharePlayground(opened).playground.runs).toEqual(opened.runs);
  expect(JSON.stringify(sharePlayground(withEdit(opened, (text) => text.replace("OLD", "NEW"))))).not.toContain("OLD");
});

test.each([{}, { noTurns: true }, { noOthers: true }])(
  "words replaced before sending stay out of the run that follows, with %o",
  async (choices) => {
    const tools = [{ type: "function", function: { name: "ping", description: "Pings OLD.", parameters: {} } }];
    const messages = ["system", "user"].map((role) => ({ role, content: `OLD ${role}` }));
    const opened = await createPlaygroundFromRequests({ model: "zai-org/GLM-5.3", messages, tools });
    const edited = withEdit(opened, (text) => text.replaceAll("OLD", "NEW"));
    for (const before of [edited, await simulatePlayground(edited)]) {
      const next = withRun(before, createRun({ ...getCurrentRun(before).setup, surface: "messages" }));
      const { playground } = sharePlayground(next, choices);
      expect(JSON.stringify(playground)).not.toContain("OLD");
      expect(getCurrentRun(playground).setup).toMatchObject({ system: "NEW system", prompt: "NEW user" });
    }
  },
);

test("words that an edit replaced stay out of other branches, runs, comparisons and queries", async () => {
  const start = await simulatePlayground(createPlayground("", "[]", { prompt: "Ask Initech" }));
  const { setup, turns } = getCurrentRun(start);
  const addRun = (playground, prompt) => simulatePlayground(withRun(playground, createRun({ ...setup, prompt })));
  const column = { label: "Native", setup, trials: [{ id: "trial", prompt: 0, turns }] };
  let playground = {
    ...(await addRun(await addRun(await addRun(start, "Hello"), "Is Initech late?"), setup.prompt)),
    queries: ["Initech invoices", "Other invoices"].map((query) => ({ ...full.queries[0], query })),
    comparisons: [{ ...full.comparisons[0], prompts: [], columns: [column] }],
  };
  const request = getRequestTexts(playground)[0];
  for (const name of ["Globex", "X"])
    playground = await simulatePlayground(withDraftText(playground, null, request.replace("Initech", name)));

  for (const original of [playground, withRun(playground, createRun(setup))]) {
    const shared = sharePlayground(original);
    expect(JSON.stringify(shared)).not.toMatch(/Initech|Globex/);
    expect(shared.playground.runs.slice(0, 2).map(({ setup }) => setup.prompt)).toEqual(["Hello", "Ask X"]);
    expect(shared.omitted).toEqual({ turnCount: 4, draftCount: 0, queryCount: 1 });
    expect(sharePlayground(original, { includeReplaced: true }).playground.runs).toEqual(original.runs);
  }
});

test("an earlier run is omitted if it sent a prompt that was replaced before this run sent it", async () => {
  const sent = await simulatePlayground(createPlayground("", "[]", { prompt: "Ask Initech" }));
  const next = withRun(sent, createRun(getCurrentRun(sent).setup));
  const edited = withDraftText(next, null, getRequestTexts(sent)[0].replace("Initech", "X"));
  expect(JSON.stringify(sharePlayground(edited))).not.toContain("Initech");
});

test("a recording keeps its turns until an edit replaces some of their text", async () => {
  const start = await simulatePlayground(createPlayground("Recorded: OLD", "[]", { prompt: "OLD" }));
  const run = getCurrentRun(start);
  const recording = withRun(start, { ...run, turns: run.turns.map((turn) => ({ ...turn, recorded: "traffic" })) });
  const body = JSON.parse(getRequestTexts(recording)[0]);
  const reply = JSON.parse(recording.texts[run.turns[0].response.text]).choices[0].message;
  const next = JSON.stringify({ ...body, messages: [...body.messages, reply, { role: "user", content: "More" }] });
  const continued = withDraftText(recording, run.leaf, next);
  expect(getCurrentRun(sharePlayground(continued).playground).turns).toEqual(getCurrentRun(recording).turns);
  expect(JSON.stringify(sharePlayground(withEdit(continued, (text) => text.replaceAll("OLD", "NEW"))))).not.toContain(
    "OLD",
  );
  const replaced = withDraftText(recording, null, JSON.stringify(body).replace("OLD", "NEW"));
  expect(JSON.stringify(sharePlayground(replaced))).not.toContain("OLD");
});

test("a request's other fields are shown, and a key typed among them is removed", async () => {
  const tools = [{ type: "mcp", server_label: "crm", server_url: "https://crm.example/acme" }];
  const opened = await createPlaygroundFromRequests({
    model: "any",
    metadata: { customer: "Initech" },
    tools,
    input: "Hi",
  });
  const typed = withEdit(opened, (text) => text.replace("{", '{"hf_token": "hf_SECRET0123456789", "sort_key": "a",'));
  const result = sharePlayground(typed);
  expect(result.contents.find(({ label }) => label === "The other fields of requests and replies").texts).toEqual([
    'sort_key: "a"',
    'model: "any"',
    'metadata.customer: "Initech"',
  ]);
  expect(result.contents[1].texts.map((text) => JSON.parse(text))).toContainEqual(tools[0]);
  expect(JSON.stringify(result)).not.toContain("SECRET");
});

test("every imported turn is marked as recorded elsewhere, in comparisons too", () => {
  const marks = getAllRuns(markRecordedElsewhere(full)).flatMap(({ turns }) => turns.map(({ recorded }) => recorded));
  expect(new Set(marks)).toEqual(new Set(["elsewhere"]));
});
