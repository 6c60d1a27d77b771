import { expect, test } from "vitest";
import { createPlayground, getCurrentRun, withTexts } from "@/lib/core/document/playground";
import { getRequestTexts, withDraftText, withTurnText } from "@/lib/core/document/testing/requests";
import { createPlaygroundFromRequests, sharePlayground, withEdit } from "@/lib/core/document/testing/share-helpers";
import { createReplyBody } from "@/lib/core/run/testing/create-reply-body";
import { openLog } from "@/lib/core/traffic/open-log";
import { hashText } from "@/lib/core/util/ids";

const QUESTIONS = ["Hello", "Who is Initech?", "Go on", "Thanks"];
const ANSWERS = ["Hi", "A customer", "Initech pays late", "Bye"];

/** The system prompt changes on each turn, as one with a clock does. */
function createRequest(turnIndex, change = (text) => text) {
  const messages = QUESTIONS.slice(0, turnIndex + 1).flatMap((content, index) => [
    { role: "user", content },
    { role: "assistant", content: ANSWERS[index] },
  ]);
  const system = { role: "system", content: `It is 09:4${turnIndex}.` };
  return change(JSON.stringify({ model: "any", messages: [system, ...messages.slice(0, -1)] }));
}

const lines = ANSWERS.map((text, index) =>
  JSON.stringify({ request: JSON.parse(createRequest(index)), response: createReplyBody("chat", { text }) }),
);
const { runs, texts } = (await openLog(lines.join("\n"))).value;
const recording = withTexts({ ...createPlayground("", "[]"), runs, runId: runs[0].id }, texts);
const recordedTurns = runs[0].turns;

const sendEdit = (turnIndex, change) =>
  withTurnText(recording, recordedTurns[turnIndex - 1].id, createRequest(turnIndex, change), "{}");

test("an edit that only adds text is shared with the recorded branch and an unsent one", () => {
  const branched = sendEdit(2, (text) => text.replace("Go on", "Go right on"));
  const leaf = getCurrentRun(branched).leaf;
  const drafted = withDraftText(branched, recordedTurns[0].id, createRequest(1).replace("Who", "What"));
  const original = { ...drafted, runs: [{ ...getCurrentRun(drafted), leaf }] };
  const { playground, omitted } = sharePlayground(original);
  expect(getCurrentRun(playground).turns).toEqual(getCurrentRun(original).turns);
  expect(getCurrentRun(playground).drafts).toEqual(getCurrentRun(original).drafts);
  expect(omitted).toEqual({ turnCount: 0, draftCount: 0, queryCount: 0 });
});

test("a branch with replaced text is left out and counted, and the turns before it stay as recorded", () => {
  const shared = sharePlayground(sendEdit(2, (text) => text.replace("Go on", "Stop")));
  expect(shared.omitted).toEqual({ turnCount: 2, draftCount: 0, queryCount: 0 });
  expect(getCurrentRun(shared.playground).turns.slice(0, -1)).toEqual(recordedTurns.slice(0, 2));
});

test("only the earlier turns that hold replaced text are rebuilt, unless the user includes it", () => {
  const edited = sendEdit(3, (text) => text.replaceAll("Initech", "X"));
  const shared = sharePlayground(edited);
  expect(JSON.stringify(shared)).not.toContain("Initech");
  const origins = getCurrentRun(shared.playground).turns.map(({ recorded }) => recorded);
  expect(origins).toEqual(["traffic", "history", "history", undefined]);
  expect(getRequestTexts(shared.playground).at(-1)).toBe(getRequestTexts(edited).at(-1));
  expect(sharePlayground(edited, { includeReplaced: true }).playground.runs).toEqual(edited.runs);
});

test.each(["another", "the displayed"])("a sent turn on %s branch is omitted if it holds replaced text", (branch) => {
  const sent = sendEdit(2, (text) => text.replace("Go on", "Stop"));
  const [parentId, turnIndex] = branch === "another" ? [recordedTurns[0].id, 1] : [getCurrentRun(sent).leaf, 3];
  const request = createRequest(turnIndex, (text) => text.replace("Go on", "Stop").replaceAll("Initech", "X"));
  const edited = withDraftText(sent, parentId, request);
  const shared = sharePlayground(edited);
  expect(JSON.stringify(shared)).not.toContain("Initech");
  expect(shared.omitted).toEqual({ turnCount: 4, draftCount: 0, queryCount: 0 });
  expect(getRequestTexts(shared.playground).at(-1)).toBe(request);
  expect(sharePlayground(edited, { includeReplaced: true }).playground.runs).toEqual(edited.runs);
});

test("omitted turns and drafts are counted separately", async () => {
  const pasted = await createPlaygroundFromRequests(JSON.parse(createRequest(1)));
  const edited = withDraftText(pasted, null, createRequest(0).replace("Hello", "Bonjour"));
  expect(sharePlayground(edited).omitted).toEqual({ turnCount: 1, draftCount: 1, queryCount: 0 });
});

test("a masked result keeps its source, and one that the user overwrote still differs from it", async () => {
  const createBody = (content) => ({
    model: "any",
    messages: [
      { role: "user", content: "Hi" },
      { role: "assistant", tool_calls: [{ id: "a", type: "function", function: { name: "read", arguments: "{}" } }] },
      { role: "tool", tool_call_id: "a", content },
    ],
  });
  const result = "DB_PASSWORD=tr0ub4dor";
  const pasted = await createPlaygroundFromRequests(createBody("Empty"));
  for (const content of [result, `${result} edited`]) {
    const edited = withEdit(pasted, () => JSON.stringify(createBody(content)));
    getCurrentRun(edited).drafts.at(-1).results = [{ from: "tool", hash: hashText(result) }];
    const { playground } = sharePlayground(edited);
    const masked = JSON.parse(getRequestTexts(playground).at(-1)).messages[2].content;
    expect(masked).toContain("hidden");
    expect(getCurrentRun(playground).drafts.at(-1).results[0].hash === hashText(masked)).toBe(content === result);
  }
});
