import { SURFACE_IDS, type SurfaceId } from "@/lib/core/surfaces/surface-ids";
import {
  isSimulatedServer,
  LOCAL_MODEL_ID,
  SIMULATOR_ID,
  type CachePolicy,
  type Family,
  type TieredPrices,
} from "./provider";
import {
  findModel,
  findModelVendor,
  getModelFamily,
  getProvider,
  getServingProvider,
  MODELS,
  toProviderId,
  VENDOR_MODEL_SLUGS,
  type ProviderId,
} from "./providers";
import type { ListedModel } from "./read-model-list";
import type { ProbedSupport, Support } from "./support";

/** The metadata of one model on one endpoint. A turn stores a snapshot of it when it is sent. */
export interface TargetMetadata {
  /** A provider's id. */
  provider: string;
  /** What a probe of the endpoint found. */
  probed?: ProbedSupport;
  /** A local model behind the simulator, which implements deferral for it on every surface. */
  localModel?: true;
  prices?: TieredPrices;
  pricesFrom?: string;
  contextTokens?: number;
}

/** A provider, a model and a surface, with all that follows from them. */
export interface Target extends Omit<TargetMetadata, "probed"> {
  provider: ProviderId;
  model: string;
  surface: SurfaceId;
  family: Family;
  cache: CachePolicy;
  support: Support;
  /** The best evidence for `support`: an endpoint's reported usage, a probe of it, or the provider's table. */
  supportFrom: "usage" | "probe" | "table";
}

/** What is known of an endpoint now. */
export interface EndpointMetadata {
  id: string;
  name: string;
  provider: ProviderId;
  /** Its `/v1/models`, once it has answered. */
  listed?: readonly ListedModel[];
  probed?: readonly { model: string; surface: SurfaceId; verdict: ProbedSupport }[];
}

/** The slugs to choose from: the endpoint's own list, or else its provider's. */
export function getEndpointSlugs({ id, provider, listed }: EndpointMetadata): string[] {
  if (id === SIMULATOR_ID) return [...MODELS.map(({ slug }) => slug), ...VENDOR_MODEL_SLUGS];
  if (id === LOCAL_MODEL_ID) return listed?.map(({ slug }) => slug) ?? [];
  const { models } = getProvider(provider);
  return (listed ?? (models.length > 0 ? models : MODELS)).map(({ slug }) => slug);
}

function resolveEndpointProvider({ id, provider }: EndpointMetadata, model: string): ProviderId {
  return (id === SIMULATOR_ID && findModelVendor(model)) || provider;
}

/** Returns `model` and `surface` if they support deferral on `endpoint`, or else the nearest pair that does. */
export function selectDeferringModel(
  endpoint: EndpointMetadata,
  model: string,
  surface: SurfaceId,
): Pick<Target, "model" | "surface"> {
  if (endpoint.id === LOCAL_MODEL_ID) {
    const slugs = getEndpointSlugs(endpoint);
    return { model: slugs.includes(model) ? model : (slugs[0] ?? model), surface };
  }
  const { models } = getProvider(resolveEndpointProvider(endpoint, model));
  const offered = models.map(({ slug }) => slug).filter((slug) => getEndpointSlugs(endpoint).includes(slug));
  const choices = [model, ...offered, ...getEndpointSlugs(endpoint)].flatMap((slug) =>
    [surface, ...SURFACE_IDS].map((id) => ({ model: slug, surface: id })),
  );
  // A provider that serves other vendors' models may have this one, and the user may be demonstrating a failure.
  const retainsSelection =
    models.length === 0 || (findModelVendor(model) === undefined && findModelVendor(models[0]?.slug) === undefined);
  const workingChoice = retainsSelection
    ? undefined
    : choices.find((each) => resolveEndpointTarget(endpoint, each.model, each.surface).support === "works");
  return workingChoice ?? { model, surface };
}

/** The endpoint's model list takes precedence over the built-in table. */
export function getTargetMetadata(endpoint: EndpointMetadata, model: string, surface: SurfaceId): TargetMetadata {
  const listed = endpoint.listed?.find(({ slug }) => slug === model);
  const builtInModel = findModel(model);
  return {
    provider: resolveEndpointProvider(endpoint, model),
    localModel: endpoint.id === LOCAL_MODEL_ID || undefined,
    probed: endpoint.probed?.find((cell) => cell.model === model && cell.surface === surface)?.verdict,
    prices: listed?.prices ?? builtInModel?.prices,
    pricesFrom: listed?.prices ? (listed.pricesFrom ?? `${endpoint.name}'s model list`) : builtInModel?.pricesFrom,
    contextTokens: listed?.contextTokens ?? builtInModel?.contextTokens,
  };
}

/** The built-in table supplies defaults for the fields that `metadata` omits. */
export function createTarget(model: string, surface: SurfaceId, metadata: TargetMetadata): Target {
  const builtInModel = findModel(model);
  return {
    provider: toProviderId(metadata.provider),
    model,
    surface,
    family: getModelFamily(model),
    cache: getServingProvider(model, metadata.provider).getCachePolicy(model),
    localModel: metadata.localModel,
    support:
      metadata.probed ?? (metadata.localModel ? "works" : getProvider(metadata.provider).getSupport(model, surface)),
    supportFrom: metadata.probed ? "probe" : "table",
    prices: metadata.prices ?? builtInModel?.prices,
    pricesFrom: metadata.prices ? metadata.pricesFrom : builtInModel?.pricesFrom,
    contextTokens: metadata.contextTokens ?? builtInModel?.contextTokens,
  };
}

export function resolveEndpointTarget(endpoint: EndpointMetadata, model: string, surface: SurfaceId): Target {
  const target = createTarget(model, surface, getTargetMetadata(endpoint, model, surface));
  // The simulator serves only the models that a table covers, or that the local server lists.
  const isUnknown =
    endpoint.id === LOCAL_MODEL_ID
      ? endpoint.listed?.every(({ slug }) => slug !== model)
      : target.support === "unverified";
  return isSimulatedServer(endpoint.id) && isUnknown ? { ...target, support: "not-served" } : target;
}

/** The target for `model` on a surface where deferral works, or else on one that serves it. Prefers `surface`. */
export function resolveServedTarget(endpoint: EndpointMetadata, model: string, surface: SurfaceId): Target {
  const preferred = resolveEndpointTarget(endpoint, model, surface);
  const targets = [preferred, ...SURFACE_IDS.map((id) => resolveEndpointTarget(endpoint, model, id))];
  const served = targets.filter(({ support }) => support !== "not-served");
  return served.find(({ support }) => support === "works") ?? served[0] ?? preferred;
}

/** Whether `defer_loading` keeps a schema out of this target's prompt. */
export function readsFlag({ provider, surface, support }: Target): boolean {
  return getProvider(provider).flagOn.includes(surface) && support !== "ignores";
}
