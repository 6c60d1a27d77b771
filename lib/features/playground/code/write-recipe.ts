import { CONFIG_FILE, writeConfig, type DeferralConfig } from "@/lib/core/runtime/config";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { writeEmbedding, type ExportedCode } from "./code-file";

const LOOP_LINES: Record<SurfaceId, string> = {
  chat: `const reply = await client.chat.completions.create(deferral.prepareRequest({ model, messages }));

// For each tool call, after you append the reply's message:
const action = await deferral.resolveToolCall(call, messages);
messages.push(action.type === "result" ? action.item : await runTool(call.id, action.name, action.arguments));`,
  messages: `const reply = await client.messages.create(deferral.prepareRequest({ model, max_tokens, system, messages }));

// For each tool_use block, after you append the reply:
const action = await deferral.resolveToolCall(call, messages);
results.push(action.type === "result" ? action.item : await runTool(call.id, action.name, action.arguments));`,
  responses: `const reply = await client.responses.create(deferral.prepareRequest({ model, instructions, input }));

// For each function_call, and each tool_search_call whose execution is "client", after you append the output:
const action = await deferral.resolveToolCall(call, input);
input.push(action.type === "result" ? action.item : await runTool(call.call_id, action.name, action.arguments));`,
};

/** The lines that add `config` to an existing agent, and the file itself. */
export function writeRecipe(config: DeferralConfig): ExportedCode {
  const embedding = writeEmbedding(config);
  const text = `${embedding.importLine}import { createDeferral } from "deferlab/runtime";
import config from "./${CONFIG_FILE}" with { type: "json" };

const deferral = await createDeferral(tools, config${embedding.argument});

${LOOP_LINES[config.surface]}
`;
  return {
    files: [
      { name: "The lines to add", text },
      { name: CONFIG_FILE, text: writeConfig(config) },
    ],
  };
}
