import { describe, expect, test } from "vitest";
import { toPointer } from "@/lib/core/json/value";
import { readCatalogText, writeCatalogText } from "./catalog-text";
import { mergeTools } from "./import/merge-tools";
import { readCatalog } from "./import/read-catalog";
import { findCatalogProblems } from "./problems/catalog-problems";
import { fixCatalog } from "./problems/fix-catalog";
import { getRuleIds, getToolNames, readValidCatalog } from "./testing/import-helpers";

const empty = { type: "object", properties: {} };
const createTool = (name, overrides = {}) => ({ name, description: "Does it.", parameters: empty, ...overrides });
const createToolWithProperty = (schema, overrides = {}) =>
  createTool("t", { parameters: { ...empty, properties: { x: schema }, ...overrides } });
const listProblems = (tools) => findCatalogProblems(tools).map(({ rule, path }) => `${rule} ${toPointer(path)}`);

describe("names", () => {
  test("invalid names are kept, and their renames are valid and distinct", async () => {
    const long = "x".repeat(70);
    const names = ["a.b", "a/b", "a b", "a_b", `${long}1`, `${long}2`, "查询", "天气"];
    const { tools } = await readValidCatalog(names.map((name) => createTool(name)));
    expect(getToolNames({ tools })).toEqual(names);
    expect(getRuleIds(findCatalogProblems(tools))).toEqual(Array(7).fill("tool-name"));
    const fixed = fixCatalog(tools);
    expect(new Set(getToolNames({ tools: fixed })).size).toBe(names.length);
    expect(findCatalogProblems(fixed)).toEqual([]);
  });

  test("one fix changes one tool, to the name that it offered", () => {
    const tools = [createTool("a.b"), createTool("c.d")];
    const problem = findCatalogProblems(tools)[1];
    expect(problem.fix).toBe("Rename to c_d");
    expect(fixCatalog(tools, problem)).toEqual([createTool("a.b"), createTool("c_d")]);
  });

  test("a name on several servers is prefixed on each, in any order, at once or added later", async () => {
    const [a, b, c] = ["a", "b", "c"].map((server) => createTool("find", { server }));
    expect(getToolNames(await readValidCatalog([a, b]))).toEqual(["a_find", "b_find"]);
    expect(getToolNames(await readValidCatalog([b], [a]))).toEqual(["b_find", "a_find"]);
    const added = [b, c, a].reduce((tools, next) => mergeTools(tools, [next]).tools, [a]);
    expect(getToolNames({ tools: added })).toEqual(["a_find", "b_find", "c_find"]);
  });

  test("a duplicate is dropped and a different tool of the same name is numbered, each with a warning", async () => {
    const parsedCatalog = await readValidCatalog([
      createTool("a"),
      createTool("a"),
      createTool("a", { description: "Other." }),
      createTool("a_2"),
    ]);
    expect(getToolNames(parsedCatalog)).toEqual(["a", "a_3", "a_2"]);
    expect(getRuleIds(parsedCatalog.notices)).toEqual(["repeated-tool", "same-name"]);
  });

  test("__proto__ and constructor are names like any other", async () => {
    const schema =
      '{"type":"object","properties":{"__proto__":true,"constructor":{}},"required":["__proto__","toString"]}';
    const { tools } = await readValidCatalog(
      `{"__proto__":[{"name":"__proto__","description":"d","parameters":${schema}}]}`,
    );
    expect(tools[0]).toMatchObject({ name: "__proto__", server: "__proto__" });
    expect(listProblems(tools)).toEqual([
      "required-missing /tools/0/parameters/required/1",
      "boolean-schema /tools/0/parameters/properties/__proto__",
    ]);
    expect(writeCatalogText(fixCatalog(tools))).toContain(schema.replace("true", "{}"));
  });
});

describe("reading schemas", () => {
  test.each([null, undefined, {}, { type: "object" }])("%j means no arguments, with a notice", async (parameters) => {
    const parsedCatalog = await readValidCatalog([createTool("t", { parameters })]);
    expect(parsedCatalog).toMatchObject({ tools: [createTool("t")], notices: [{ rule: "no-arguments", tool: "t" }] });
  });

  test("a JSON string is unwrapped, with a notice", async () => {
    const parsedCatalog = await readValidCatalog([createTool("t", { parameters: JSON.stringify(empty) })]);
    expect(parsedCatalog).toMatchObject({ tools: [createTool("t")], notices: [{ rule: "schema-string" }] });
  });

  test("invalid entries are skipped and reported by index and reason, and the rest load", async () => {
    const parsedCatalog = await readValidCatalog([
      createTool("a"),
      createTool("b", { parameters: { type: "array" } }),
      null,
      { x: 1 },
      createTool("c"),
    ]);
    expect(getToolNames(parsedCatalog)).toEqual(["a", "c"]);
    expect(parsedCatalog.notices.map(({ message }) => message)).toEqual([
      'Entry 2 (b) was set aside: its schema\'s root type is "array", and arguments must be an object.',
      "Entry 3 was set aside: it is null, not a tool.",
      "Entry 4 was set aside: it has no name.",
    ]);
  });

  test("a schema too deep to be sent is skipped", async () => {
    const deep = JSON.parse(`${'{"not":'.repeat(196)}{}${"}".repeat(196)}`);
    expect(
      (await readValidCatalog([createTool("a"), createTool("b", { parameters: deep })])).notices[0].message,
    ).toContain("200 levels");
  });

  test.each([
    '[{"name":"t","parameters":{"properties":{"n":{"maximum":9223372036854775807,"default":1.0}}}}]',
    "[{'name':'t','parameters':{'properties':{'n':{'maximum':9_223_372_036_854_775_807,'default':1.}}}}]",
    "name: t\nparameters:\n  properties:\n    n:\n      maximum: 9223372036854775807\n      default: 1.0",
  ])("digits survive reading, fixing and saving: %s", async (text) => {
    const saved = writeCatalogText(fixCatalog((await readValidCatalog(text)).tools));
    expect(writeCatalogText(readCatalogText(saved))).toContain('{"maximum":9223372036854775807,"default":1.0}');
  });
});

