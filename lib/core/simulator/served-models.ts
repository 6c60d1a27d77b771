import type { JsonObject } from "@/lib/core/json/value";
import { withListPrices } from "@/lib/core/providers/list-prices";
import {
  DEFAULT_PROVIDER,
  findModel,
  findModelVendor,
  getModelSurfaces,
  getProvider,
  MODELS,
} from "@/lib/core/providers/providers";
import { createTarget, type Target, type TargetMetadata } from "@/lib/core/providers/target";
import { SURFACE_NAMES, type SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { fail, ok, type Result } from "@/lib/core/util/result";

/** Resolves `slug` to the target to simulate. A failure is the message of a 404 error. */
export async function resolveServedModel(slug: string, surface: SurfaceId): Promise<Result<Target>> {
  const provider = findModelVendor(slug);
  if (!provider && !findModel(slug)) {
    return fail(`The model ${slug} does not exist. Use one from GET /v1/models, or a Claude or GPT model.`);
  }
  const surfaces = getModelSurfaces(slug);
  if (provider && !surfaces.includes(surface)) {
    const names = surfaces.map((id) => SURFACE_NAMES[id]).join(" and ");
    return fail(`${getProvider(provider).name} serves ${slug} on ${names}, not on ${SURFACE_NAMES[surface]}.`);
  }
  const metadata: TargetMetadata = { provider: provider ?? DEFAULT_PROVIDER };
  return ok(createTarget(slug, surface, await withListPrices(metadata, slug, DEFAULT_PROVIDER)));
}

const formatPricePerToken = (perMillion: number): string => (perMillion / 1e6).toFixed(12).replace(/0+$/, "");

/** Baseten's `GET /v1/models`, with the members that the OpenAI and Anthropic SDKs page by. */
export function listModels(): JsonObject {
  const data = MODELS.map(({ slug, name, prices, contextTokens }) => ({
    id: slug,
    object: "model",
    created: 0,
    owned_by: slug.split("/")[0],
    name,
    context_length: contextTokens,
    pricing: {
      prompt: formatPricePerToken(prices.input),
      completion: formatPricePerToken(prices.output),
      input_cache_read: formatPricePerToken(prices.cached),
    },
  }));
  return { object: "list", data, has_more: false };
}
