import { expect, test } from "vitest";
import { revertChange } from "./revert-change";

test.each([
  ["a removal, beside a later one", ["a", "b", "c"], ["b", "c"], ["c"], ["a", "c"]],
  ["an addition, beside a later one", ["a"], ["a", "b"], ["a", "b", "c"], ["a", "c"]],
  ["a removal that was restored manually", ["a", "b"], ["b"], ["b", "a"], ["b", "a"]],
  ["one of two equal items", ["a", "a"], ["a"], ["a", "b"], ["a", "b", "a"]],
  ["the last item of a list that was then removed", ["a"], undefined, ["b"], ["b", "a"]],
  ["one member", { a: 1, b: 1 }, { a: 2, b: 1 }, { a: 2, b: 3 }, { a: 1, b: 3 }],
  ["a value that was changed again", { a: 1 }, { a: 2 }, { a: 3 }, { a: 3 }],
  ["an added and a removed member", { a: 1 }, { b: 1 }, { b: 1, c: 1 }, { a: 1, c: 1 }],
  ["an object that was removed and recreated", { o: { a: 1 } }, {}, { o: { b: 1 } }, { o: { a: 1, b: 1 } }],
  ["an edit of an item", [{ id: 1, a: 1 }], [{ id: 1, a: 2 }], [{ id: 1, a: 2, b: 1 }], [{ id: 1, a: 1, b: 1 }]],
  ["an edit of an item that was later removed", [{ id: 1, a: 1 }], [{ id: 1, a: 2 }], [], []],
])("reverses %s", (_, before, after, current, expected) => {
  expect(revertChange<unknown>(before, after, current)).toEqual(expected);
});

test("a member named __proto__ stays a member", () => {
  const before = JSON.parse('{"__proto__":{"a":1}}');
  expect(JSON.stringify(revertChange(before, {}, { b: 1 }))).toBe('{"b":1,"__proto__":{"a":1}}');
});
