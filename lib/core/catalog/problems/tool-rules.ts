import type { JsonPath, JsonValue } from "@/lib/core/json/value";
import type { Problem } from "./problem";

/** Sets the value at a path in `{ name, description, parameters }`, or removes it where there is no value. */
export interface ToolEdit {
  path: JsonPath;
  value?: JsonValue;
}

/** Its `path` and `edits` are relative to `{ name, description, parameters }`. */
export interface ToolDefinitionProblem extends Problem {
  /** The edits that its fix applies, in order. */
  edits?: ToolEdit[];
}

type ToolRule = Pick<Problem, "severity" | "effect" | "providers" | "grade">;

const REJECTED_EFFECT = "The request is refused with a 400.";
const INVALID_SCHEMA_EFFECT = "It is not valid JSON Schema 2020-12, so the request is refused with a 400.";
const STRICT_PROVIDERS = ["anthropic", "openai"] as const;

export const TOOL_RULES = {
  "tool-name": { severity: "error", effect: REJECTED_EFFECT, providers: STRICT_PROVIDERS, grade: "reported" },
  "no-description": {
    severity: "warning",
    effect: "Search will suffer: only its name and arguments can match, and a tool that search misses is never loaded.",
    grade: "assumed",
  },
  "root-combinator": {
    severity: "warning",
    effect: "Anthropic and OpenAI refuse it at the root of a schema, with a 400.",
    providers: STRICT_PROVIDERS,
    grade: "reported",
  },
  "root-type": { severity: "warning", effect: REJECTED_EFFECT, providers: STRICT_PROVIDERS, grade: "reported" },
  "missing-reference": {
    severity: "error",
    effect: "The model cannot tell what belongs here, and a server that compiles the schema refuses it.",
    grade: "reported",
  },
  "remote-reference": {
    severity: "error",
    effect: "Nothing is fetched, here or by a provider, so the model cannot tell what belongs here.",
    grade: "reported",
  },
  "boolean-schema": {
    severity: "warning",
    effect: "It is valid, but clients and servers that expect an object drop the tool or refuse the request.",
    grade: "reported",
  },
  "not-a-schema": { severity: "error", effect: INVALID_SCHEMA_EFFECT, providers: STRICT_PROVIDERS, grade: "assumed" },
  "invalid-keyword": {
    severity: "error",
    effect: INVALID_SCHEMA_EFFECT,
    providers: STRICT_PROVIDERS,
    grade: "assumed",
  },
  "unknown-type": { severity: "error", effect: INVALID_SCHEMA_EFFECT, providers: STRICT_PROVIDERS, grade: "assumed" },
  "array-without-items": { severity: "warning", effect: REJECTED_EFFECT, providers: ["openai"], grade: "reported" },
  "tuple-items": { severity: "error", effect: INVALID_SCHEMA_EFFECT, providers: STRICT_PROVIDERS, grade: "reported" },
  "boolean-bound": { severity: "error", effect: INVALID_SCHEMA_EFFECT, providers: STRICT_PROVIDERS, grade: "reported" },
  "property-key": {
    severity: "error",
    effect: "Anthropic refuses it only once the tool loads, so the search works and the next request gets a 400.",
    providers: ["anthropic"],
    grade: "reported",
  },
  "required-missing": {
    severity: "warning",
    effect: "The model must send an argument that nothing describes, and strict validation refuses the schema.",
    grade: "reported",
  },
  "required-type": { severity: "error", effect: INVALID_SCHEMA_EFFECT, providers: STRICT_PROVIDERS, grade: "assumed" },
} satisfies Record<string, ToolRule>;

export type ToolRuleId = keyof typeof TOOL_RULES;
