import { expect, test, vi } from "vitest";
import { loadCounter } from "@/lib/core/prompt/counter";
import { readRequest } from "@/lib/core/surfaces/read-request";
import { checkConversationLength, checkPromptLength } from "./check-context";

const counter = await loadCounter("glm");
const createRequestView = (content) => readRequest("chat", { messages: [{ role: "user", content }] });

test("a conversation past the context is rejected without counting the rest", () => {
  const text = vi.fn(counter.text);
  expect(checkConversationLength(createRequestView("word ".repeat(1e6)), { ...counter, text }, 20_000)).toMatch(
    /20,000. Shorten/,
  );
  expect(text.mock.calls.flat().join("").length).toBeLessThan(200_000);
  expect(checkConversationLength(createRequestView("word ".repeat(19_000)), counter, 20_000)).toBeUndefined();
});

test("deferring is advised only where tools fill the prompt", () => {
  expect(checkPromptLength({ total: 11, segments: { upFront: 9 } }, 10)).toContain("Defer more tools");
  expect(checkPromptLength({ total: 11, segments: { upFront: 1 } }, 10)).toContain("Shorten the messages");
  expect(checkPromptLength({ total: 10, segments: { upFront: 9 } }, 10)).toBeUndefined();
});
