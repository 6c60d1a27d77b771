import { expect, test } from "vitest";
import { findArgumentProblems } from "@/lib/core/runtime/check-arguments";
import { createSampleResult } from "./sample-result";

const call = { name: "get_order", arguments: '{"id": "4812", "total": "a lot"}' };
const createObjectSchema = (properties, overrides = {}) => ({
  type: "object",
  properties,
  required: Object.keys(properties),
  ...overrides,
});

test("a sample takes the arguments that fit, and reports no error", () => {
  const schema = createObjectSchema(
    { id: { type: "string" }, total: { type: "number" }, error: {} },
    { required: ["id"] },
  );
  expect(createSampleResult(call, schema)).toBe('{"id": "4812", "total": 1}');
});

test.each([
  createObjectSchema({ state: { enum: ["open", "shut"] }, kind: { const: null } }, { additionalProperties: false }),
  createObjectSchema({
    a: { type: "integer", minimum: 5 },
    b: { type: "number", exclusiveMinimum: 0, exclusiveMaximum: 1 },
  }),
  createObjectSchema({
    list: { type: "array", minItems: 2, items: createObjectSchema({ on: { type: ["null", "boolean"] } }) },
  }),
  createObjectSchema({ either: { anyOf: [{ type: "null" }, { type: "integer" }] } }),
  { allOf: [createObjectSchema({ a: { type: "string" } }), createObjectSchema({ b: { type: "boolean" } })] },
  createObjectSchema({ name: { type: "string" }, children: { type: "array", items: { $ref: "#" } } }),
])("a sample fits %j", (schema) => {
  expect(findArgumentProblems(createSampleResult(call, schema), schema)).toEqual([]);
});

test("an infinitely recursive schema still gives a small sample", () => {
  const recursiveSchema = createObjectSchema(Object.fromEntries([..."abcdefgh"].map((name) => [name, { $ref: "#" }])));
  expect(createSampleResult(call, recursiveSchema).length).toBeLessThan(50_000);
});
