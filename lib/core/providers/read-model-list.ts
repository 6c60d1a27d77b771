import { tryParseJson } from "@/lib/core/json/parse-json";
import { asArray, asCount, asObject, asString, isObject, type JsonValue } from "@/lib/core/json/value";
import type { Prices } from "./provider";

/** A model as an endpoint's `/v1/models` lists it. */
export interface ListedModel {
  slug: string;
  contextTokens?: number;
  prices?: Prices;
  /** Who gave the prices, where the endpoint did not. */
  pricesFrom?: string;
}

function readPrices(value: JsonValue | undefined): Prices | undefined {
  const [input, output, cached] = ["prompt", "completion", "input_cache_read"].map((field) => {
    const perToken = asCount(asObject(value)?.[field]);
    return perToken === undefined ? undefined : Number((perToken * 1e6).toPrecision(10));
  });
  // With no price for cached input, no discount is claimed.
  return input === undefined || output === undefined ? undefined : { input, output, cached: cached ?? input };
}

export function readModelList(text: string): ListedModel[] {
  const entries = asArray(asObject(tryParseJson(text))?.data).filter(isObject);
  const models = entries.flatMap((entry): ListedModel[] => {
    const slug = asString(entry.id);
    const contextTokens = asCount(entry.context_length ?? entry.max_model_len ?? entry.max_input_tokens);
    return slug ? [{ slug, contextTokens, prices: readPrices(entry.pricing) }] : [];
  });
  return [...new Map(models.map((model) => [model.slug, model])).values()];
}
