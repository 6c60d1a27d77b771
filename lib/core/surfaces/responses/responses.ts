import type { ToolDefinition } from "@/lib/core/catalog/tool";
import { asArray, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import type { CallResult, Quirks, Surface } from "@/lib/core/surfaces/surface";
import { LOADS_BY } from "@/lib/core/surfaces/surface-ids";
import { assembleResponses } from "./assemble-responses";
import { findResponsesStoredPaths, readResponsesItems, readResponsesReply } from "./read-responses";

function declareTool(
  { name, description, parameters, passthrough }: ToolDefinition,
  deferred = false,
  quirks?: Quirks,
): JsonObject {
  const strict = quirks?.strictByDefault ? false : undefined;
  return {
    type: "function",
    name,
    description,
    parameters,
    strict,
    ...passthrough,
    defer_loading: deferred || undefined,
  };
}

function getResultMember({ call, tools, text, quirks }: CallResult): [string, JsonValue] {
  return call.kind === "search" ? ["tools", tools.map((tool) => declareTool(tool, false, quirks))] : ["output", text];
}

function createResultEntry(result: CallResult): JsonObject {
  const [key, value] = getResultMember(result);
  return result.call.kind === "search"
    ? { type: "tool_search_output", call_id: result.call.id, execution: "client", [key]: value }
    : { type: `${result.call.type ?? "function_call"}_output`, call_id: result.call.id, [key]: value };
}

export const responses: Surface = {
  id: "responses",
  loadsBy: LOADS_BY.responses,
  keys: { conversation: "input", outputCap: "max_output_tokens" },
  paths: { effort: ["reasoning", "effort"], outputSchema: ["text", "format", "schema"] },
  toolChoices: { auto: "auto", required: "required" },
  declareTool,
  // Without `description` and `parameters`, the model sends no query.
  declareSearch: ({ description, parameters }) => ({
    type: "tool_search",
    execution: "client",
    description,
    parameters,
  }),
  hostedSearch: { type: "tool_search" },
  createInitialBody: ({ model, system, prompt, outputCap, effort, stream, searches }) => ({
    model,
    max_output_tokens: outputCap,
    reasoning: effort ? { effort } : undefined,
    stream: stream || undefined,
    tool_choice: searches ? "required" : undefined,
    instructions: system || undefined,
    input: prompt,
  }),
  createResultEntries: (results) => results.map(createResultEntry),
  getResultMember,
  readItems: readResponsesItems,
  findStoredPaths: findResponsesStoredPaths,
  readReply: readResponsesReply,
  toHistoryEntries: (body) => asArray(body.output),
  toReplyBody: (entries) => ({ output: entries }),
  assembleStream: assembleResponses,
};
