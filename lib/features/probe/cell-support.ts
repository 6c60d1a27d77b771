import { DEFAULT_METHOD, getBestMethodId, METHODS, type MethodId } from "@/lib/core/methods/methods";
import { getServingProvider } from "@/lib/core/providers/providers";
import { SUPPORT, type Support } from "@/lib/core/providers/support";
import { resolveEndpointTarget, type EndpointMetadata } from "@/lib/core/providers/target";
import { SURFACE_IDS, type SurfaceId } from "@/lib/core/surfaces/surface-ids";
import type { ModelSurfaceCell } from "@/lib/core/transport/probe-result";

export interface CellSupport {
  /** The support on this endpoint, which is also what the playground uses. */
  support: Support;
  /** What the table of the model's own provider says, if that differs from `support`. */
  tableNote?: string;
  /** The other surfaces on which native deferral works, if it is known to fail on this one. */
  workingSurfaces: SurfaceId[];
  /** A method that works here, if native deferral is not known to. */
  alternativeMethod?: MethodId;
}

export function getCellSupport(endpoint: EndpointMetadata, { model, surface }: ModelSurfaceCell): CellSupport {
  const target = resolveEndpointTarget(endpoint, model, surface);
  const { support } = target;
  const provider = getServingProvider(model);
  const documented = provider.getSupport(model, surface);
  const best = getBestMethodId(target);
  const otherSurfaces = support === "works" || support === "unverified" ? [] : SURFACE_IDS;
  return {
    support,
    tableNote:
      documented === support || documented === "unverified"
        ? undefined
        : `${provider.name}’s table: ${SUPPORT[documented].label}`,
    workingSurfaces: otherSurfaces.filter((id) => resolveEndpointTarget(endpoint, model, id).support === "works"),
    alternativeMethod: best === DEFAULT_METHOD || METHODS[best].getUnsupportedReason(target) ? undefined : best,
  };
}
