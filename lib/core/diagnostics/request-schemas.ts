import type { JsonObject } from "@/lib/core/json/value";
import { MODELS } from "@/lib/core/providers/providers";
import { SUPPORT } from "@/lib/core/providers/support";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";

// JSON Schemas that give the editor its completion and hover help. They validate nothing: the rules do that.

export type FieldSchemas = Record<string, JsonObject>;

const createTextField = (description: string): JsonObject => ({ type: "string", description });
const createNumberField = (description: string): JsonObject => ({ type: "number", description });
const createBooleanField = (description: string): JsonObject => ({ type: "boolean", description });
const createEnumField = (description: string, ...values: string[]): JsonObject => ({
  description,
  enum: values,
});
const createObjectField = (description: string, properties: FieldSchemas): JsonObject => ({
  type: "object",
  description,
  properties,
});
const createListField = (
  description: string,
  properties: FieldSchemas,
  ...snippets: [label: string, body: JsonObject][]
): JsonObject => ({
  description,
  type: "array",
  items: { type: "object", properties, defaultSnippets: snippets.map(([label, body]) => ({ label, body })) },
});
const withStringType = (schema: JsonObject): JsonObject => ({ ...schema, type: ["string", "array"] });

const OUTPUT_CAP_FIELD = createNumberField(
  "The most tokens that the reply may use, reasoning included. Baseten's default is 4,096.",
);
const EFFORT_FIELD = createEnumField(
  "How much the model reasons. Changing it loses the prefix cache.",
  "low",
  "medium",
  "high",
);
const SCHEMA_FIELD = { type: "object", description: "The JSON Schema of the tool's arguments." };
const SYSTEM_HELP = "Keep it the same from turn to turn, or the prefix cache is lost. The tool index goes here.";
const TOOLS_HELP = "Keep the list the same from turn to turn. A tool that is referenced must stay in it.";
const DEFER_FIELD = createBooleanField(
  "Keeps the schema out of the prompt until a tool_reference names it. Never defer the search tool.",
);
const DEFINITION_FIELDS = {
  name: createTextField("The name that the model calls it by. It must be unique."),
  description: createTextField("What the tool does. The model reads it, and so does the search."),
};
const USER_MESSAGE_SNIPPET: [string, JsonObject] = ["user message", { role: "user", content: "$1" }];

const RESULT_CONTENT_FIELD = withStringType(
  createListField(
    "Text, or an array of references that load deferred tools. Do not mix the two, or serialise the array.",
    {
      type: createEnumField("tool_reference loads a deferred tool's schema at this point.", "tool_reference", "text"),
      tool_name: createTextField("The name of a tool in tools. The field is tool_name, not name."),
      text: createTextField("The text of a text block."),
    },
    ["tool_reference", { type: "tool_reference", tool_name: "$1" }],
  ),
);

const TOOL_CHOICE_FIELD = createEnumField(
  "Whether the model must call a tool. Left on required, it never stops.",
  "auto",
  "required",
  "none",
);
const PARALLEL_CALLS_FIELD = createBooleanField("Lets one reply hold several calls.");

const chatFields: FieldSchemas = {
  max_tokens: OUTPUT_CAP_FIELD,
  reasoning_effort: EFFORT_FIELD,
  tool_choice: TOOL_CHOICE_FIELD,
  parallel_tool_calls: PARALLEL_CALLS_FIELD,
  stream_options: createObjectField("Settings for a stream.", {
    include_usage: createBooleanField("Makes the stream report its tokens."),
  }),
  messages: createListField(
    "The conversation. Only append to it, so that the earlier prompt stays cached.",
    {
      role: createEnumField("Who speaks. A tool message answers a call.", "system", "user", "assistant", "tool"),
      content: RESULT_CONTENT_FIELD,
      reasoning_content: createTextField("The model's reasoning. Send it back with its message."),
      tool_call_id: createTextField("The id of the call that this tool message answers."),
      tool_calls: createListField("The model's calls. Each needs a tool message after this one.", {
        id: createTextField("Its result repeats this as tool_call_id."),
        type: createEnumField("The kind of call.", "function"),
        function: createObjectField("What was called.", {
          name: DEFINITION_FIELDS.name,
          arguments: createTextField("JSON, in a string."),
        }),
      }),
    },
    USER_MESSAGE_SNIPPET,
    ["tool message", { role: "tool", tool_call_id: "$1", content: [{ type: "tool_reference", tool_name: "$2" }] }],
  ),
  tools: createListField(TOOLS_HELP, {
    type: createEnumField("The kind of tool.", "function"),
    function: createObjectField("The definition. defer_loading goes beside it, not inside.", {
      ...DEFINITION_FIELDS,
      parameters: SCHEMA_FIELD,
    }),
    defer_loading: DEFER_FIELD,
  }),
};

