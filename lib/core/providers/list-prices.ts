import type { ModelPrice } from "@pydantic/genai-prices";
import { SERVICE_TIERS } from "@/lib/core/surfaces/reply";
import type { Prices, TieredPrices } from "./provider";
import { findModel, findModelVendor, findVendorModel, getProvider, type ProviderId } from "./providers";
import type { TargetMetadata } from "./target";

/** The package holds no date, so this is its release's. A test ties it to the installed version. */
export const PRICE_LIST = { version: "0.4.3", from: "genai-prices, 7 January 2027" };

type PriceMetadata = Pick<TargetMetadata, "prices" | "pricesFrom" | "contextTokens">;

function getRatesForPrompt(price: ModelPrice, prompt: number): Prices | undefined {
  const rates = [
    price.input_mtok,
    price.cache_read_mtok,
    price.cache_write_mtok,
    price.cache_write_1h_mtok,
    price.output_mtok,
  ];
  const [input, cached, write, writeForHour, output] = rates.map((rate) =>
    typeof rate === "object" ? (rate.tiers.findLast(({ start }) => prompt > start)?.price ?? rate.base) : rate,
  );
  if (input === undefined || output === undefined) return undefined;
  // With no price for cached input, no discount is claimed.
  return { input, cached: cached ?? input, write, writeForHour, output };
}

function toTieredPrices(price: ModelPrice): TieredPrices | undefined {
  const base = getRatesForPrompt(price, 0);
  const above = typeof price.input_mtok === "object" ? price.input_mtok.tiers[0]?.start : undefined;
  const long = above !== undefined && getRatesForPrompt(price, above + 1);
  return base && long ? { ...base, long: { ...long, above } } : base;
}

function getToolFees(price: ModelPrice): TieredPrices["toolFees"] {
  const fees = { web_search: price.web_searches_kcount, file_search: price.storage_searches_kcount };
  const entries = Object.entries(fees).flatMap(([tool, fee]) =>
    typeof fee === "number" ? [[tool, fee] as const] : [],
  );
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/**
 * Fills in the prices and the context size that neither the endpoint nor the guide's table gives. A self-hosted server
 * has no list price. The list is large, so it is loaded only for a model that may be in it.
 */
export async function withListPrices<Metadata extends PriceMetadata>(
  metadata: Metadata,
  model: string,
  provider: ProviderId,
): Promise<Metadata> {
  const { priceListId } = getProvider(provider);
  const providerId = priceListId ?? findModelVendor(model);
  if (metadata.prices || findModel(model) || !providerId) return metadata;
  const row = findVendorModel(model);
  const fastFactor = row?.fastPriceFactor;
  if (row?.prices)
    return { ...metadata, prices: { ...row.prices, fastFactor }, pricesFrom: `${row.source.name}, ${row.source.date}` };
  // Prices that could not be downloaded are unknown, which must not lose a reply.
  const list = await import("@pydantic/genai-prices").catch(() => undefined);
  // A gateway puts the maker's name before the slug.
  const slug = priceListId ? model : model.replace(/^.*\//, "");
  const found = list?.calcPrice({}, slug, { providerId });
  const prices = found ? toTieredPrices(found.model_price) : undefined;
  if (!found || !prices) return metadata;
  const tierEntries = SERVICE_TIERS.flatMap((tier) => {
    const isListed = found.model.price_variants?.some(({ when }) => when.service_tier === tier);
    const variant = isListed && list?.calcPrice({}, slug, { providerId, priceContext: { service_tier: tier } });
    return variant ? [[tier, toTieredPrices(variant.model_price)] as const] : [];
  });
  const serviceTiers = tierEntries.length > 0 ? Object.fromEntries(tierEntries) : undefined;
  return {
    ...metadata,
    prices: { ...prices, fastFactor, serviceTiers, toolFees: getToolFees(found.model_price) },
    pricesFrom: PRICE_LIST.from,
    contextTokens: metadata.contextTokens ?? found.model.context_window,
  };
}
