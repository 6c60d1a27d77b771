import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  getBranch,
  getLeaves,
  getTurnRef,
  withDraft,
  withLateTurn,
  withoutDraft,
  withoutFollowUp,
  withTurn,
} from "./branches";
import { createRun, isTurn } from "./run";
import { createSetup } from "./setup";

const appendSentTurn = (run, turnIndex, request) =>
  withTurn(run, { parentId: getBranch(run)[turnIndex - 1]?.id ?? null, request, at: Date.now(), response: {} });
const editDraft = (run, turnIndex, request) => withDraft(run, getTurnRef(run, turnIndex).parentId, { request });
const getRequests = (run) => getBranch(run).map(({ request }) => request);

test("editing a sent turn makes a sibling, and sending a draft replaces it", () => {
  const two = appendSentTurn(appendSentTurn(createRun(createSetup("c")), 0, "a"), 1, "b");
  const edited = editDraft(editDraft(two, 1, "b1"), 1, "b2");
  expect(getRequests(edited)).toEqual(["a", "b2"]);
  expect(getLeaves(edited).map(({ request }) => request)).toEqual(["b", "b2"]);
  expect(getRequests(withoutDraft(edited))).toEqual(["a", "b"]);
  expect(appendSentTurn(edited, 1, "b2")).toMatchObject({ drafts: [], turns: [{}, {}, { request: "b2" }] });
});

test("no sequence of sends, edits and switches loses a turn or a draft", async () => {
  const action = fc.tuple(fc.constantFrom("send", "edit", "switch"), fc.nat(8));
  await fc.assert(
    fc.property(fc.array(action, { maxLength: 30, size: "max" }), (actions) => {
      let run = createRun(createSetup("c"));
      for (const [index, [kind, number]] of actions.entries()) {
        const before = run;
        const turnIndex = number % (getBranch(run).filter(isTurn).length + 1);
        const existingNode = getBranch(run)[turnIndex];
        if (kind === "send") run = appendSentTurn(run, turnIndex, existingNode?.request ?? `next ${index}`);
        if (kind === "edit") run = editDraft(run, turnIndex, `edit ${index}`);
        if (kind === "switch") run = { ...run, leaf: getLeaves(run)[number]?.id ?? run.leaf };

        const reachable = getLeaves(run).flatMap(({ id }) => getBranch(run, id));
        expect(reachable).toEqual(expect.arrayContaining(before.turns));
        expect(reachable).toEqual(expect.arrayContaining(before.drafts.filter((draft) => draft !== existingNode)));
        expect(run.leaf === null || getLeaves(run).some(({ id }) => id === run.leaf)).toBe(true);
      }
    }),
  );
});

test("a reply does not switch away from a draft that was edited while its request was in flight", () => {
  const before = editDraft(appendSentTurn(createRun(createSetup("c")), 0, "a"), 1, "b");
  const turn = { parentId: before.turns[0].id, request: "b", at: Date.now(), response: {} };
  expect(getBranch(withLateTurn(before, before, turn)).map(isTurn)).toEqual([true, true]);
  expect(getRequests(withLateTurn(editDraft(before, 1, "b1"), before, turn))).toEqual(["a", "b1"]);
  expect(getRequests(withLateTurn(editDraft(before, 0, "a1"), before, turn))).toEqual(["a1"]);
  expect(getRequests(withLateTurn(withoutDraft(before), before, turn))).toEqual(["a", "b"]);
});

test("a follow-up is emptied only by the step that holds it", () => {
  const run = { ...createRun(createSetup("c")), followUp: "And Paris?" };
  expect(withoutFollowUp(run, { state: "next", said: ["And Paris?"] }).followUp).toBe("");
  expect(withoutFollowUp(run, { state: "next", said: [] })).toBe(run);
  expect(withoutFollowUp(run, { state: "sent", said: ["And Paris?"] })).toBe(run);
});
