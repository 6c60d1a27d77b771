import { expect, test } from "vitest";
import { addServerPrefix, toValidName } from "@/lib/core/catalog/tool-names";
import { findServedTool } from "./tool-server";

const NAMES = ["search", "pages.get", "查询订单", "list_".repeat(12)];
const server = { name: "my files", tools: NAMES.map((name) => ({ name, hints: {} })) };

test.each(NAMES)("%s is found after an import's prefix and after its name is made valid", (name) => {
  for (const form of [name, addServerPrefix(server.name, name)]) {
    expect(findServedTool(server, { name: form })?.name).toBe(name);
    expect(findServedTool(server, { name: toValidName(form, new Set()) })?.name).toBe(name);
  }
});

test("a name that matches two of the server's tools resolves to neither", () => {
  const tools = ["查询订单", "查询库存"].map((name) => ({ name, hints: {} }));
  expect(findServedTool({ name: "shop", tools }, { name: toValidName("shop_查询库存", new Set()) })).toBeUndefined();
});
