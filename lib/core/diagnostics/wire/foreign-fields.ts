import type { CheckContext, DetectedProblem, Fix } from "@/lib/core/diagnostics/rules";
import { createSplice } from "@/lib/core/json/rewrites";
import { removeValue, setValue } from "@/lib/core/json/splice";
import { asObject, getValueAtPath, isObject, type JsonValue } from "@/lib/core/json/value";
import { SURFACE_NAMES, type SurfaceId } from "@/lib/core/surfaces/surface-ids";

/** The path of the surface's own field, and a conversion that returns undefined if the value has no equivalent. */
type Replacement = [path: string, convert?: (value: JsonValue) => JsonValue | undefined];

function flattenResponseFormat(value: JsonValue): JsonValue {
  const { json_schema: schemaFields, ...rest } = asObject(value) ?? {};
  return { ...rest, ...asObject(schemaFields) };
}

function toMessagesFormat(value: JsonValue): JsonValue | undefined {
  const schema = getValueAtPath(value, ["json_schema", "schema"]);
  return schema && { type: "json_schema", schema };
}

/** The request fields that belong to another surface. Null means that this surface has no equivalent. */
const FOREIGN_FIELDS: Record<SurfaceId, Record<string, Replacement | null>> = {
  chat: { max_output_tokens: ["max_completion_tokens"], stop_sequences: ["stop"], previous_response_id: null },
  messages: {
    reasoning_effort: ["output_config.effort"],
    response_format: ["output_config.format", toMessagesFormat],
    stop: ["stop_sequences", (value) => [value].flat()],
    frequency_penalty: null,
    presence_penalty: null,
    parallel_tool_calls: null,
    stream_options: null,
  },
  responses: {
    reasoning_effort: ["reasoning.effort"],
    response_format: ["text.format", flattenResponseFormat],
    verbosity: ["text.verbosity"],
    system: ["instructions"],
    stop: null,
    seed: null,
    n: null,
  },
};

/** Returns undefined if the move would overwrite a value. */
function createMoveFix(body: JsonValue, key: string, value: JsonValue, [name, convert]: Replacement): Fix | undefined {
  const [parentKey = "", childKey] = name.split(".");
  const converted = convert ? convert(value) : value;
  const parent = getValueAtPath(body, [parentKey]);
  if (converted === undefined || getValueAtPath(body, name.split(".")) !== undefined) return undefined;
  if (parent !== undefined && !isObject(parent)) return undefined;
  const newValue = childKey ? { ...parent, [childKey]: converted } : converted;
  const splice = createSplice([], (text) => setValue(removeValue(text, [key]), [parentKey], newValue));
  return { label: `Move it to ${name}`, splice };
}

export function* findForeignFields({ body, view }: Pick<CheckContext, "body" | "view">): Generator<DetectedProblem> {
  for (const [key, replacement] of Object.entries(FOREIGN_FIELDS[view.surface])) {
    const value = getValueAtPath(body, [key]) ?? null;
    if (value === null) continue;
    yield {
      rule: "foreign-field",
      path: [key],
      message: `${SURFACE_NAMES[view.surface]} ${replacement ? `takes ${replacement[0]}, not` : "has no"} ${key}.`,
      fix: replacement ? createMoveFix(body, key, value, replacement) : undefined,
    };
  }
}