const messagesFields: FieldSchemas = {
  max_tokens: {
    ...OUTPUT_CAP_FIELD,
    description: "Required. The most tokens that the reply may use, reasoning included.",
  },
  system: { type: ["string", "array"], description: `The system prompt. ${SYSTEM_HELP}` },
  output_config: createObjectField("Settings for the reply.", { effort: EFFORT_FIELD }),
  tool_choice: createObjectField("Whether the model must call a tool.", {
    type: createEnumField("any forces some call, and tool the named one.", "auto", "any", "tool", "none"),
    name: createTextField("The tool to call."),
  }),
  messages: createListField(
    "The conversation. The results of one reply go together in the user message after it.",
    {
      role: createEnumField("Who speaks. Results are the user's.", "user", "assistant"),
      content: withStringType(
        createListField(
          "Text, or a list of blocks.",
          {
            type: createEnumField("The kind of block.", "text", "tool_use", "tool_result", "thinking"),
            text: createTextField("The text of a text block."),
            id: createTextField("A call's id. Its result repeats this as tool_use_id."),
            name: DEFINITION_FIELDS.name,
            input: { type: "object", description: "A call's arguments." },
            tool_use_id: createTextField("The id of the call that this result answers."),
            content: RESULT_CONTENT_FIELD,
            is_error: createBooleanField("Tells the model that the tool failed."),
          },
          ["tool_result", { type: "tool_result", tool_use_id: "$1", content: "$2" }],
        ),
      ),
    },
    USER_MESSAGE_SNIPPET,
  ),
  tools: createListField(`${TOOLS_HELP} At least one must not be deferred.`, {
    ...DEFINITION_FIELDS,
    input_schema: SCHEMA_FIELD,
    defer_loading: DEFER_FIELD,
    cache_control: createObjectField("A cache breakpoint. On a deferred tool it is a 400.", {
      type: createEnumField("The kind of breakpoint.", "ephemeral"),
    }),
  }),
};

const EXECUTION_FIELD = createEnumField("Who runs the search. Baseten needs client.", "client");
const FUNCTION_FIELDS = {
  type: createEnumField("The kind of tool.", "function"),
  ...DEFINITION_FIELDS,
  parameters: SCHEMA_FIELD,
};

const responsesFields: FieldSchemas = {
  max_output_tokens: OUTPUT_CAP_FIELD,
  instructions: createTextField(`The system prompt. ${SYSTEM_HELP}`),
  reasoning: createObjectField("Settings for reasoning.", { effort: EFFORT_FIELD }),
  tool_choice: TOOL_CHOICE_FIELD,
  parallel_tool_calls: PARALLEL_CALLS_FIELD,
  input: withStringType(
    createListField(
      "The conversation. The server keeps nothing, so replay every output item.",
      {
        type: createEnumField(
          "The kind of item.",
          "message",
          "reasoning",
          "tool_search_call",
          "tool_search_output",
          "function_call",
          "function_call_output",
        ),
        role: createEnumField("Who speaks, in a message.", "user", "assistant", "system", "developer"),
        content: { type: ["string", "array"], description: "A message's text." },
        call_id: createTextField("Ties an output to its call. The two must match."),
        execution: EXECUTION_FIELD,
        name: DEFINITION_FIELDS.name,
        namespace: createTextField("The namespace of the function that was called. Replay it with the call."),
        arguments: { description: "An object in a tool_search_call; JSON in a string in a function_call." },
        output: createTextField("A function's result."),
        tools: createListField("The whole definitions that a search loads, flat and not Chat-shaped.", FUNCTION_FIELDS),
      },
      USER_MESSAGE_SNIPPET,
      ["tool_search_output", { type: "tool_search_output", call_id: "$1", execution: "client", tools: [] }],
    ),
  ),
  tools: createListField("The search tool and the up-front tools. Deferred tools stay with the client.", {
    ...FUNCTION_FIELDS,
    type: createEnumField(
      "tool_search lets the model ask for tools that are not listed here.",
      "tool_search",
      "function",
    ),
    execution: EXECUTION_FIELD,
  }),
};

/** Separate from each surface's checks, since only the editor loads these. */
const FIELDS: Record<SurfaceId, FieldSchemas> = {
  chat: chatFields,
  messages: messagesFields,
  responses: responsesFields,
};

function getCommonFields(surface: SurfaceId): FieldSchemas {
  return {
    model: {
      description: "The model's slug. Support for deferred loading differs by model and surface.",
      enum: MODELS.map(({ slug }) => slug),
      enumDescriptions: MODELS.map(({ behavior }) => SUPPORT[behavior[surface]].effect),
    },
    stream: createBooleanField("Sends the reply as server-sent events."),
    temperature: createNumberField("How random the reply is."),
    top_p: createNumberField("Samples only from the likeliest tokens that add up to this share."),
  };
}

/** The JSON Schema that gives the editor its completion and hover help. */
export function getRequestSchema(surface: SurfaceId): JsonObject {
  return { type: "object", properties: { ...getCommonFields(surface), ...FIELDS[surface] } };
}
