import { describe, expect, test } from "vitest";
import { getNodeChunkIds } from "@/lib/core/run/branches";
import { AGENT_CASES, recordAgent } from "@/lib/core/runtime/testing/record-agent";
import { COMPANY, simulateRun } from "@/lib/features/decide/testing/simulate";

const PROMPT = 'Track the shipment of order 4812, then post the message "It ships today" to channel #support.';

/** The parts of a request that the runtime writes, and the results of the user's tools. */
function pickDeferralParts({ tools, system, instructions, cache_control, messages, input }) {
  const entries = messages ?? (Array.isArray(input) ? input : []);
  const results = entries
    .flatMap((entry) => (entry.role === "user" && Array.isArray(entry.content) ? entry.content : entry))
    .filter(({ role, type }) => role === "system" || role === "tool" || /^tool_result|_output$/.test(type))
    .map(({ content, output, tools }) => content ?? output ?? tools);
  return { tools, system, instructions, cache_control, results };
}

describe.each(AGENT_CASES)("an SDK agent that defers by $method on $surface with $model", (changes) => {
  test.each([false, true])("sends what the playground does, and passes a strict check (stream: %s)", async (stream) => {
    const simulation = await simulateRun(COMPANY, { ...changes, prompt: PROMPT, upFront: [COMPANY[0].name] });
    const { contentStore, run, view, setup } = simulation;
    const expected = run.turns.map(({ id }) =>
      JSON.parse(
        getNodeChunkIds(run, id)
          .map((chunkId) => contentStore.getChunk(chunkId).text)
          .join(""),
      ),
    );
    const toolResults = view.steps.flatMap(({ calls }) => calls.filter(({ kind }) => kind !== "search"));

    const { bodies, traffic } = await recordAgent(COMPANY, setup, {
      stream,
      runTool: () => toolResults.shift().result,
    });
    expect(bodies.length).toBeGreaterThan(2);
    expect(bodies.map(pickDeferralParts)).toEqual(expected.map(pickDeferralParts));

    const report = traffic.getReport([]);
    expect(report.conversations).toMatchObject([{ method: setup.method }]);
    const failures = report.findings.filter(({ severity }) => severity !== "info").map(({ rule }) => rule);
    expect(failures.filter((rule) => setup.method !== "growing-list" || rule !== "tools-changed")).toEqual([]);
  });
});