describe("problems", () => {
  test.each([null, undefined])("a description of %s is kept, with a warning", async (description) => {
    const { tools } = await readValidCatalog([createTool("t", { description })]);
    expect(findCatalogProblems(tools)).toMatchObject([{ rule: "no-description", severity: "warning", tool: "t" }]);
  });

  test.each(["anyOf", "oneOf", "allOf"])("a root %s is kept, and its providers named", async (key) => {
    const parameters = { type: "object", [key]: [{ required: ["a"] }] };
    const { tools } = await readValidCatalog([createTool("t", { parameters })]);
    expect(tools[0].parameters).toEqual(parameters);
    expect(findCatalogProblems(tools)).toMatchObject([{ severity: "warning", providers: ["anthropic", "openai"] }]);
  });

  test("recursive references are preserved", async () => {
    const $defs = { "a/b": { $anchor: "node", anyOf: [{ $ref: "#/$defs/a~1b" }, { $ref: "#" }, { $ref: "#node" }] } };
    const inputTool = createToolWithProperty({ $ref: "#/%24defs/a~1b/anyOf/0" }, { $defs });
    const { tools } = await readValidCatalog([inputTool]);
    expect(tools).toEqual([inputTool]);
    expect(listProblems(tools)).toEqual([]);
  });

  test("exact numbers, Python's patterns and references with spaces pass the meta-schema", async () => {
    const properties =
      '{"a":{"minimum":1.0,"maxLength":5.0,"pattern":"(?i)(?P<id>a)\\\\-"},"b":{"$ref":"#/$defs/A B"}}';
    const text = `[{"name":"t","description":"T.","inputSchema":{"type":"object","properties":${properties},"$defs":{"A B":{}}}}]`;
    expect(listProblems((await readCatalog([{ text }])).value.tools)).toEqual([]);
  });

  test("data that looks like a schema is left alone", () => {
    const schema = { type: "object", default: { type: "array", $ref: "x" }, additionalProperties: true };
    expect(listProblems([createToolWithProperty(schema)])).toEqual([]);
  });

  test.each([
    ["missing-reference", "/$ref", { $ref: "#/$defs/constructor" }],
    ["remote-reference", "/$ref", { $ref: "https://example.test/a.json" }],
    ["property-key", "/properties/a[b]", { properties: { "a[b]": {} } }],
    ["required-missing", "/required/0", { properties: {}, required: ["a"] }],
    ["required-type", "/required", { required: true }],
    ["not-a-schema", "", "string"],
    ["invalid-keyword", "/enum", { enum: "low,high" }],
    ["invalid-keyword", "/minimum", { minimum: "5" }],
    ["invalid-keyword", "/anyOf", { anyOf: {} }],
    ["invalid-keyword", "/oneOf", { oneOf: [] }],
    ["invalid-keyword", "/pattern", { pattern: "(" }],
    ["invalid-keyword", "/maxLength", { maxLength: -1 }],
    ["invalid-keyword", "/description", { description: 7 }],
    ["invalid-keyword", "/type", { type: ["null", "null"] }],
    ["invalid-keyword", "/required", { properties: { a: {} }, required: ["a", "a"] }],
  ])("%s is named, and has no safe fix", (rule, path, schema) => {
    const tools = [createToolWithProperty(schema)];
    expect(listProblems(tools)).toEqual([`${rule} /tools/0/parameters/properties/x${path}`]);
    expect(fixCatalog(tools)).toEqual(tools);
  });

  test.each([
    ["boolean-schema", true, {}],
    ["array-without-items", { type: ["array", "null"] }, { type: ["array", "null"], items: {} }],
    ["tuple-items", { items: [{}], additionalItems: false }, { prefixItems: [{}], items: false }],
    ["boolean-bound", { minimum: 3, exclusiveMinimum: true }, { exclusiveMinimum: 3 }],
    ["boolean-bound", { maximum: 3, exclusiveMaximum: false }, { maximum: 3 }],
    ["unknown-type", { type: "float" }, { type: "number" }],
  ])("%s is fixed without changing what it accepts", (rule, schema, fixed) => {
    const tools = [createToolWithProperty(schema)];
    const before = writeCatalogText(tools);
    expect(getRuleIds(findCatalogProblems(tools))).toEqual([rule]);
    expect(fixCatalog(tools, findCatalogProblems(tools)[0])).toEqual([createToolWithProperty(fixed)]);
    expect(writeCatalogText(tools)).toBe(before);
  });
});

test("an MCP tool keeps its output schema and annotations, and other tools keep their text", async () => {
  const plain = '{"name":"a","description":"A.","inputSchema":{"type":"object","properties":{}}';
  const text = `[\n${plain},"outputSchema":{"maximum":1.0},"annotations":{"readOnlyHint":true}},\n${plain.replace('"a"', '"b"')}}\n]`;
  const parsedCatalog = await readCatalog([{ text }]);
  expect(writeCatalogText(parsedCatalog.value.tools)).toBe(text);
  expect(writeCatalogText(readCatalogText(text))).toBe(text);
});
