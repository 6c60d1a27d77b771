import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { JsonObject } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import { fillArguments } from "./fill-arguments";

const [TEXT, COUNT, FLAG] = [{ type: "string" }, { type: "integer" }, { type: "boolean" }];
const NUMBER = { type: "number" };
const createObjectSchema = (required: JsonObject, optional: JsonObject = {}) => ({
  type: "object",
  properties: { ...required, ...optional },
  required: Object.keys(required),
});
const REPO = { owner: TEXT, repo: TEXT };
const PULL = { ...REPO, pullNumber: NUMBER };
const OCTO = { owner: "octo", repo: "app" };

const SCHEMAS: Record<string, JsonObject> = {
  get_weather: createObjectSchema({ city: TEXT }, { unit: { enum: ["celsius", "fahrenheit"] } }),
  get_stock_price: createObjectSchema({ ticker: TEXT }),
  merge_pull_request: createObjectSchema(PULL, { merge_method: { enum: ["merge", "squash"] }, commit_title: TEXT }),
  request_reviewers: createObjectSchema({ ...PULL, reviewers: { type: "array", items: TEXT } }),
  create_issue: createObjectSchema({ ...REPO, title: TEXT }, { body: TEXT }),
  create_branch: createObjectSchema({ ...REPO, branch: TEXT }, { from_branch: TEXT }),
  star_repository: createObjectSchema(REPO),
  create_repository: createObjectSchema({ name: TEXT }, { private: FLAG }),
  send_email: createObjectSchema({ to: TEXT, body: TEXT }, { subject: TEXT }),
  convert_currency: createObjectSchema({ amount: NUMBER, from: TEXT, to: TEXT }),
  search_flights: createObjectSchema(
    { origin: TEXT, destination: TEXT },
    { date: { ...TEXT, format: "date" }, passengers: COUNT },
  ),
  create_event: createObjectSchema({ title: TEXT, start: { ...TEXT, format: "date-time" } }),
  set_thermostat: createObjectSchema({ room: TEXT, temperature: NUMBER }),
  get_rate: createObjectSchema({ base: TEXT, quote: TEXT }),
  get_flight: createObjectSchema({ flight: TEXT }),
  move_file: createObjectSchema({ source: TEXT, destination: TEXT }),
  navigate: createObjectSchema({ url: TEXT }),
  resize_window: createObjectSchema({ width: COUNT, height: COUNT }),
  web_search: createObjectSchema({ query: TEXT }, { limit: COUNT }),
  calculate: createObjectSchema({ expression: TEXT }),
  create_refund: createObjectSchema({ order_id: TEXT }, { amount: { ...COUNT, description: "In cents." } }),
  ship_parcel: {
    ...createObjectSchema({ address: { $ref: "#/$defs/place" } }),
    $defs: { place: createObjectSchema({ city: { anyOf: [{ type: "null" }, TEXT] } }) },
  },
  set_options: createObjectSchema({ options: createObjectSchema({ depth: COUNT }) }),
};
const fillCalls = (name: string, step: string) =>
  fillArguments({ name, description: "", parameters: SCHEMAS[name]! }, step).calls;

