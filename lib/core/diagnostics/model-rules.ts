import { createRemoveSplice, createSetSplice } from "@/lib/core/json/rewrites";
import { asNumber, getValueAtPath } from "@/lib/core/json/value";
import { reliesOnEndpoint } from "@/lib/core/methods/methods";
import { getModelName, getProvider, hasRestriction } from "@/lib/core/providers/providers";
import { createTarget, type Target } from "@/lib/core/providers/target";
import { getResultItems } from "@/lib/core/surfaces/request-view";
import { SURFACE_IDS, SURFACE_NAMES } from "@/lib/core/surfaces/surface-ids";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import { getConsequence, type CheckContext, type DetectedProblem, type Fix } from "./rules";
import { createMoveFieldFix } from "./wire/tool-entries";

function formatSupportMessage({ provider, model, surface, support, supportFrom }: Target): string {
  if (support === "unverified") return `${model} has not been verified for deferred loading.`;
  const predicate = support === "not-served" ? "is not served" : "does not support deferred loading";
  const claim = `${getModelName(model)} ${predicate} on ${SURFACE_NAMES[surface]}`;
  if (supportFrom === "probe") return `A probe of this endpoint found that ${claim}.`;
  if (supportFrom === "usage") return `The usage that this endpoint reported shows that ${claim}.`;
  const supportedSurfaces = SURFACE_IDS.flatMap((id) =>
    getProvider(provider).getSupport(model, id) === "works" ? SURFACE_NAMES[id] : [],
  );
  return `${claim}.${supportedSurfaces.length > 0 ? ` It ${support === "not-served" ? "is" : "does"} on ${supportedSurfaces.join(" and ")}.` : ""}`;
}

/** Switches to a model of the same provider that supports deferral on `surface`, preferring the same family. */
function createModelFix({ provider, model, surface, family }: Target): Fix | undefined {
  const working = getProvider(provider)
    .models.map(({ slug }) => createTarget(slug, surface, { provider }))
    .filter(({ support }) => support === "works");
  const slug = (working.find((each) => each.family === family) ?? working[0])?.model;
  // If the table lists `model` as working but the endpoint fails, the table cannot suggest a better one.
  if (!slug || getProvider(provider).getSupport(model, surface) === "works") return undefined;
  return { label: `Use ${getModelName(slug)}`, splice: createSetSplice(["model"], slug) };
}

function* findSupportProblems({ view, target }: CheckContext): Generator<DetectedProblem> {
  if (!view.model) {
    yield { rule: "malformed", path: ["model"], fix: createModelFix(target), message: "The request names no model." };
    return;
  }
  const consequence = getConsequence("model-support", target);
  if (!consequence || !reliesOnEndpoint(view)) return;
  // A history may hold a previous model's searches. Only requesting deferral from this model is rejected.
  const requestsDeferral = view.tools.some(({ deferred, type }) => deferred || type?.startsWith("tool_search"));
  if (!requestsDeferral && consequence.refused) return;
  yield { rule: "model-support", path: ["model"], fix: createModelFix(target), message: formatSupportMessage(target) };
}

function* findChatRestrictions({ body, view, target: { model } }: CheckContext): Generator<DetectedProblem> {
  if (hasRestriction(model, "max-tokens") && getValueAtPath(body, ["max_tokens"])) {
    const fix = createMoveFieldFix(body, "max_tokens", "max_completion_tokens");
    yield { rule: "cap-field", path: ["max_tokens"], message: `${model} does not take max_tokens.`, fix };
  }
  if (hasRestriction(model, "tools-with-effort") && view.tools.length > 0 && (view.effort ?? "none") !== "none") {
    const message = `${model} does not take tools with reasoning_effort on Chat Completions. Use Responses.`;
    yield { rule: "tools-with-effort", path: ["reasoning_effort"], message };
  }
  if (!hasRestriction(model, "chat-reference")) return;
  for (const { name, path } of getResultItems(view).flatMap(({ references }) => references)) {
    const message =
      "OpenAI's Chat Completions has no tool_reference. Use Responses, or the Dispatcher or Growing list method.";
    yield { rule: "chat-reference", tool: name, path, message };
  }
}

function* findParameterProblems({ body, target: { model } }: CheckContext): Generator<DetectedProblem> {
  for (const key of hasRestriction(model, "sampling") ? ["temperature", "top_p", "top_k"] : []) {
    const value = asNumber(getValueAtPath(body, [key]));
    if (value === undefined || (key === "temperature" && value === 1)) continue;
    const fix = { label: "Remove it", splice: createRemoveSplice([key]) };
    yield { rule: "removed-parameter", path: [key], message: `${model} does not take ${key}.`, fix };
  }
  const path = ["thinking", "budget_tokens"];
  if (hasRestriction(model, "thinking-budget") && getValueAtPath(body, path) !== undefined) {
    const fix = { label: "Use adaptive thinking", splice: createSetSplice(["thinking"], { type: "adaptive" }) };
    yield { rule: "removed-parameter", path, message: `${model} does not take thinking.budget_tokens.`, fix };
  }
}

function* findMessagesRestrictions({ body, view, target: { model } }: CheckContext): Generator<DetectedProblem> {
  const systemItem = view.items.find(
    ({ kind, path }) => (kind === "system" || kind === "addition") && path[0] === "messages",
  );
  if (systemItem && hasRestriction(model, "later-system")) {
    const message = `${model} does not take a system message inside messages.`;
    yield { rule: "later-system", path: systemItem.path.slice(0, 2), message };
  }
  const isThinkingEnabled =
    hasRestriction(model, "forced-choice-with-thinking") && getValueAtPath(body, ["thinking", "type"]) === "enabled";
  const forcesCall = view.toolChoice !== "auto" && view.toolChoice !== "none";
  if (!forcesCall || !(isThinkingEnabled || hasRestriction(model, "forced-choice"))) return;
  yield {
    rule: "forced-choice",
    path: ["tool_choice"],
    message: `${model} does not take a forced tool_choice${isThinkingEnabled ? " while thinking is enabled" : ""}.`,
    fix: {
      label: "Let the model choose",
      splice: createSetSplice(["tool_choice"], SURFACES.messages.toolChoices.auto),
    },
  };
}

/** Finds the features of a request that its model does not support. */
export function* findModelProblems(checked: CheckContext): Generator<DetectedProblem> {
  const { surface } = checked.target;
  yield* findSupportProblems(checked);
  if (surface === "chat") yield* findChatRestrictions(checked);
  if (surface !== "messages") return;
  yield* findParameterProblems(checked);
  yield* findMessagesRestrictions(checked);
}
