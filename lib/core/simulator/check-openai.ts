import type { JsonObject } from "@/lib/core/json/value";
import { findVendorModel, hasRestriction } from "@/lib/core/providers/providers";
import { getResultItems, type RequestView } from "@/lib/core/surfaces/request-view";

function* findChatProblems(view: RequestView, body: JsonObject): Generator<string> {
  if (hasRestriction(view.model, "max-tokens") && body.max_tokens !== undefined) {
    yield "max_tokens is not supported with this model. Use max_completion_tokens.";
  }
  if (hasRestriction(view.model, "tools-with-effort") && view.tools.length > 0 && (view.effort ?? "none") !== "none") {
    yield "Function tools with reasoning_effort are not supported on Chat Completions for this model. Use Responses.";
  }
  const [reference] = getResultItems(view).flatMap(({ references }) => references);
  if (reference) yield `${reference.path.join(".")}: Chat Completions has no content of the type tool_reference`;
}

function* findResponsesProblems({ tools, model }: RequestView, body: JsonObject): Generator<string> {
  const unsupportedKey = ["max_tokens", "max_completion_tokens"].find((key) => body[key] !== undefined);
  if (unsupportedKey) yield `Unknown parameter: '${unsupportedKey}'. Use max_output_tokens.`;
  const chatKey = ["reasoning_effort", "response_format", "verbosity", "system", "stop", "seed", "n"].find(
    (key) => (body[key] ?? null) !== null,
  );
  if (chatKey) yield `Unknown parameter: '${chatKey}'.`;
  const search = tools.find(({ type }) => type === "tool_search");
  const deferred = tools.find((tool) => tool.deferred);
  const location = (search ?? deferred)?.path.join(".");
  if (search && !findVendorModel(model)?.defers) yield `${location}: tool_search is not supported with ${model}`;
  if (deferred && !search) yield `${location}: a tool with defer_loading needs tool_search in tools`;
  if (search?.kind === "hosted" && !deferred)
    yield `${location}: a hosted tool_search needs at least one deferred tool`;
  if (search?.kind === "search" && (!search.description || Object.keys(search.parameters).length === 0)) {
    yield `${location}: a tool_search that the client runs needs a description and parameters`;
  }
}

/** Yields the messages of the 400 errors that are specific to OpenAI. */
export function findOpenaiProblems(view: RequestView, body: JsonObject): Generator<string> {
  return view.surface === "chat" ? findChatProblems(view, body) : findResponsesProblems(view, body);
}
