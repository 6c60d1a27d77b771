import * as fc from "fast-check";
import { ExactNumber, setKey } from "@/lib/core/json/value";

const edgeCaseText = fc.constantFrom(
  "__proto__",
  "constructor",
  "tools",
  "name",
  "a.b/c d",
  "<|endoftext|>",
  "查询😀",
  "\n```\n",
);
const text = fc.oneof(edgeCaseText, fc.string({ maxLength: 12 }), fc.string({ unit: "grapheme", maxLength: 6 }));
const exactNumber = fc
  .constantFrom("9223372036854775807", "1.0", "1e400", "-0")
  .map((digits) => new ExactNumber(digits));

function createObject(entries) {
  const object = {};
  for (const [key, value] of entries) setKey(object, key, value);
  return object;
}

const { schema } = fc.letrec((tie) => ({
  schema: fc.oneof(
    { maxDepth: 3 },
    fc.record({ type: fc.constant("string"), default: fc.oneof(text, fc.boolean(), fc.constant(null)) }),
    fc.record({
      type: fc.constant("number"),
      maximum: fc.oneof(exactNumber, fc.integer()),
      exclusiveMaximum: fc.boolean(),
    }),
    fc.constantFrom(true, { type: "list" }, { $ref: "#" }, { $ref: "#/$defs/gone" }),
    fc.record({
      type: fc.constant("array"),
      items: fc.oneof(tie("schema"), fc.array(tie("schema"), { maxLength: 2 })),
    }),
    fc.record({
      type: fc.constant("object"),
      properties: fc.array(fc.tuple(text, tie("schema")), { maxLength: 3 }).map(createObject),
    }),
  ),
}));

/** Catalogs that import without warnings, with edge-case names, keys, numbers and schemas. */
export const arbitraryCatalog = fc.uniqueArray(
  fc.record({
    name: text.filter((name) => name.trim() !== ""),
    description: text,
    parameters: fc
      .array(fc.tuple(text, schema), { maxLength: 4 })
      .map((entries) => ({ type: "object", properties: createObject(entries) })),
  }),
  { selector: ({ name }) => name, minLength: 1, maxLength: 4 },
);
