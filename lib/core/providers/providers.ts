import { asObject, asString, type JsonValue } from "@/lib/core/json/value";
import { SURFACE_IDS, type SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { anthropic } from "./anthropic";
import { baseten, GUIDE_MODELS } from "./baseten";
import { openai } from "./openai";
import type { Family, Model, Provider, Restriction, VendorModel } from "./provider";
import { azure, bedrock, gateway, openrouter, sglang, vertex, vllm } from "./third-party-providers";
import type { Quirks } from "@/lib/core/surfaces/surface";

const PROVIDERS = {
  baseten,
  anthropic,
  openai,
  bedrock,
  vertex,
  azure,
  openrouter,
  vllm,
  sglang,
  gateway,
} satisfies Record<string, Provider>;

export type ProviderId = keyof typeof PROVIDERS;
export const PROVIDER_IDS = Object.keys(PROVIDERS) as [ProviderId, ...ProviderId[]];

/** The provider whose guide the simulator follows, and whose rules apply if no provider can be inferred. */
export const DEFAULT_PROVIDER: ProviderId = "baseten";

/** A document may name a provider that this version lacks; that is treated as "gateway". */
export function toProviderId(id: string): ProviderId {
  return PROVIDER_IDS.find((providerId) => providerId === id) ?? "gateway";
}

export function getProvider(id: string): Provider {
  return PROVIDERS[toProviderId(id)];
}

/** Whether `providerIds` has `id`, or the provider whose rules it follows. */
export function includesProvider(providerIds: readonly string[], id: string): boolean {
  return providerIds.includes(id) || providerIds.includes(getProvider(id).follows ?? id);
}

/** Omits each provider that `includesProvider` finds through another one in `providerIds`. */
export function omitFollowers(providerIds: readonly ProviderId[]): ProviderId[] {
  return providerIds.filter((id) => !providerIds.some((other) => other === getProvider(id).follows));
}

/** The guide's table. Each provider's own choice is its `models`. */
export const MODELS: readonly Model[] = GUIDE_MODELS;

const NAMED_MODELS = [...new Set(Object.values(PROVIDERS).flatMap(({ models }) => models))];

export function findModel(slug: string | undefined): Model | undefined {
  return MODELS.find((candidate) => candidate.slug === slug);
}

export function getModelName(slug: string): string {
  const model = findModel(slug) ?? findVendorModel(slug);
  return model?.slug === slug ? model.name : slug;
}

/** The provider whose own model a slug names, such as Anthropic for any Claude. */
export function findModelVendor(slug: string | undefined): ProviderId | undefined {
  return PROVIDER_IDS.find((id) => getProvider(id).findModel?.(slug ?? ""));
}

export function findVendorModel(slug: string | undefined): VendorModel | undefined {
  return getServingProvider(slug).findModel?.(slug ?? "");
}

export function hasRestriction(slug: string | undefined, restriction: Restriction): boolean {
  return findVendorModel(slug)?.rejects.includes(restriction) ?? false;
}

/**
 * The provider whose templates, cache and request fields apply to `slug`: its vendor, since a gateway only relays to
 * it.
 */
export function getServingProvider(slug: string | undefined, provider: string = DEFAULT_PROVIDER): Provider {
  return getProvider(findModelVendor(slug) ?? provider);
}

/** The surfaces on which a model's vendor serves it, best first. */
export function getModelSurfaces(slug: string): readonly SurfaceId[] {
  return getServingProvider(slug).surfaces ?? SURFACE_IDS;
}

/** The Claude and GPT models that are offered beside the guide's. */
export const VENDOR_MODEL_SLUGS: readonly string[] = NAMED_MODELS.map(({ slug }) => slug).filter(findModelVendor);

/** An unlisted model is counted as the family that its slug names, or else as GLM. */
export function getModelFamily(slug: string | undefined): Family {
  const vendorFamily = findVendorModel(slug)?.family;
  if (vendorFamily) return vendorFamily;
  if (/kimi/i.test(slug ?? "")) return "kimi";
  return /deepseek/i.test(slug ?? "") ? "deepseek" : "glm";
}

/** What is known of where a request went. */
export interface ProviderHints {
  url?: string;
  /** Defaults to `body.model`. */
  model?: string;
  body?: JsonValue;
}

/** A loopback host is a recorder, a relay or the simulator, so it does not identify the provider. */
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

const findProviderByPattern = (patternKey: "urls" | "slugs", text: string): ProviderId | undefined =>
  PROVIDER_IDS.find((id) => getProvider(id)[patternKey]?.test(text));

/** Infers the provider of another client's request from `url`, else the `model` slug, else `body`. */
export function inferProvider({ url = "", body, model = asString(asObject(body)?.model) }: ProviderHints): ProviderId {
  const { hostname: host = "", pathname = url } = URL.parse(url) ?? {};
  const matchedProvider = findProviderByPattern("urls", host + pathname) ?? findProviderByPattern("slugs", model ?? "");
  if (matchedProvider) return matchedProvider;
  if (asObject(body)?.anthropic_version !== undefined) return "anthropic";
  return host === "" || LOOPBACK.test(host) ? DEFAULT_PROVIDER : "gateway";
}

/** Quirks depend only on `slug`, so that a request is the same on the provider, a gateway and the simulator. */
export const getQuirks = (slug: string | undefined): Quirks | undefined => getServingProvider(slug).quirks;
