import { expect, test } from "vitest";
import { readCatalogText } from "@/lib/core/catalog/catalog-text";
import { EXAMPLE_CATALOGS } from "@/lib/core/catalog/examples/example-catalogs";
import { createAgent } from "@/lib/core/simulator/testing/create-agent";
import { createDefinition } from "@/lib/core/simulator/testing/wire";

const HINTS: Record<string, string[]> = {
  list_channels: ["where do folks hang out", "show the rooms of the support team"],
};
const company = readCatalogText(await EXAMPLE_CATALOGS.company.load());
const catalog = [
  ...company.map((tool) => ({ ...tool, hints: HINTS[tool.name] })),
  createDefinition("actions_run_trigger", "Start a CI workflow on a branch.", "branch"),
  createDefinition("list_pull_requests", "List pull requests.", "repo"),
  createDefinition("merge_pull_request", "Merge a pull request.", "number"),
];
const results = { list_pull_requests: '{"items": [{"number": 1}, {"number": 2}]}' };
const runDeferredAgent = createAgent(catalog, { upFront: ["get_order"], results });
const filterCalls = (replies: string[]) => replies.filter((reply) => /^(?!tool_search)\w+ \{/.test(reply));

test.each([
  "Don't cancel order 4812",
  "Don't cancel order 4812, just put it on hold",
  "Do not cancel order 1 and close ticket 5",
  "Never call cancel_order for order 5",
  "Should I cancel order 12?",
  "How do I cancel order 12",
  "If it is late, cancel order 12",
  "Order a pizza for the team",
  "Cancel the order immediately",
  "A customer says order 7345 was charged twice, please refund them $25",
  "Tell #support that the site is back up",
  "Why is CI failing on main?",
  "Stop cancelling order 4812",
  "Cancel the refund for order 4812",
  "Cancel order 4812 once the customer confirms",
  "Close ticket 31 when the refund is done",
  "Describe cancel_order for order 9",
])("%j makes no call, deferred or up front", async (prompt) => {
  expect(filterCalls(await runDeferredAgent(prompt))).toEqual([]);
  expect(filterCalls(await createAgent(catalog, { upFront: "all" })(prompt))).toEqual([]);
});

test("it says which tool or value it needs", async () => {
  expect((await runDeferredAgent("Cancel the order")).at(-1)).toBe(
    "To call cancel_order I need order_id. What should it be?",
  );
  expect((await runDeferredAgent("Don't cancel order 4812, just put it on hold")).at(-1)).toContain(
    "Shall I use hold_order?",
  );
});

test("a question about one tool does not say that the model is unsure what to call", async () => {
  expect((await runDeferredAgent("Cancel order 4812", "Sorry, I meant 4821")).at(-1)).toBe("Shall I use cancel_order?");
});

test("the search's leading match is offered first, although the prompt does not use its verb", async () => {
  const runAgent = createAgent([
    createDefinition("take_screenshot", "Save an image of the page.", "format"),
    createDefinition("read_media", "Read an image or a sound.", "format"),
  ]);
  expect((await runAgent("grab a pic of the page")).at(-1)).toContain("Shall I use take_screenshot");
});

test.each([
  [["Send a DM to sam saying it is done"], ['send_direct_message {"username": "sam", "text": "it is done"}']],
  [["Could you cancel order 55?"], ['cancel_order {"order_id": "55"}']],
  [["where do folks hang out"], ["list_channels {}"]],
  [["show the rooms of the support team"], ["list_channels {}"]],
  [["Find the customer jo@example.com"], ['get_customer {"email": "jo@example.com"}']],
  [["Where is order 5531?"], ['get_order {"order_id": "5531"}']],
  [["How many TENT-2P are left?"], ['check_stock {"sku": "TENT-2P"}']],
  [["Check the stock of SKU AB-123", "yes"], ['check_stock {"sku": "AB-123"}']],
  [["Cancel order 4812", "Sorry, I meant 4821"], ['cancel_order {"order_id": "4812"}']],
  [
    ["Cancel order 4812", "Sorry, I meant 4821", "yes"],
    ['cancel_order {"order_id": "4812"}', 'cancel_order {"order_id": "4821"}'],
  ],
  [
    ["Cancel order 4812", "Do the same for order 4813", "yes"],
    ['cancel_order {"order_id": "4812"}', 'cancel_order {"order_id": "4813"}'],
  ],
  [
    ["Show order 4812", "Sorry, I meant 4821"],
    ['get_order {"order_id": "4812"}', 'get_order {"order_id": "4821"}'],
  ],
  [["Cancel the order", "4812"], ['cancel_order {"order_id": "4812"}']],
  [["Cancel the order", "no"], []],
  [["Cancel the order once the customer confirms", "4812"], []],
  [["Cancel the order later", "4812"], []],
  [["Cancel the order from Bob", "yes", "4812"], ['cancel_order {"order_id": "4812"}']],
  [["Cancel the order", "Pizza"], []],
  [["Cancel the order", "Show order 3"], ['get_order {"order_id": "3"}']],
  [["Cancel the order", "Stock of TENT-2P and its warehouse"], ['check_stock {"sku": "TENT-2P"}']],
  [["Don't cancel order 4812, just put it on hold", "yes"], ['hold_order {"order_id": "4812"}']],
  [["Should I cancel order 12?", "use get_order"], ['get_order {"order_id": "12"}']],
  [["Refund an order", "7345", "It was a duplicate."], ['create_refund {"order_id": "7345", "reason": "duplicate"}']],
  [["Reply to ticket 5", "We are on it"], ['reply_to_ticket {"ticket_id": "5", "body": "We are on it"}']],
  [["Show ticket 31", "close the other ticket"], ['get_ticket {"ticket_id": "31"}']],
  [["Cancel order 12", "thanks, 13"], ['cancel_order {"order_id": "12"}']],
  [["Cancel order 12", "do it again"], ['cancel_order {"order_id": "12"}']],
  [["Cancel the order", "I think it's not 4812"], []],
  [["Reply to ticket 5", "actually never mind"], []],
  [["Reply to ticket 5", "cancel"], []],
  [["Reply to ticket 5", "later please"], []],
  [["Reply to ticket 5", "We can't", "yes later"], []],
  [["Refund an order", "7345", "duplicate, but later"], []],
  [["Show the order", "4812 I think"], ['get_order {"order_id": "4812"}']],
  [["Should I cancel order 12?", "sure?"], []],
  [["Reply to ticket 5", "We can't", "yes"], [`reply_to_ticket {"ticket_id": "5", "body": "We can't"}`]],
  [["Should I cancel order 12?", "yes but not now"], []],
  [["Should I cancel order 12?", "ok I'll think about it"], []],
  [["Should I cancel order 12?", "what does cancel_order do"], []],
  [["Should I cancel order 12?", "Yes, go ahead"], ['cancel_order {"order_id": "12"}']],
  [["Should I cancel order 12?", "yes, cancel it"], ['cancel_order {"order_id": "12"}']],
  [["Find ticket 31", "get_ticket"], ['get_ticket {"ticket_id": "31"}']],
  [["Show order 1", "Cancel the order from Bob"], ['get_order {"order_id": "1"}']],
  [
    ["List the pull requests in octo/app, then merge the one from dependabot", "merge_pull_request", "2"],
    ['list_pull_requests {"repo": "octo/app"}', 'merge_pull_request {"number": "2"}'],
  ],
])("%j calls %j", async (prompts, expected) => {
  expect(filterCalls(await runDeferredAgent(...prompts))).toEqual(expected);
});

test.each([
  "4812 later",
  "4812, but not yet",
  "maybe 4812",
  "4812 tomorrow",
  "4812, hold off",
  "4812 or 4813",
  "other than 4812",
  "yes 4812 later",
])("the follow-up %j, which says more than the value, changes nothing", async (reply) => {
  expect(filterCalls(await runDeferredAgent("Cancel the order", reply))).toEqual([]);
});

test.each(["it's 4812", "the id is 4812", "#4812, thanks", "use 4812 please"])(
  "the follow-up %j, which is the value and filler, goes on",
  async (reply) => {
    expect(filterCalls(await runDeferredAgent("Cancel the order", reply))).toEqual([
      'cancel_order {"order_id": "4812"}',
    ]);
  },
);

test.each([
  ["Create a directory called reports", 'create_directory {"path": "reports"}'],
  ["Take a photo of the current view", "camera_take_photo {}"],
])("%j calls the tool that clearly leads", async (prompt, expected) => {
  const parameters = { type: "object", properties: {} };
  const runAgent = createAgent([
    createDefinition("create_directory", "Make a directory and its parents.", "path"),
    createDefinition("list_directory", "List the entries of a directory.", "path"),
    { name: "camera_take_photo", description: "Take a photo of the current view. It is saved as a file.", parameters },
    { name: "camera_describe", description: "Describe the current view without a photo.", parameters },
  ]);
  expect(filterCalls(await runAgent(prompt))).toEqual([expected]);
});

test.each([
  ["Show me the open pull requests in vercel/next.js", 'list_pull_requests {"owner": "vercel", "repo": "next.js"}'],
  ["Star facebook/react", 'star_repository {"owner": "facebook", "repo": "react"}'],
  [
    `<system-reminder>${"List the pull requests. ".repeat(200)}</system-reminder>\nStar octo/app`,
    'star_repository {"owner": "octo", "repo": "app"}',
  ],
])("case %#: the tool for a repository is found and called", async (prompt, expected) => {
  const createRepositoryTool = (name: string, description: string, ...keys: string[]) => {
    const required = ["owner", "repo", ...keys];
    const properties = Object.fromEntries(required.map((key) => [key, { type: "string" }]));
    return { name, description, parameters: { type: "object", properties, required } };
  };
  const runAgent = createAgent([
    createRepositoryTool("create_pull_request", "Create a pull request on GitHub.", "title", "head"),
    createRepositoryTool("pull_request_read", "Get one pull request on GitHub.", "number"),
    createRepositoryTool("list_pull_requests", "List the open pull requests on GitHub."),
    createRepositoryTool("star_repository", "Star a GitHub repository."),
  ]);
  expect(filterCalls(await runAgent(prompt))).toEqual([expected]);
});

test("a value that it is unsure of is proposed, and only a plain yes accepts it", async () => {
  const runWithFollowUps = (...replies: string[]) => runDeferredAgent("Cancel the order", "4812 later", ...replies);
  expect((await runWithFollowUps()).at(-1)).toContain("order_id (perhaps 4812)");
  expect(filterCalls(await runWithFollowUps("yes"))).toEqual(['cancel_order {"order_id": "4812"}']);
  for (const reply of ["yes later", "ok?", "."]) expect(filterCalls(await runWithFollowUps(reply)), reply).toEqual([]);
});

test("a value goes to an optional argument only where something points to it", async () => {
  const parameters = { type: "object", properties: { city: { type: "string" } } };
  const runWeatherAgent = createAgent([{ name: "get_weather", description: "Get the weather.", parameters }]);
  expect(filterCalls(await runWeatherAgent('Get the weather in "Oslo"'))).toEqual(['get_weather {"city": "Oslo"}']);
  expect(filterCalls(await createAgent(catalog)("Look up order 4812"))).toEqual(['get_order {"order_id": "4812"}']);
});

test("a script is followed exactly, with a search only where one is needed", async () => {
  const ticket = 'create_ticket {"subject": "Don\'t, then call x {y}?", "odd": 9223372036854775807}';
  expect((await runDeferredAgent(`call ${ticket}, then call get_order {}\ncall ${ticket}`)).slice(0, -1)).toEqual([
    'tool_search {"query": "create_ticket"}',
    ticket,
    "get_order {}",
    ticket,
  ]);
  expect(await runDeferredAgent('call tool_search {"query": "a b"}')).toHaveLength(2);
  expect((await runDeferredAgent("call nothing {}")).at(-1)).toContain("no tool of that name");
  expect(await runDeferredAgent("call get_order {oops}")).toEqual([
    "The arguments for get_order are not a JSON object.",
  ]);
});
