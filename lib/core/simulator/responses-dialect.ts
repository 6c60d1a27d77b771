import { tryParseJson } from "@/lib/core/json/parse-json";
import { asArray, asObject, asString, type JsonObject } from "@/lib/core/json/value";
import { getProvider, getServingProvider } from "@/lib/core/providers/providers";
import { isLoader, type DeclaredTool, type RequestView, type ToolCall } from "@/lib/core/surfaces/request-view";
import { checkTools } from "./check-request";
import { createOpenaiError, splitIntoDeltas, type Completion, type ServerDialect, type StreamEvent } from "./dialect";
import type { HostedSearchResult } from "./hosted-search";

const TOOL_FORM = '{"type": "function", "name", "description", "parameters"}';

const STATELESS = "the server is stateless, so replay every item in input (in an SDK, set store to false)";

function checkStateless(body: JsonObject): string | undefined {
  if (body.previous_response_id) return `previous_response_id is not supported: ${STATELESS}`;
  const reference = asArray(body.input).findIndex((item) => asObject(item)?.type === "item_reference");
  return reference >= 0 ? `input.${reference}: item_reference is not supported: ${STATELESS}` : undefined;
}

function checkResponsesRequest({ items, model }: RequestView, body: JsonObject): string | undefined {
  const stateful = getServingProvider(model).storesResponses ? undefined : checkStateless(body);
  return (
    stateful ??
    items
      .map((item) => (isLoader(item) ? checkTools(item.definitions, "responses", TOOL_FORM) : undefined))
      .find(Boolean)
  );
}

const createTextPart = (text: string): JsonObject => ({ type: "output_text", text, annotations: [], logprobs: [] });

function writeCall({ id, name, kind, type, namespace, arguments: text }: ToolCall): JsonObject {
  const call = { call_id: `call_${id}`, status: "completed" };
  if (type === "custom_tool_call") return { id: `ctc_${id}`, type, ...call, name, namespace, input: text };
  return kind === "search"
    ? { id: `tsc_${id}`, type: "tool_search_call", ...call, execution: "client", arguments: tryParseJson(text) ?? {} }
    : { id: `fc_${id}`, type: "function_call", ...call, name, namespace, arguments: text };
}

function writeFoundTools(found: DeclaredTool[]): JsonObject[] {
  const writeTool = ({ type, name, description, parameters }: DeclaredTool): JsonObject => ({
    type,
    name,
    description,
    ...(type === "function" && { parameters, strict: false }),
    defer_loading: true,
  });
  return [...Map.groupBy(found, ({ namespace }) => namespace)].flatMap(([name, tools]) =>
    name === undefined
      ? tools.map(writeTool)
      : { type: "namespace", name, description: tools[0]?.namespaceDescription ?? "", tools: tools.map(writeTool) },
  );
}

function writeSearch({ id, arguments: values, found }: HostedSearchResult): JsonObject[] {
  const serverFields = { call_id: null, execution: "server", status: "completed" };
  return [
    { id: `tsc_${id}`, type: "tool_search_call", ...serverFields, arguments: values },
    { id: `tso_${id}`, type: "tool_search_output", ...serverFields, tools: writeFoundTools(found) },
  ];
}

/** The request fields that OpenAI echoes in a response, each with its default. */
const ECHOED_DEFAULTS: JsonObject = {
  background: false,
  instructions: null,
  max_output_tokens: null,
  max_tool_calls: null,
  metadata: {},
  previous_response_id: null,
  prompt_cache_key: null,
  reasoning: { effort: null, summary: null },
  safety_identifier: null,
  service_tier: "default",
  temperature: 1,
  text: { format: { type: "text" }, verbosity: "medium" },
  top_logprobs: 0,
  top_p: 1,
  truncation: "disabled",
  user: null,
};

const echoRequestFields = (body: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(ECHOED_DEFAULTS).map(([key, defaultValue]) => [key, body[key] ?? defaultValue]));

