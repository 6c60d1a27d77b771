import { expect, test } from "vitest";
import { readCatalogText } from "@/lib/core/catalog/catalog-text";
import { EXAMPLE_CATALOGS } from "@/lib/core/catalog/examples/example-catalogs";
import { DEFAULT_SEARCH_TOOL } from "@/lib/core/surfaces/search-tool";
import { HEADERS } from "@/lib/core/transport/endpoints";
import { serializeCall } from "@/lib/features/playground/tools/serialize-call";
import { listChoices } from "./chosen-call";
import { createSimulator } from "./create-simulator";
import { createChatRequest, createToolReference } from "./testing/wire";

const company = readCatalogText(await EXAMPLE_CATALOGS.company.load());
const listTestChoices = (request: string, loaded: string[], requestedTool?: string) =>
  listChoices(
    {
      system: "",
      search: DEFAULT_SEARCH_TOOL,
      upFront: [],
      loaded: company.filter(({ name }) => loaded.includes(name)),
      rounds: [{ request, exchanges: [], answer: "" }],
      choice: "auto",
      parallel: true,
    },
    requestedTool,
  );

test("with nothing loaded, the choice is a search in the user's words", async () => {
  const { names, form } = listTestChoices("Cancel order 12", []);
  expect([names, (await serializeCall(form, new Map())).value]).toEqual([
    ["tool_search"],
    '{"name":"tool_search","arguments":{"query":"Cancel order 12"}}',
  ]);
});

test("the form opens on the tool that the model asked about", async () => {
  const call = { name: "cancel_order", arguments: '{"order_id": "4812"}' };
  const rounds = [
    {
      request: "Cancel order 4812",
      exchanges: [{ call, text: "{}", returnedTools: [], unavailable: [] }],
      answer: "Done.",
    },
    { request: "Do the same for order 4813", exchanges: [], answer: "" },
  ];
  const { form } = listChoices({ system: "", upFront: company, loaded: [], rounds, choice: "auto", parallel: true });
  expect(JSON.parse((await serializeCall(form, new Map())).value)).toEqual({
    name: "cancel_order",
    arguments: { order_id: "4813" },
  });
});

test("a form holds the values that were found, invents none, and checks what is typed", async () => {
  const { form } = listTestChoices("Refund $25 on order 7345", ["create_refund", "get_order"]);
  const writeTypedCall = (typed: object) => serializeCall(form, new Map(Object.entries(typed)));
  expect((await writeTypedCall({})).error).toBe("Fill in reason.");
  expect(JSON.parse((await writeTypedCall({ reason: "damaged" })).value)).toEqual({
    name: "create_refund",
    arguments: { order_id: "7345", reason: "damaged", amount: 2500 },
  });
  expect((await writeTypedCall({ reason: "damaged", amount: "1, 2" })).error).toContain("Write amount as JSON");
  for (const amount of ['"lots"', "2.5", "null"])
    expect((await writeTypedCall({ reason: "damaged", amount })).error).toBe("amount must be an integer.");
  expect((await writeTypedCall({ reason: "damaged", order_id: "\n" })).value).toContain('"order_id":"\\n"');
  expect((await writeTypedCall({ reason: "damaged", order_id: "x".repeat(8000) })).error).toContain("7,000 bytes");
  const unusualCall = (
    await writeTypedCall({
      reason: "damaged",
      order_id: '退款 "😀"\n',
      amount: "9223372036854775807",
    })
  ).value;
  expect(unusualCall).toMatch(/^[ -~]+:9223372036854775807\}\}$/);
  expect(JSON.parse(unusualCall).arguments.order_id).toBe('退款 "😀"\n');
});

test("the simulator answers with a chosen call, counted and cached, if the model could make it", async () => {
  const simulator = createSimulator();
  const body = JSON.stringify(createChatRequest([createToolReference("get_weather")]));
  const sendCall = async (call?: string) => {
    const headers = call ? { [HEADERS.call]: call } : undefined;
    return (await simulator("http://simulator.invalid/v1/chat/completions", { method: "POST", body, headers })).json();
  };
  const scripted = await sendCall();
  const chosen = await sendCall('{"name":"get_weather","arguments":{"city":"Bod\\u00f8"}}');
  expect(chosen.choices[0].message.tool_calls[0].function.arguments).toBe('{"city": "Bodø"}');
  expect(chosen.usage.prompt_tokens).toBe(scripted.usage.prompt_tokens);
  expect(chosen.usage.prompt_tokens_details.cached_tokens).toBeGreaterThan(0);
  expect((await sendCall('{"name":"get_stock_price","arguments":{}}')).error.message).toContain("nor loaded");
  expect((await sendCall("[")).error.message).toContain("The chosen call is not");
});
