import { tryParseJson } from "@/lib/core/json/parse-json";
import { isObject } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import { buildPrompt, type Prompt } from "@/lib/core/prompt/build-prompt";
import { loadCounter } from "@/lib/core/prompt/counter";
import { DEFAULT_PROVIDER } from "@/lib/core/providers/providers";
import { readModelList } from "@/lib/core/providers/read-model-list";
import { createTarget } from "@/lib/core/providers/target";
import { countUsage } from "@/lib/core/simulator/count-usage";
import { DEFAULT_OUTPUT_CAP } from "@/lib/core/simulator/create-completion";
import { RejectionError, type Completion } from "@/lib/core/simulator/dialect";
import { limitOutput } from "@/lib/core/simulator/limit-output";
import type { ModelBackend } from "@/lib/core/simulator/create-simulator";
import type { ToolCall } from "@/lib/core/surfaces/request-view";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { createRandomId, hashText } from "@/lib/core/util/ids";
import { formatCount } from "@/lib/core/util/numbers";
import { buildLocalRequest } from "./build-local-request";
import { readErrorMessage, readLocalReply, type LocalReply } from "./read-local-reply";

/** Calls an OpenAI-compatible server. Rejects if no response arrives. */
export type LocalModelClient = (call: {
  route: "models" | "chat";
  body?: string;
  signal: AbortSignal;
}) => Promise<Response>;

/** Chat templates differ by up to this many tokens, whatever the length of the prompt. */
const TEMPLATE_TOKENS = 256;

/** A local server may truncate a prompt, or stop at the end of its context, without reporting an error. */
function checkContext({ promptTokens, outputTokens, finishReason }: LocalReply, prompt: Prompt, cap: number): void {
  if (promptTokens && promptTokens * 2 + TEMPLATE_TOKENS < prompt.total) {
    const counts = `${formatCount(promptTokens)} of about ${formatCount(prompt.total)} prompt tokens`;
    const message = `The local model read only ${counts}. Its context is too small, or its chat template omits tools.`;
    throw new RejectionError(400, message);
  }
  if (finishReason === "length" && outputTokens !== undefined && outputTokens < cap) {
    const message = `The local model's server stopped after ${formatCount(outputTokens)} output tokens, below the cap of ${formatCount(cap)}. Raise its context size, or defer more tools.`;
    throw new RejectionError(400, message);
  }
}

/** Malformed arguments pass unchanged where the surface holds them as text. Elsewhere they are an error. */
function toToolCalls({ calls, finishReason }: LocalReply, prompt: Prompt, surface: SurfaceId, id: string): ToolCall[] {
  return calls.map(({ name, arguments: text }, index) => {
    const tool = prompt.callable.find((each) => each.name === name);
    const kind = tool?.kind === "search" ? "search" : "function";
    const argumentsText = text || "{}";
    const requiresObject = finishReason !== "length" && (surface === "messages" || kind === "search");
    if (requiresObject && !isObject(tryParseJson(argumentsText)))
      throw new Error(`The local model called ${name} with arguments that are not a JSON object: ${text}`);
    return { id: `${id}${index}`, name, kind, namespace: tool?.namespace, arguments: argumentsText };
  });
}

/** Creates a backend whose replies come from a real model. Deferral, the cache and usage remain simulated. */
export function createLocalModel(client: LocalModelClient): ModelBackend {
  const callServer: LocalModelClient = async (call) => {
    const response = await client(call);
    if (response.ok) return response;
    const message = `The local model's server answered ${response.status}: ${readErrorMessage(await response.text())}`;
    throw new RejectionError(response.status === 400 ? 400 : 502, message);
  };
  const fetchModels = async (signal: AbortSignal) =>
    readModelList(await (await callServer({ route: "models", signal })).text());

  return {
    async listModels(signal) {
      const models = await fetchModels(signal);
      const data = models.map(({ slug, contextTokens }) => ({
        id: slug,
        object: "model",
        context_length: contextTokens,
      }));
      return { object: "list", data, has_more: false };
    },

    // llama.cpp answers to any model name, which would attribute its reply to another model.
    async resolveTarget(slug, surface, signal) {
      const slugs = (await fetchModels(signal)).map((model) => model.slug);
      if (slugs.includes(slug)) return createTarget(slug, surface, { provider: DEFAULT_PROVIDER, localModel: true });
      throw new RejectionError(404, `The local server has no model ${slug}. It lists: ${slugs.join(", ") || "none"}.`);
    },

    async *generate({ view, body, target, session, signal }, cache) {
      const { model, provider, family } = target;
      const counter = await loadCounter(family);
      const prompt = buildPrompt(view, counter, target);
      const { toolChoice, outputCap: cap = DEFAULT_OUTPUT_CAP } = view;
      if (typeof toolChoice === "object" && !prompt.callable.some(({ name }) => name === toolChoice.name))
        throw new RejectionError(400, `tool_choice names ${toolChoice.name}, which is neither up front nor loaded`);
      const localBody = toCompactJson(buildLocalRequest(view, body, prompt, cap));
      const deltas = readLocalReply(await callServer({ route: "chat", body: localBody, signal }));
      const input = await countUsage([{ view, prompt }], body, target, (cachePrompt) =>
        cache(hashText(`${model}\n${session}`), cachePrompt, counter),
      );
      const start: Completion = {
        id: createRandomId(12),
        model,
        provider,
        created: Math.floor(Date.now() / 1000),
        searches: [],
        text: "",
        calls: [],
        capped: false,
        usage: { ...input, output: 0 },
      };
      let next = await deltas.next();
      for (; !next.done; next = await deltas.next()) yield { ...start, text: next.value };
      const reply = next.value;
      checkContext(reply, prompt, cap);
      const calls = toToolCalls(reply, prompt, view.surface, start.id);
      const output = Math.min(cap, limitOutput(reply.text, calls, Infinity, counter).tokens);
      return {
        ...start,
        text: reply.text,
        calls,
        capped: reply.finishReason === "length",
        usage: { ...input, output },
      };
    },
  };
}
