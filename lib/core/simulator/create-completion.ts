import type { CacheUsage } from "@/lib/core/cache/cache-model";
import type { JsonObject } from "@/lib/core/json/value";
import { toSpacedJson } from "@/lib/core/json/write-json";
import { getClientLoading } from "@/lib/core/methods/client-loading";
import { findCodeTool, wrapCodeCall } from "@/lib/core/methods/code-mode";
import { wrapDispatchedCall } from "@/lib/core/methods/dispatcher";
import { buildPrompt } from "@/lib/core/prompt/build-prompt";
import { loadCounter } from "@/lib/core/prompt/counter";
import { getProvider } from "@/lib/core/providers/providers";
import type { Target } from "@/lib/core/providers/target";
import type { RequestView, ToolCall } from "@/lib/core/surfaces/request-view";
import { hashText } from "@/lib/core/util/ids";
import { sumValues } from "@/lib/core/util/numbers";
import { fail, ok, type Result } from "@/lib/core/util/result";
import { checkConversationLength, checkPromptLength } from "./check-context";
import { countUsage } from "./count-usage";
import type { PrefixCache } from "./create-prefix-cache";
import type { Completion } from "./dialect";
import { limitOutput } from "./limit-output";
import type { ModelAction } from "./model/model-context";
import { runPasses, type ModelPass } from "./run-passes";

export const DEFAULT_OUTPUT_CAP = 4096;
const DEFAULT_CONTEXT_TOKENS = 1_048_576;

/** A prefix cache, which may run on another thread. */
export type AsyncPrefixCache = (...prompt: Parameters<PrefixCache>) => CacheUsage | Promise<CacheUsage>;

export interface ValidatedRequest {
  view: RequestView;
  body: JsonObject;
  target: Target;
  /** The key of the request's cache session. */
  session: string;
  /** The user's call, which overrides the scripted model's. */
  chosen: string | null;
}

function writeCalls({ calls }: ModelAction, { view, prompt }: ModelPass, { provider }: Target, id: string): ToolCall[] {
  const findCallableTool = (name: string) => prompt.callable.find((tool) => tool.name === name);
  const { dispatch } = getClientLoading(view);
  const codeTool = findCodeTool(view);
  return calls.map((call, index): ToolCall => {
    if (codeTool && !findCallableTool(call.name))
      return { id: `${id}${index}`, kind: "function", ...wrapCodeCall(call.name, call.arguments, codeTool) };
    const { name, arguments: values } =
      dispatch && !findCallableTool(call.name) ? wrapDispatchedCall(call.name, call.arguments, dispatch) : call;
    const { kind, namespace, deferred } = findCallableTool(name) ?? {};
    return {
      id: `${id}${index}`,
      name,
      // OpenAI makes a deferred function a namespace of its own.
      namespace: namespace ?? (getProvider(provider).writesOptionalFields && deferred ? name : undefined),
      arguments: toSpacedJson(values),
      kind: kind === "search" ? kind : "function",
    };
  });
}

/**
 * Builds the prompt of a validated request and runs the scripted model on it. A failure is the message of a 400 error.
 */
export async function createCompletion(
  { view, body, target, session, chosen }: ValidatedRequest,
  cache: AsyncPrefixCache,
): Promise<Result<Completion>> {
  const { model, provider, contextTokens = DEFAULT_CONTEXT_TOKENS } = target;
  const counter = await loadCounter(target.family);
  const conversationError = checkConversationLength(view, counter, contextTokens);
  if (conversationError) return fail(conversationError);
  const prompt = buildPrompt(view, counter, target);
  const promptError = checkPromptLength(prompt, contextTokens);
  if (promptError) return fail(promptError);

  const id = hashText(model + prompt.blocks.map(({ hash }) => hash).join(""));
  const passResult = runPasses({ view, prompt }, { body, target, counter, id, chosen });
  if (!passResult.ok) return passResult;
  const { passes, last, action } = passResult.value;
  const cap = view.outputCap ?? DEFAULT_OUTPUT_CAP;
  const searchTokens = sumValues(
    passResult.value.searches.map(
      ({ name, arguments: values }) => counter.text(`${name} ${toSpacedJson(values)}`) + counter.template.frame.call,
    ),
  );
  // A search call that the output cap truncates is never run.
  const isTruncated = searchTokens > cap;
  const { tokens, ...output } = isTruncated
    ? { text: "", calls: [], capped: true, tokens: 0 }
    : limitOutput(action.text, writeCalls(action, last, target, id), cap - searchTokens, counter);
  const input = await countUsage(isTruncated ? [passes[0]] : passes, body, target, (cachePrompt) =>
    cache(hashText(`${model}\n${session}`), cachePrompt, counter),
  );
  return ok({
    ...output,
    id,
    model,
    provider,
    created: Math.floor(Date.now() / 1000),
    searches: isTruncated ? [] : passResult.value.searches,
    usage: { ...input, output: Math.min(cap, searchTokens + tokens) },
  });
}
