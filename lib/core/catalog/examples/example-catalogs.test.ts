import { describe, expect, test } from "vitest";
import { readCatalogText, writeCatalogText } from "@/lib/core/catalog/catalog-text";
import { findCatalogProblems } from "@/lib/core/catalog/problems/catalog-problems";
import { createPlayground } from "@/lib/core/document/playground";
import { buildPlaygroundView, simulatePlayground } from "@/lib/core/document/testing/simulate-playground";
import { SURFACE_IDS } from "@/lib/core/surfaces/surface-ids";
import { hashText } from "@/lib/core/util/ids";
import { EXAMPLE_CATALOGS } from "./example-catalogs";

const RELEASED_TEXT_IDS = { "company-1": "1toq5320bcbzhf", "weather-1": "12n926a1frstx6" };

/** For each suggested prompt, the calls of each reply that is not a search. */
const EXPECTED_CALLS = {
  "company-1": [
    [[{ create_refund: { order_id: "4812", reason: "duplicate" } }]],
    [[{ track_shipment: { order_id: "4812" } }], [{ post_message: { channel: "#support", text: "It ships today" } }]],
    [[{ check_stock: { sku: "TENT-2P" } }, { check_stock: { sku: "BOOT-42" } }]],
    [[{ void_invoice: { invoice_id: "INV-2041" } }]],
    [[{ update_subscription: { subscription_id: "sub_310", plan: "business", seats: 40 } }]],
    [[{ start_return: { order_id: "5120", reason: "damaged" } }]],
    [[{ escalate_ticket: { ticket_id: "7731", team: "payments" } }]],
    [[{ search_articles: { query: "gift cards" } }]],
    [[{ create_channel: { name: "spring-launch" } }]],
    [[{ search_messages: { query: "carrier strike" } }]],
    [[{ get_customer: { email: "dana@example.com" } }]],
    [[{ move_deal: { deal_id: "D-88", stage: "negotiation" } }]],
    [[{ who_is_on_call: { team: "logistics" } }]],
    [[{ roll_back_deployment: { service: "checkout" } }]],
  ],
  "weather-1": [
    [[{ get_weather: { city: "Tokyo" } }]],
    [[{ get_stock_price: { ticker: "NVDA" } }]],
    [[{ get_weather: { city: "Tokyo" } }, { get_weather: { city: "Paris" } }]],
    [[{ get_weather: { city: "Oslo" } }], [{ get_stock_price: { ticker: "AAPL" } }]],
  ],
};

describe.each(Object.values(EXAMPLE_CATALOGS))("$title", ({ id, textId, prompts, upFront, load }) => {
  test("is the text that was released under its id", async () => {
    expect([hashText(await load()), textId]).toEqual([RELEASED_TEXT_IDS[id], RELEASED_TEXT_IDS[id]]);
  });

  test("is written as documents store it, and has no problems", async () => {
    const tools = readCatalogText(await load());
    expect(writeCatalogText(tools)).toBe(await load());
    expect(findCatalogProblems(tools)).toEqual([]);
    expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(upFront));
  });

  describe.each(SURFACE_IDS)("on %s", (surface) => {
    test.each(prompts)("%s", async (prompt) => {
      const { steps } = await buildPlaygroundView(
        await simulatePlayground(createPlayground("", await load(), { prompt, upFront, surface })),
      );
      const calls = steps
        .map((step) => step.calls.filter(({ kind, state }) => kind === "tool" && state === "loaded"))
        .filter(({ length }) => length > 0)
        .map((reply) => reply.map(({ call }) => ({ [call.name]: JSON.parse(call.arguments) })));
      expect(calls).toEqual(EXPECTED_CALLS[id][prompts.indexOf(prompt)]);
      // One search before each reply with calls, then the final answer.
      expect(steps.map(({ outcome }) => outcome)).toEqual(Array(calls.length * 2 + 1).fill(undefined));
    });
  });
});
