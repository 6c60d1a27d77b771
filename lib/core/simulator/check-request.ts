import { findRequestShapeProblems } from "@/lib/core/diagnostics/wire/shape-problems";
import { getValueAtPath, type JsonObject, type JsonPath } from "@/lib/core/json/value";
import { findModelVendor, getModelSurfaces, getServingProvider, type ProviderId } from "@/lib/core/providers/providers";
import type { DeclaredTool, RequestView } from "@/lib/core/surfaces/request-view";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { LIMITS } from "@/lib/core/util/limits";
import { createWeakMemo } from "@/lib/core/util/memo";
import { formatCount } from "@/lib/core/util/numbers";
import { findAnthropicProblems } from "./check-anthropic";
import { findOpenaiProblems } from "./check-openai";
import type { ServerDialect } from "./dialect";

const PROVIDER_CHECKS: Partial<Record<ProviderId, typeof findAnthropicProblems>> = {
  anthropic: findAnthropicProblems,
  openai: findOpenaiProblems,
};

const memoizeToolProblem = createWeakMemo<string | undefined>();

/** `form` is the surface's tool format, quoted in the error message. */
export function checkTools(tools: readonly DeclaredTool[], surface: SurfaceId, form: string): string | undefined {
  if (tools.length > LIMITS.tools) return `there are more than the limit of ${formatCount(LIMITS.tools)} tools`;
  const names = new Set<string>();
  for (const { kind, shape, type, name, namespace = "", path } of tools) {
    if (kind === "hosted" || kind === "search") continue;
    if (kind === "unreadable" || shape !== surface) return `${path.join(".")} must be ${form}`;
    if (surface === "chat" && type === undefined) return `${path.join(".")}.type is missing`;
    const key = `${namespace}\n${name}`;
    if (names.has(key)) return `${path.join(".")}: tool names must be unique, and ${name} is declared twice`;
    names.add(key);
  }
  return undefined;
}

/** With `stored`, a call may be among the turns that only the server has. */
function checkCallResultPairs({ items, stored }: RequestView): string | undefined {
  const pendingCalls = new Map<string, JsonPath>();
  const hosted = new Set<string>();
  for (const item of items) {
    const location = item.path.join(".");
    if (item.kind === "call") {
      const { id, name, kind } = item.call;
      if (kind === "hosted") hosted.add(id);
      else if (id === "" || name === "") return `${location}: a tool call needs an id and a name`;
      else pendingCalls.set(id, item.path);
    } else if (
      item.kind === "result" &&
      !pendingCalls.delete(item.callId) &&
      !hosted.has(item.callId) &&
      stored.length === 0
    ) {
      return `${location}: no tool call is waiting for a result with the call_id "${item.callId}"`;
    }
  }
  const [unanswered] = pendingCalls;
  return unanswered && `${unanswered[1].join(".")}: the tool call "${unanswered[0]}" has no result`;
}

/** Returns the message of a 400 error, if any: checks the shared rules, then the surface's, then the provider's. */
export function checkRequest(
  view: RequestView,
  body: JsonObject,
  dialect: ServerDialect,
  headers: Headers,
): string | undefined {
  const { surface, model, tools, items, unreadable } = view;
  if (unreadable[0]) return unreadable[0].message;
  // `readRequest` retains a message with an unknown role, but this server accepts only the standard roles.
  const unknownRoleItem = items.find(
    ({ kind, path }) =>
      kind === "unknown" &&
      path.length === 2 &&
      getValueAtPath(body, [...path, "role"]) &&
      !getValueAtPath(body, [...path, "type"]),
  );
  if (unknownRoleItem) return `${unknownRoleItem.path.join(".")}.role must be one that this server knows`;
  if (!model) return "model is required, as a string";
  const provider = findModelVendor(model);
  const warmsCache = getServingProvider(model).acceptsZeroCap && view.outputCap === 0;
  const formatProblem = [...findRequestShapeProblems(view, body)].find(
    ({ path }) => !warmsCache || path[0] !== "max_tokens",
  );
  const [providerProblem] =
    (provider && getModelSurfaces(model).includes(surface) && PROVIDER_CHECKS[provider]?.(view, body, headers)) || [];
  return (
    formatProblem?.message ??
    memoizeToolProblem(tools, [surface], () => checkTools(tools, surface, dialect.toolForm)) ??
    checkCallResultPairs(view) ??
    dialect.checkRequest(view, body) ??
    providerProblem
  );
}