test.each<[string, string, ...object[]]>([
  ["get_weather", "What's the weather in Tokyo", { city: "Tokyo" }],
  ["get_weather", "what's the weather in new york", { city: "new york" }],
  ["get_weather", "Weather in Rio de Janeiro, in fahrenheit", { city: "Rio de Janeiro", unit: "fahrenheit" }],
  ["get_weather", "Weather in Paris, France", { city: "Paris" }],
  ["get_weather", "Weather in Tokyo, Oslo and São Paulo", { city: "Tokyo" }, { city: "Oslo" }, { city: "São Paulo" }],
  ["get_weather", "What's the weather", {}],
  ["get_stock_price", "What does Nvidia trade at, as NVDA", { ticker: "NVDA" }],
  ["merge_pull_request", "Merge pull request 42 in octo/app", { ...OCTO, pullNumber: 42 }],
  ["merge_pull_request", "Squash merge octo/app#42", { ...OCTO, pullNumber: 42, merge_method: "squash" }],
  [
    "request_reviewers",
    "Ask @ana and @bob to review PR 5 in octo/app",
    { ...OCTO, pullNumber: 5, reviewers: ["ana", "bob"] },
  ],
  ["create_issue", 'Create an issue in octo/app titled "Login fails"', { ...OCTO, title: "Login fails" }],
  [
    "create_issue",
    "Create an issue titled Login fails on Safari in octo/app",
    { ...OCTO, title: "Login fails on Safari" },
  ],
  [
    "create_branch",
    "Create a branch named fix/login from main in octo/app",
    { ...OCTO, branch: "fix/login", from_branch: "main" },
  ],
  ["star_repository", "Star octo/app and acme/site", OCTO, { owner: "acme", repo: "site" }],
  ["create_repository", "Create a private repository called sandbox", { name: "sandbox", private: true }],
  ["create_repository", "Create a repository called sandbox, not private", { name: "sandbox", private: false }],
  ["send_email", "Email ana@example.com that I will be late", { to: "ana@example.com", body: "I will be late" }],
  [
    "send_email",
    'Email bo@example.com with subject "Lunch" saying see you at noon',
    { to: "bo@example.com", subject: "Lunch", body: "see you at noon" },
  ],
  ["convert_currency", "Convert $1,250.5 from GBP to JPY", { amount: 1250.5, from: "GBP", to: "JPY" }],
  ["search_flights", "flights to LHR from SFO", { origin: "SFO", destination: "LHR" }],
  [
    "search_flights",
    "Flights from New York to Rome on March 3rd, 2027 for 2 passengers",
    { origin: "New York", destination: "Rome", date: "2027-03-03", passengers: 2 },
  ],
  ["search_flights", "明天从北京到上海", { origin: "北京", destination: "上海", date: "明天" }],
  [
    "create_event",
    "Create an event called Team sync on 2027-02-01T15:00:00Z",
    { title: "Team sync", start: "2027-02-01T15:00:00Z" },
  ],
  ["set_thermostat", "Set the living room to 20 degrees", { room: "living", temperature: 20 }],
  ["get_rate", "Get the rate from USD to EUR", { base: "USD", quote: "EUR" }],
  ["get_flight", "Is flight BA 249 late", { flight: "BA 249" }],
  ["move_file", "Move notes.txt to ~/archive/notes.txt", { source: "notes.txt", destination: "~/archive/notes.txt" }],
  ["navigate", "Go to example.com", { url: "https://example.com" }],
  ["resize_window", "Resize the window to 1280x720", { width: 1280, height: 720 }],
  ["web_search", "Search the web for cheap flights to Lisbon", { query: "cheap flights to Lisbon" }],
  ["calculate", "Calculate (2 + 3) * 4", { expression: "(2 + 3) * 4" }],
  ["create_refund", "Refund $20 on order 77", { order_id: "77", amount: 2000 }],
  ["ship_parcel", 'Ship the parcel to {"city": "Oslo"}', { address: { city: "Oslo" } }],
  ["set_options", 'Set the options {"depth": 3}', { options: { depth: 3 } }],
])("%s: %s", (name, step, ...calls) => {
  expect(fillCalls(name, step)).toEqual(calls);
});

test.each([
  ["create_event", "Create an event called Team sync on 2027-02-01 at 3pm", "start"],
  ["ship_parcel", "Ship the parcel to Oslo", "address"],
])("%s: %j leaves %s to ask for", (name, step, key) => {
  const { open } = fillArguments({ name, description: "", parameters: SCHEMAS[name]! }, step);
  expect(open.map(({ slot }) => slot.key)).toEqual([key]);
});

test("a large number keeps its digits", () => {
  expect(toCompactJson(fillCalls("merge_pull_request", "Merge PR 9223372036854775807 in a/b"))).toContain(
    ":9223372036854775807",
  );
});

test("any schema, a recursive one included, gets its required keys as JSON in a forced call", async () => {
  const forced = { forced: true };
  const key = fc.constantFrom("city", "owner", "repo", "query", "date", "__proto__", "constructor", "");
  const { schema } = fc.letrec((tie) => ({
    schema: fc.oneof(
      { maxDepth: 3 },
      fc.jsonValue({ maxDepth: 1 }),
      fc.constantFrom(TEXT, COUNT, FLAG, { $ref: "#" }, { enum: [null, 1, {}, "a"] }, { ...TEXT, format: "date-time" }),
      fc.record({ type: fc.constant("array"), items: tie("schema") }),
      fc.record({ anyOf: fc.array(tie("schema"), { maxLength: 2 }) }),
      fc.record({ properties: fc.dictionary(key, tie("schema")), required: fc.array(key) }),
    ),
  }));
  const word = fc.constantFrom(
    "in",
    "and",
    "Tokyo",
    "a/b",
    "007",
    "-0",
    '"x"',
    "{",
    "[1]",
    "$5",
    "31 June 9999",
    "at 99",
    "到",
  );
  const step = fc.array(fc.oneof(word, fc.string({ unit: "binary", maxLength: 4 }))).map((words) => words.join(" "));
  await fc.assert(
    fc.property(fc.dictionary(key, schema), step, (properties, text) => {
      const parameters = JSON.parse(JSON.stringify({ properties, required: Object.keys(properties) }));
      for (const call of fillArguments({ name: "do_it", description: "", parameters }, text, forced).calls) {
        expect(Object.keys(JSON.parse(toCompactJson(call)))).toEqual(Object.keys(properties));
      }
    }),
    { numRuns: 300 },
  );
});
