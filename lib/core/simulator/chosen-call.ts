import type { ToolDefinition } from "@/lib/core/catalog/tool";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { asArray, asObject, asString, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import type { Visibility } from "@/lib/core/prompt/visibility";
import { fail, ok, type Result } from "@/lib/core/util/result";
import type { HostedSearch } from "./hosted-search";
import { rankTools } from "./model/choose-tool";
import { readFollowUp } from "./model/clarification";
import { createSearchAction, decideAction, planNextAction } from "./model/decide-action";
import { fillArguments } from "./model/fill-arguments";
import { findCallableToolByName, type ModelAction, type ModelContext } from "./model/model-context";
import { readSlots } from "./model/read-slots";

// Lets the user act as the model: lists the callable tools, and converts the user's call to the model's action.

export interface ArgumentField {
  key: string;
  description: string;
  required: boolean;
  /** If true, the input is used verbatim; otherwise it is parsed as JSON. */
  isText: boolean;
  options?: string[];
  /** The value that the scripted model extracted, or "". */
  value: string;
}

export interface CallForm {
  name: string;
  description: string;
  isSearch: boolean;
  fields: ArgumentField[];
  /** The JSON Schema of the arguments, as text, which keeps exact numbers across the worker boundary. */
  schemaText: string;
}

export interface CallChoices {
  /** Every tool that the model could call, most likely first. */
  names: string[];
  form?: CallForm;
}

function createCallForm(tool: ToolDefinition, values: JsonObject, modelContext: ModelContext): CallForm {
  const fields = readSlots(tool.parameters).map(({ key, description, required, schema, type, many }): ArgumentField => {
    const members = asArray(schema.enum);
    const isText = type === "string" && !many && members.every((member) => typeof member === "string");
    const formatValue = (value: JsonValue): string => (isText ? asString(value) : undefined) ?? toCompactJson(value);
    const options = many ? [] : type === "boolean" ? ["true", "false"] : members.map(formatValue);
    const value = Object.hasOwn(values, key) ? formatValue(values[key] ?? null) : "";
    return { key, description, required, isText, value, options: options.length > 0 ? options : undefined };
  });
  return {
    name: tool.name,
    description: tool.description.slice(0, 200),
    isSearch: tool === modelContext.search,
    fields,
    schemaText: toCompactJson(tool.parameters),
  };
}

/**
 * Lists the tools that could be called instead of the scripted reply, with the form for `requestedTool` or else the
 * most likely tool.
 */
export function listChoices(modelContext: ModelContext, requestedTool?: string): CallChoices {
  const { search, loaded, upFront } = modelContext;
  const { action, step, context, searches } = planNextAction(modelContext);
  const ranked = rankTools(step, modelContext, searches, context);
  const proposedName = readFollowUp(action.text, "yes")?.tool;
  const likely = [...action.calls, ...ranked.flatMap(({ tool, plausible }) => (plausible ? tool : []))];
  const all = [...likely, ...(search ? [search] : []), ...ranked.map(({ tool }) => tool), ...loaded, ...upFront];
  const names = [...new Set(all.map(({ name }) => name))];

  const name = requestedTool ?? proposedName ?? context.replies?.at(-1)?.tool ?? names[0];
  const tool = name === search?.name ? search : findCallableToolByName(modelContext, name);
  if (!tool) return { names };
  const { calls } = tool === search ? createSearchAction(step, tool) : action;
  const values =
    calls.find((call) => call.name === name)?.arguments ?? fillArguments(tool, step.text, context).calls[0];
  return { names, form: createCallForm(tool, values ?? {}, modelContext) };
}

/** With a hosted search, one reply can load a deferred tool and call it, so the user may choose any. */
export function includeSearchableTools(
  modelContext: ModelContext,
  { unloaded }: Visibility,
  hosted: HostedSearch | undefined,
): ModelContext {
  return hosted ? { ...modelContext, loaded: [...modelContext.loaded, ...unloaded] } : modelContext;
}

/**
 * Returns the scripted action, or `chosenCall` from the request header if set. `chosenCall` must name a callable tool.
 */
export function resolveAction(modelContext: ModelContext, chosenCall: string | null): Result<ModelAction> {
  if (chosenCall === null) return ok(decideAction(modelContext));
  const call = asObject(tryParseJson(chosenCall));
  const [name, values] = [asString(call?.name), asObject(call?.arguments)];
  if (name === undefined || !values) return fail('The chosen call is not {"name": "…", "arguments": {…}}.');
  if (name !== modelContext.search?.name && !findCallableToolByName(modelContext, name))
    return fail(`The chosen call names ${name}, which is neither up front nor loaded.`);
  return ok({ text: "", calls: [{ name, arguments: values }] });
}
