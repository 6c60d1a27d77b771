import * as fc from "fast-check";
import { expect, test } from "vitest";
import { loadCounter } from "@/lib/core/prompt/counter";
import { analyzeRequest, getPrompt } from "@/lib/core/prompt/request-analysis";
import { createTarget } from "@/lib/core/providers/target";
import { readRequest } from "@/lib/core/surfaces/read-request";
import { readTools } from "@/lib/core/surfaces/read-tools";
import { runChecks } from "./checked-history";
import { findRequestProblems } from "./request-problems";

const model = "claude-sonnet-4-6";
const target = createTarget(model, "messages", { provider: "anthropic" });
const tools = readTools([
  ...["tool_search", "read_file"].map((name) => ({ name, description: name, input_schema: { type: "object" } })),
  { name: "write_file", description: "Write a file.", input_schema: { type: "object" }, defer_loading: true },
]);

const createCall = (id, name) => ({ role: "assistant", content: [{ type: "tool_use", id, name, input: {} }] });
const createResult = (id, content) => ({ role: "user", content: [{ type: "tool_result", tool_use_id: id, content }] });
const ROUNDS = {
  read: (id) => [createCall(id, "read_file"), createResult(id, `Text ${id}`)],
  write: (id) => [createCall(id, "write_file"), createResult(id, "Done")],
  search: (id) => [
    createCall(id, "tool_search"),
    createResult(id, [{ type: "tool_reference", tool_name: "write_file" }]),
  ],
  orphan: (id) => [{ role: "assistant", content: "Wait." }, createResult(id, "Late")],
  unanswered: (id) => [createCall(id, "read_file"), { role: "user", content: "Stop." }],
};

function analyzeMessages(messages) {
  const body = { model, max_tokens: 100, messages };
  return analyzeRequest(body, readRequest("messages", body, tools), target);
}

test("a growing history has the problems and prompt that it has when it is read afresh", async () => {
  const counter = await loadCounter(target.family);
  const summarize = (analysis) => ({
    problems: findRequestProblems(analysis).map(({ rule, path, message }) => [rule, path, message]),
    hashes: getPrompt(analysis, counter).blocks.map(({ hash, tokens }) => hash + tokens),
    strayCount: analysis.orphanResults.length,
  });
  const rareRound = fc.constantFrom(...Object.keys(ROUNDS));
  const round = fc.oneof({ weight: 12, arbitrary: fc.constant("read") }, rareRound);
  const property = fc.property(fc.array(round, { minLength: 90, maxLength: 90 }), fc.nat(89), (names, editIndex) => {
    let messages = [{ role: "user", content: "Begin." }];
    for (const [index, name] of names.entries()) {
      messages = [...messages, ...ROUNDS[name](`call_${index}`)];
      // An edit of the old history must invalidate what follows it.
      if (index === 80) messages = messages.toSpliced(1 + 2 * (editIndex % 80), 2, ...ROUNDS.read("edited"));
      if (index % 10 === 0)
        expect(summarize(analyzeMessages(messages))).toEqual(summarize(analyzeMessages(structuredClone(messages))));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test("the items that a check sees in a turn do not grow with the history", () => {
  let messages = [{ role: "user", content: "Begin." }];
  const itemCounts = [];
  for (let index = 0; index < 400; index++) {
    messages = [...messages, ...ROUNDS.read(`call_${index}`)];
    runChecks([({ view }) => (itemCounts.push(view.items.length), [])], analyzeMessages(messages));
  }
  expect(Math.max(...itemCounts)).toBeLessThan(150);
});
