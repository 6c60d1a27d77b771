import { getEndpointMetadata } from "@/lib/browser/backend/endpoint-store";
import { changeUndoably } from "@/lib/browser/notifications/undo";
import { changePlayground, getPlayground, getRun, usePlayground } from "@/lib/browser/persistence/playground-store";
import type { CostSettings } from "@/lib/core/cost/cost-settings";
import { applyPriceEdits } from "@/lib/core/cost/pricing";
import type { PlaygroundDocument } from "@/lib/core/document/playground";
import type { Prices } from "@/lib/core/providers/provider";
import { resolveEndpointTarget, type Target } from "@/lib/core/providers/target";
import type { Run } from "@/lib/core/run/run";
import { NEW_ACCOUNT_LIMITS, type Limits } from "@/lib/core/transport/rate-limiter";
import { parseRateLimit } from "@/lib/core/transport/send-request";

const DEFAULT_COST_SETTINGS: CostSettings = {};

export function useCostSettings(): CostSettings {
  return usePlayground(({ playground }) => playground.costing ?? DEFAULT_COST_SETTINGS);
}

function withCostSettings(playground: PlaygroundDocument, changes: CostSettings): PlaygroundDocument {
  const definedEntries = Object.entries({ ...playground.costing, ...changes }).filter(
    ([, value]) => value !== undefined,
  );
  return { ...playground, costing: definedEntries.length > 0 ? Object.fromEntries(definedEntries) : undefined };
}

/** An undefined value restores the default. With `message`, which a reset should pass, the change can be undone. */
export function changeCostSettings(changes: CostSettings, message?: string): void {
  if (message) changeUndoably(message, (playground) => withCostSettings(playground, changes));
  else changePlayground((playground) => withCostSettings(playground, changes));
}

/** Without `prices`, restores the list prices of `model`. */
export function editPrices(model: string, prices?: Prices, message?: string): void {
  const others = getPlayground().costing?.prices?.filter((edited) => edited.model !== model) ?? [];
  const all = prices ? [...others, { ...prices, model, at: Date.now() }] : others;
  changeCostSettings({ prices: all.length > 0 ? all : undefined }, message);
}

/**
 * The target for `slug` on the selected endpoint, with the user's price overrides. Use it only for requests not yet
 * sent.
 */
export function getPricedModel(slug: string): Target {
  return applyPriceEdits(
    resolveEndpointTarget(getEndpointMetadata(), slug, getRun().setup.surface),
    getPlayground().costing?.prices,
  );
}

/**
 * The rate limits in `costSettings`, else the last ones reported in the run's replies, else a new Baseten account's.
 */
export function getAccountLimits(costSettings: CostSettings, { turns }: Run): Limits & { from: string } {
  const getReportedLimit = (unit: keyof Limits): number | undefined =>
    turns.map(({ response }) => parseRateLimit(response, unit).limit).findLast(Boolean);
  const defaultSource = getReportedLimit("tokens") ? "Reported by the endpoint" : "An unverified Baseten account's";
  return {
    tokens: costSettings.tokensPerMinute ?? getReportedLimit("tokens") ?? NEW_ACCOUNT_LIMITS.tokens,
    requests: costSettings.requestsPerMinute ?? getReportedLimit("requests") ?? NEW_ACCOUNT_LIMITS.requests,
    from: (costSettings.tokensPerMinute ?? costSettings.requestsPerMinute) === undefined ? defaultSource : "Edited",
  };
}
