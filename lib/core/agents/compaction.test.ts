import { expect, test } from "vitest";
import { checkLog } from "@/lib/cli/testing/check-log";
import { createToolSchema, toJsonLines } from "@/lib/core/traffic/testing/transcript-rows";
import { AGENTS } from "./agents";

const SUMMARY = "The user asked for order 7, which the shop has sent. Nothing else remains to be done for that order.";
const SYSTEM_PROMPTS = { claude: "You are Claude Code, in a test.", codex: "You are Codex, in a test." };

/** A log of requests that alternate user and assistant `texts`. No request reads from the cache. */
function createLog(system, ...histories) {
  const tools = [createToolSchema("Read", 400)];
  const entries = histories.map((texts) => {
    const messages = texts.map((content, index) => ({ role: index % 2 ? "assistant" : "user", content }));
    const usage = { input_tokens: 0, cache_read_input_tokens: 0, cache_creation_input_tokens: 3000, output_tokens: 9 };
    const content = [{ type: "text", text: SUMMARY }];
    return {
      url: "https://api.anthropic.com/v1/messages",
      request: {
        model: "claude-sonnet-4-5",
        max_tokens: 99,
        cache_control: { type: "ephemeral" },
        system,
        tools,
        messages,
      },
      status: 200,
      response: { type: "message", role: "assistant", content, stop_reason: "end_turn", usage },
    };
  });
  return toJsonLines(entries);
}

test.each(["claude", "codex"])("%s: only the two requests of a compaction may miss the cache", async (agentId) => {
  const { request, summary } = AGENTS[agentId].compactionMarkers;
  const compacted = `${summary} ${SUMMARY}`;
  const histories = [
    ["Find order 7."],
    ["Find order 7.", SUMMARY, request],
    [compacted],
    [compacted, SUMMARY, "Thanks."],
  ];
  const { report } = await checkLog(createLog(SYSTEM_PROMPTS[agentId], ...histories));
  expect(report.requests.map(({ compacted, problems }) => [compacted, problems.map(({ rule }) => rule)])).toEqual([
    [false, []],
    [false, []],
    [true, []],
    [false, ["cache-missed"]],
  ]);
});
