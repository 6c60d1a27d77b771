import { expect, test } from "vitest";
import { mergeTools } from "./merge-tools";

const tool = { name: "refund", description: "Refunds.", parameters: {} };

test.each([
  [{ hints: ["a"] }, { server: "shop" }, { server: "shop", hints: ["a"] }],
  [{ server: "shop" }, { hints: ["b"] }, { server: "shop", hints: ["b"] }],
  [{ hints: ["a", "b"] }, { hints: ["b", "c"] }, { hints: ["a", "b", "c"] }],
])("a repeated tool keeps the hints of both copies: %j and %j", (existing, added, expected) => {
  expect(mergeTools([{ ...tool, ...existing }], [{ ...tool, ...added }]).tools).toEqual([{ ...tool, ...expected }]);
});
