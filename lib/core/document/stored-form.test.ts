import * as fc from "fast-check";
import { expect, test } from "vitest";
import { getCurrentRun, withRun } from "./playground";
import { fromStoredForm, toStoredForm } from "./stored-form";
import { arbitraryPlayground } from "./testing/arbitrary-playground";
import { createFullPlayground } from "./testing/full-playground";

test("any playground round-trips through storage, with the same fields to store", async () => {
  const checkRoundTrip = (playground) => {
    const stored = toStoredForm(playground);
    const read = fromStoredForm(structuredClone(stored), playground);
    expect(read).toEqual(playground);
    expect(toStoredForm(read)).toEqual(stored);
  };
  checkRoundTrip(await createFullPlayground());
  await fc.assert(fc.property(arbitraryPlayground, checkRoundTrip));
});

test("a keystroke changes no part, and the fields hold no turn", async () => {
  const playground = await createFullPlayground();
  const typed = withRun(playground, { ...getCurrentRun(playground), followUp: "x" });
  expect(toStoredForm(typed).parts).toBe(toStoredForm(playground).parts);
  expect(toStoredForm(typed).fields).not.toContain('"response"');
});

test("a missing part is an error, not an incomplete playground", async () => {
  const playground = await createFullPlayground();
  expect(() => fromStoredForm({ ...toStoredForm(playground), parts: playground.texts }, playground)).toThrow(/missing/);
  const { fields, parts } = toStoredForm(playground);
  const incompleteParts = { ...parts, [getCurrentRun(playground).turns[0].response.text]: undefined };
  expect(() => fromStoredForm({ fields, parts: JSON.parse(JSON.stringify(incompleteParts)) }, playground)).toThrow(
    /missing/,
  );
});
