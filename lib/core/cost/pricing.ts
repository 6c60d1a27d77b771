import type { EstimatedUsage } from "@/lib/core/cache/token-usage";
import type { Prices, TieredPrices } from "@/lib/core/providers/provider";
import { getModelName } from "@/lib/core/providers/providers";
import type { Target } from "@/lib/core/providers/target";
import { SURFACE_NAMES } from "@/lib/core/surfaces/surface-ids";
import { formatCount, formatDollars, formatPlural } from "@/lib/core/util/numbers";
import { computeCost, PRICE_KINDS, sumCosts, withWritePrices, type Cost } from "./cost";
import type { EditedPrices } from "./cost-settings";
import { computeCostAtHitRate, type CacheState } from "./usage-totals";

/** One request's token usage and its target. */
export interface Charge {
  target: Target;
  usage: EstimatedUsage;
}

/** Applies the entry in `edits` for the model of `target`. The long-context tier and fast mode are not editable. */
export function applyPriceEdits(target: Target, edits: readonly EditedPrices[] | undefined): Target {
  const edit = edits?.find(({ model }) => model === target.model);
  if (!edit) return target;
  const { input, cached, write, writeForHour, output, at: timestamp } = edit;
  const day = Number.isNaN(new Date(timestamp).getTime())
    ? "an unknown day"
    : new Date(timestamp).toLocaleDateString("en-GB", { dateStyle: "long" });
  const edited = { input, cached, write, writeForHour, output };
  // The user's prices also apply to a service tier that has no list price.
  const serviceTiers = { flex: edited, priority: edited, fast: edited, ...target.prices?.serviceTiers };
  const prices = { ...target.prices, ...edited, serviceTiers };
  return { ...target, prices, pricesFrom: `an edit on ${day}` };
}

/**
 * The edit that sets `key` of the current `prices` to `value`. Returns undefined if that restores the list prices of
 * `target`. A write price that is the provider's usual multiple of the input price follows the input price.
 */
export function changeOnePrice(target: Target, prices: Prices, key: keyof Prices, value: number): Prices | undefined {
  const { input, cached, output, ...current } = withWritePrices(prices, target.cache);
  const usual = withWritePrices({ input, cached, output }, target.cache);
  const [write, writeForHour] = (["write", "writeForHour"] as const).map((kind) =>
    isSamePrice(current[kind], usual[kind]) ? undefined : current[kind],
  );
  const edit = { input, cached, write, writeForHour, output, [key]: value };
  if (!target.prices) return edit;
  const [edited, listed] = [withWritePrices(edit, target.cache), withWritePrices(target.prices, target.cache)];
  return PRICE_KINDS.every((kind) => isSamePrice(edited[kind], listed[kind])) ? undefined : edit;
}

const isSamePrice = (a: number, b: number): boolean => Math.abs(a - b) < 1e-9;

/** Prices each request at the prices of its own target. Without `cache`, this is the cost as run. */
export function computeChargesCost(
  charges: readonly Charge[],
  edits: readonly EditedPrices[] | undefined,
  cache?: CacheState,
): Cost {
  return sumCosts(
    charges.map(({ target, usage }) => {
      const edited = applyPriceEdits(target, edits);
      return cache ? computeCostAtHitRate([usage], edited, cache === "warm" ? 1 : 0) : computeCost(usage, edited);
    }),
  );
}

const priceFormat = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD", maximumFractionDigits: 6 });
export const formatPrice = (price: number): string => priceFormat.format(price);

/** Lists the prices of one tier, with those of cache writes if they are billed. */
export function describeTier(prices: Prices, cache?: Target["cache"]): string {
  const { input, cached, write, writeForHour, output } = withWritePrices(prices, cache);
  const writes = write === input ? "" : `, ${formatPrice(write)} cache write`;
  const hourWrites = cache?.writeForHour ? `, ${formatPrice(writeForHour)} one-hour cache write` : "";
  return `${formatPrice(input)} input, ${formatPrice(cached)} cached${writes}${hourWrites} and ${formatPrice(output)} output`;
}

export function describePrices(prices: TieredPrices, cache?: Target["cache"]): string {
  const { long } = prices;
  const longTier = long ? ` (above ${formatCount(long.above)} prompt tokens, ${describeTier(long, cache)})` : "";
  return `${describeTier(prices, cache)} for a million tokens${longTier}`;
}

/** Describes the models and their prices, for figures that are exported from the page. */
export function describeTargets(targets: readonly Target[]): string {
  const sentences = targets.map((target) => {
    const { model, surface, prices, pricesFrom } = target;
    const from = pricesFrom ? `, from ${pricesFrom}` : "";
    const rates = prices && `, at ${describePrices(prices, target.cache)}${from}`;
    return `${getModelName(model)} on ${SURFACE_NAMES[surface]}${rates ?? ""}.`;
  });
  return [...new Set(sentences)].join(" ");
}

/** The sources of the prices, worded to follow "from". Empty if there are no prices. */
export function formatPriceSources(charges: readonly Charge[], edits: readonly EditedPrices[] | undefined): string {
  return [...new Set(charges.flatMap(({ target }) => applyPriceEdits(target, edits).pricesFrom ?? []))].join(" and ");
}

/** "1,200 tokens, $0.0017", or as much of that as is known. */
export function formatExcessCost(tokens: number | undefined, dollars: number | undefined): string {
  return [tokens && formatPlural(tokens, "token"), dollars && formatDollars(dollars)].filter(Boolean).join(", ");
}