function writeOutput({ id, searches, text, calls, capped }: Completion): JsonObject[] {
  const message = {
    id: `msg_${id}`,
    type: "message",
    status: "completed",
    role: "assistant",
    content: [createTextPart(text)],
  };
  const items: JsonObject[] = [...searches.flatMap(writeSearch), ...(text ? [message] : []), ...calls.map(writeCall)];
  return items.map((item, index) => (capped && index === items.length - 1 ? { ...item, status: "incomplete" } : item));
}

function writeReply(completion: Completion, body: JsonObject): JsonObject {
  const { id, created, model, capped, usage } = completion;
  return {
    id: `resp_${id}`,
    object: "response",
    created_at: created,
    status: capped ? "incomplete" : "completed",
    error: null,
    incomplete_details: capped ? { reason: "max_output_tokens" } : null,
    model,
    output: writeOutput(completion),
    parallel_tool_calls: body.parallel_tool_calls !== false,
    tool_choice: body.tool_choice ?? "auto",
    store: false,
    ...(getProvider(completion.provider).writesOptionalFields && echoRequestFields(body)),
    usage: {
      input_tokens: usage.prompt,
      input_tokens_details: { cached_tokens: usage.cached, cache_write_tokens: usage.written },
      output_tokens: usage.output,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: usage.prompt + usage.output,
    },
  };
}

function writeItemEvents(item: JsonObject, index: number, text: string): StreamEvent[] {
  const writeItem = (type: string, fields?: JsonObject): JsonObject => ({
    type: `response.output_item.${type}`,
    item: { ...item, ...fields },
    output_index: index,
  });
  const writePart = (type: string, fields: JsonObject): JsonObject => ({
    type: `response.${type}`,
    ...fields,
    content_index: item.type === "message" ? 0 : undefined,
    item_id: item.id,
    output_index: index,
  });
  const wrapEvents = (emptyFields: JsonObject, ...events: StreamEvent[]): StreamEvent[] => [
    writeItem("added", { ...emptyFields, status: "in_progress" }),
    ...events,
    writeItem("done"),
  ];
  if (item.type === "message") {
    return wrapEvents(
      { content: [] },
      writePart("content_part.added", { part: createTextPart("") }),
      (delta) => writePart("output_text.delta", { delta, logprobs: [] }),
      writePart("output_text.done", { text, logprobs: [] }),
      writePart("content_part.done", { part: createTextPart(text) }),
    );
  }
  if (item.type === "custom_tool_call") {
    const deltas = splitIntoDeltas(String(item.input)).map((delta) =>
      writePart("custom_tool_call_input.delta", { delta }),
    );
    return wrapEvents({ input: "" }, ...deltas, writePart("custom_tool_call_input.done", { input: item.input }));
  }
  const argumentsText = asString(item.arguments);
  if (argumentsText === undefined) return wrapEvents(item.type === "tool_search_output" ? {} : { arguments: {} });
  return wrapEvents(
    { arguments: "" },
    ...splitIntoDeltas(argumentsText).map((delta) => writePart("function_call_arguments.delta", { delta })),
    writePart("function_call_arguments.done", { name: item.name, arguments: argumentsText }),
  );
}

function writeEvents(completion: Completion, body: JsonObject): StreamEvent[] {
  const response = writeReply(completion, body);
  const initialResponse = { ...response, status: "in_progress", incomplete_details: null, output: [], usage: null };
  return [
    { type: "response.created", response: initialResponse },
    { type: "response.in_progress", response: initialResponse },
    ...writeOutput(completion).flatMap((item, index) => writeItemEvents(item, index, completion.text)),
    { type: completion.capped ? "response.incomplete" : "response.completed", response },
  ];
}

export const responsesDialect: ServerDialect = {
  toolForm: TOOL_FORM,
  checkRequest: checkResponsesRequest,
  writeError: createOpenaiError,
  writeReply,
  writeEvents,
  writeErrorEvent: ({ message }) => ({ type: "error", code: "server_error", message, param: null }),
  numbersEvents: true,
};
