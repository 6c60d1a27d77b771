import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { ToolDefinition } from "@/lib/core/catalog/tool";
import { createAgent } from "@/lib/core/simulator/testing/create-agent";
import type { Benchmark } from "./benchmark";

interface LabeledPrompt {
  prompt: string;
  tools: ToolDefinition[];
  call: { name: string; accepted: Record<string, unknown[]> } | null;
}

const MAX_WRONG_RATE = 0.08;
const MIN_CORRECT_RATE = 0.5;

const normalizeValue = (value: unknown): string => (JSON.stringify(value) ?? "").toLowerCase().replace(/[^a-z\d]/g, "");

/**
 * True if `callText` names the labeled tool and each required argument, ignoring case and punctuation, is a prefix of
 * an accepted value.
 */
function isCorrectCall(callText: string, { tools, call }: LabeledPrompt): boolean {
  if (!call || !callText.startsWith(`${call.name} `)) return false;
  const values = JSON.parse(callText.slice(call.name.length)) as Record<string, unknown>;
  const required = (tools.find(({ name }) => name === call.name)?.parameters.required ?? []) as string[];
  return required.every((key) =>
    call.accepted[key]?.some((value) => normalizeValue(value).startsWith(normalizeValue(values[key]))),
  );
}

/** One wrong call makes the whole conversation wrong. */
async function classifyConversation(
  labeledPrompt: LabeledPrompt,
  upFront: "all" | [],
): Promise<"right" | "wrong" | "none"> {
  const replies = await createAgent(labeledPrompt.tools, { upFront, index: "names" })(labeledPrompt.prompt);
  const calls = replies
    .slice(0, -1)
    .flatMap((reply) => reply.split(/(?<=\}) \+ (?=[\w.-]+ \{)/))
    .filter((call) => !call.startsWith("tool_search "));
  if (calls.length === 0) return "none";
  return calls.every((call) => isCorrectCall(call, labeledPrompt)) ? "right" : "wrong";
}

export const benchmark: Benchmark = async ({ dataDirectory, reportResult }) => {
  const lines = readFileSync(join(dataDirectory, "prompts/prompts.jsonl"), "utf8").trim().split("\n");
  const all = lines.map((line) => JSON.parse(line) as LabeledPrompt);
  for (const [parity, half] of ["odd lines, which the rules were chosen on", "even lines, held out"].entries()) {
    const prompts = all.filter((_, index) => index % 2 === parity);
    const expectedCallCount = prompts.filter(({ call }) => call).length;
    for (const deferred of [true, false]) {
      const counts = { right: 0, wrong: 0, none: 0 };
      for (const labeledPrompt of prompts) counts[await classifyConversation(labeledPrompt, deferred ? [] : "all")]++;
      const { right, wrong } = counts;
      reportResult({
        what: `Scripted model, ${half}, tools ${deferred ? "deferred" : "up front"}`,
        value: `a wrong call for ${wrong} of ${prompts.length}; the right one for ${right} of ${expectedCallCount} that want one`,
        target: `at most ${MAX_WRONG_RATE * 100}% wrong, at least ${MIN_CORRECT_RATE * 100}% right`,
        met: wrong <= MAX_WRONG_RATE * prompts.length && right >= MIN_CORRECT_RATE * expectedCallCount,
      });
    }
  }
};
