import { tryParseJson } from "@/lib/core/json/parse-json";
import { asObject } from "@/lib/core/json/value";
import { findArgumentProblems } from "@/lib/core/runtime/check-arguments";
import { loadPatternEngine } from "@/lib/core/runtime/schema-pattern";
import type { CallForm } from "@/lib/core/simulator/chosen-call";
import { formatCount } from "@/lib/core/util/numbers";
import { fail, ok, type Result } from "@/lib/core/util/result";

/** Hosts reject a header of more than 8 KB. */
const MAX_CALL_LENGTH = 7000;

/** Validates the form against its schema, and serializes it as a header value: ASCII-only JSON, with numbers exactly as typed. */
export async function serializeCall(
  { name, fields, schemaText }: CallForm,
  typedValues: ReadonlyMap<string, string>,
): Promise<Result<string>> {
  const members: string[] = [];
  for (const { key, required, isText, value: defaultValue } of fields) {
    const value = typedValues.get(key) ?? defaultValue;
    if ((isText ? value : value.trim()) === "") {
      if (required) return fail(`Fill in ${key}.`);
    } else if (!isText && tryParseJson(value) === undefined)
      return fail(`Write ${key} as JSON, such as 42, ["a"] or {"a": 1}.`);
    else
      members.push(`${JSON.stringify(key)}:${isText ? JSON.stringify(value) : value.replace(/[\t\r\n]/g, " ").trim()}`);
  }
  const argumentsText = `{${members.join(",")}}`;
  if (schemaText.includes("pattern")) await loadPatternEngine();
  const problems = findArgumentProblems(argumentsText, asObject(tryParseJson(schemaText)) ?? {});
  if (problems.length > 0) return fail(problems.join(" "));
  const call = `{"name":${JSON.stringify(name)},"arguments":${argumentsText}}`;
  const ascii = call.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  if (ascii.length <= MAX_CALL_LENGTH) return ok(ascii);
  return fail(`A call chosen by hand holds ${formatCount(MAX_CALL_LENGTH)} bytes. For more, prompt: call ${name} {…}`);
}
