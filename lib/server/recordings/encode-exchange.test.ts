import { expect, test, vi } from "vitest";

async function encodeInNewProcess(secret) {
  vi.resetModules();
  const { createEncoder } = await import("./encode-exchange");
  const lines = await createEncoder()("name", {
    method: "POST",
    path: "/v1/messages",
    query: "",
    secrets: [secret],
    surface: "messages",
    request: { headers: {}, body: Buffer.from('{"system":"DB_PASSWORD=pw7word"}') },
    response: { headers: {}, body: Buffer.from("{}") },
  });
  expect(lines).not.toContain(secret);
  return /DB_PASSWORD=(\[secret \w+ hidden\])/.exec(lines)[1];
}

test("a password keeps its mask when a recording continues after a restart, and has another in another recording", async () => {
  const mask = await encodeInNewProcess("a1".repeat(16));
  expect(await encodeInNewProcess("a1".repeat(16))).toBe(mask);
  expect(await encodeInNewProcess("b2".repeat(16))).not.toBe(mask);
});
