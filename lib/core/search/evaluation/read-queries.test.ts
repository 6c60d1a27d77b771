import * as fc from "fast-check";
import Papa from "papaparse";
import { expect, test } from "vitest";
import { writeQueries } from "./query-file";
import { readQueries } from "./read-queries";

const EXPECTED = [
  { query: "open a PR, please", gold: ["a", "b"] },
  { query: "pizza", gold: [] },
];

test.each(
  Object.entries({
    "JSON Lines": '{"query": "open a PR, please", "gold": ["a", "b"]}\n{"query": "pizza", "gold": []}\n',
    "JSON Lines from Windows":
      '\uFEFF{"query":"open a PR, please","gold":"a b"}\r\n\r\n{"Query":"pizza","Expected":[]}',
    "JSON Lines from a chat":
      '```jsonl\n// mine\n{"query":"open a PR, please","gold":["a","b"]},\n{"query":"pizza","gold":[]}\n```',
    "CSV from a chat": '```csv\nquery,gold\n"open a PR, please",a b\npizza,[]\n```\n',
    "a JSON list": JSON.stringify(EXPECTED, null, 2),
    CSV: 'query,gold\n"open a PR, please","a, b"\npizza,[]\n',
    "CSV from a spreadsheet":
      "\uFEFFsep=;\r\nMy queries;;\r\n;;\r\nNote;Query ;Expected tools\r\nx;open a PR, please;a|b\r\n;;\r\n;pizza;[]\r\n",
    "tabs, and a column for each tool": "prompt\ttool 1\ttool 2\nopen a PR, please\ta\tb\npizza\t[]\n",
    "CSV from pandas": `,query,gold\n0,"open a PR, please","['a', 'b']"\n1,pizza,[]\n`,
  }),
)("reads %s", (_, text) => expect(readQueries(text)).toEqual({ ok: true, value: EXPECTED }));

test("with no expected tools, a query is unlabelled rather than one that no tool fits", () => {
  expect(readQueries('{"query": "a"}').value).toEqual([{ query: "a" }]);
  for (const text of ["query,gold\na, \n", "query,tool 1,tool 2\na\n", '{"query": "a", "gold": ""}'])
    expect(readQueries(text).value).toEqual([{ query: "a" }]);
  expect(readQueries("query\nred, green; blue").value).toEqual([{ query: "red, green; blue" }]);
});

test.each([
  ["", "It has no queries."],
  ["query,gold\n", "It has no queries."],
  ['{"query": "a"}\n\n{"query": ', /line 3/i],
  ['{"query": "a"}\n{"text": "b"}', /^Line 2 has no "query"/],
  ['{"query": "a", "gold": [1]}', /^Line 1 has a "gold" that is not/],
  ["open a PR,a", /headings query and gold/],
  ["query,gold\nred, green,a", /^Row 2 has more cells/],
  ["query,gold\n,a", "Row 2 has no query."],
  ['query,gold\n"open,a', /^Row 2: Quoted field unterminated/],
])("rejects %j", (text, cause) => expect(readQueries(text).error).toMatch(cause));

test("reads back whatever is written, as JSON Lines or CSV", async () => {
  const query = fc.string({ minLength: 1 }).map((text) => `q${text}.`);
  const gold = fc.uniqueArray(fc.stringMatching(/^[\w.-]{1,12}$/));
  await fc.assert(
    fc.property(
      fc.array(fc.record({ query, gold }), { minLength: 1 }),
      fc.constantFrom(",", ";", "\t"),
      (queries, delimiter) => {
        expect(readQueries(writeQueries(queries)).value).toEqual(queries);
        const rows = queries.map((each) => ({ ...each, gold: each.gold.join(" ") || "[]" }));
        expect(readQueries(Papa.unparse(rows, { delimiter })).value).toEqual(queries);
      },
    ),
  );
});
