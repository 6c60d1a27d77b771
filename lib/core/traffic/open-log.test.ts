import { expect, test } from "vitest";
import { createReplyBody } from "@/lib/core/run/testing/create-reply-body";
import { openLog } from "./open-log";

const createRequest = (...contents) => ({
  model: "gpt-5",
  messages: contents.map((content, index) => ({ role: index % 2 ? "assistant" : "user", content })),
});
const createLogLine = (contents, text) =>
  JSON.stringify({
    url: "https://api.openai.com/v1/chat/completions",
    request: createRequest(...contents),
    response: text && createReplyBody("chat", { text }),
  });

test("a log with replies opens as its conversations, with the last reply too", async () => {
  const { value } = await openLog(
    [
      createLogLine(["Hi"], "Hello"),
      createLogLine(["Other"], "Yes"),
      createLogLine(["Hi", "Hello", "Bye"], "Farewell"),
    ].join("\n"),
  );
  expect(value.runs.map(({ turns }) => turns.map(({ recorded }) => recorded))).toEqual([
    ["traffic", "traffic"],
    ["traffic"],
  ]);
  expect(value.texts[value.runs[0].turns[1].response.text]).toContain("Farewell");
  expect(value.provider).toBe("openai");
});

test("requests without replies are left to the pasted-request parser", async () => {
  expect(await openLog(createLogLine(["Hi"]))).toBeUndefined();
  expect(await openLog(JSON.stringify({ ...createRequest("Hi"), metadata: { response: "short" } }))).toBeUndefined();
});
