import { LRUCache } from "lru-cache";
import { detectMethodId } from "@/lib/core/methods/methods";
import { inferProvider, type ProviderId } from "@/lib/core/providers/providers";
import { createTarget, type Target } from "@/lib/core/providers/target";
import { ContentStore } from "@/lib/core/run/content-store";
import { parseRequest } from "@/lib/core/run/parse-request";
import type { Turn } from "@/lib/core/run/run";
import { createSetup } from "@/lib/core/run/setup";
import { analyzeTurn, type TurnAnalysis } from "@/lib/core/run/turn-analysis";
import { HEADERS, SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import { hashText } from "@/lib/core/util/ids";
import { getOrCreatePromise } from "@/lib/core/util/memo";
import type { GroupedExchange } from "./conversations";
import type { RecordedExchange } from "./recording-format";

/** User settings that override the values inferred from the traffic. */
export interface ExchangeOverrides {
  provider?: ProviderId;
}

const isSimulated = ({ host, path }: RecordedExchange): boolean => host === SIMULATOR_ID || path.startsWith("/sim/");

export function inferExchangeProvider(exchange: RecordedExchange, model: string | undefined): ProviderId {
  return inferProvider({
    url: isSimulated(exchange) ? "" : exchange.host && `https://${exchange.host}${exchange.path}`,
    model,
  });
}

/** Converts `exchange` to a `Turn` without `parentId` or `request`. */
export function toTurnMetadata(exchange: RecordedExchange, provider: ProviderId): Omit<Turn, "parentId" | "request"> {
  const { id, at: timestamp, host, status = 0, streamed, response, responseHeaders: headers, duration } = exchange;
  const affinity = exchange.headers[HEADERS.affinity];
  return {
    id,
    at: timestamp,
    response: { status, text: response.id, streamed, headers, milliseconds: duration, from: "endpoint" },
    endpoint: isSimulated(exchange) ? SIMULATOR_ID : host,
    target: { provider },
    recorded: "traffic",
    ...(affinity && { affinity: hashText(affinity) }),
  };
}

/** True if the log omitted the response, as opposed to the request having received none. */
export const lacksReply = ({ status, ended, omitted, response }: RecordedExchange): boolean =>
  ended === "whole" && (status === undefined || (status < 400 && omitted !== undefined && response.text === ""));

/** Analyzes exchanges like a run's turns, but one at a time and without a run, to bound memory for a long recording. */
export function createExchangeReader(
  overrides: ExchangeOverrides = {},
): (grouped: GroupedExchange) => Promise<TurnAnalysis> {
  const contentStore = new ContentStore();
  const setup = createSetup(contentStore.buildCatalog("[]", []).id);
  contentStore.storeTexts({ [setup.catalog]: "[]" });
  const steps = new LRUCache<GroupedExchange, Promise<TurnAnalysis>>({ max: 32 });
  const calibratedTargets = new Map<string, Pick<TurnAnalysis, "target" | "counter">>();

  async function analyzeExchange({ exchange, surface }: GroupedExchange): Promise<TurnAnalysis> {
    const { request, response } = exchange;
    const parsed = parseRequest(surface, request);
    const { view, tools } = parsed.ok ? parsed.value : {};
    const provider = overrides.provider ?? inferExchangeProvider(exchange, view?.model);
    const turn = lacksReply(exchange)
      ? undefined
      : { ...toTurnMetadata(exchange, provider), parentId: null, request: [] };
    contentStore.storeTexts({ [response.id]: response.text });
    // The target inferred from one token count stays valid while the tools are unchanged, so subsequent requests skip
    // counting.
    const key = [exchange.host, surface, view?.model, tools?.id].join(" ");
    const cached = calibratedTargets.get(key);
    const getExchangeTarget = (model: string): Target => cached?.target ?? createTarget(model, surface, { provider });
    const method = (view && detectMethodId(view)) ?? setup.method;
    const step = await analyzeTurn(
      { contentStore, setup: { ...setup, surface, method }, counting: !cached, resolveTarget: getExchangeTarget },
      request,
      { turn, parsed },
    );
    if (!cached && step.sent?.reply.usage.prompt)
      calibratedTargets.set(key, { target: step.target, counter: step.counter });
    return { ...step, counter: step.counter ?? cached?.counter };
  }

  return (grouped) => getOrCreatePromise(steps, grouped, () => analyzeExchange(grouped));
}
