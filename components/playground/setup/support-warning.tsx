import type { ReactNode } from "react";
import { Callout } from "@/components/ui/badge";
import type { UnsupportedReason } from "@/lib/core/methods/method";
import { getBestMethodId, METHODS } from "@/lib/core/methods/methods";
import { getModelName } from "@/lib/core/providers/providers";
import type { Target } from "@/lib/core/providers/target";
import { SURFACE_NAMES } from "@/lib/core/surfaces/surface-ids";
import { changeSetup } from "@/lib/features/playground/run/setup-actions";

const EVIDENCE = {
  usage: "The endpoint's own token count shows it.",
  probe: "Your probe of this endpoint found it.",
  table: "",
};

interface SupportWarningProps {
  model: string;
  target: Target;
  unsupportedReason: UnsupportedReason;
  /** The names of the surfaces on which the method works. */
  supportedSurfaces: string[];
}

export default function SupportWarning({
  model,
  target,
  unsupportedReason,
  supportedSurfaces,
}: SupportWarningProps): ReactNode {
  const best = getBestMethodId(target);
  return (
    <Callout tone="warn">
      <p>
        <b className="font-semibold">
          {getModelName(model)} on {SURFACE_NAMES[target.surface]}: {unsupportedReason.label.toLowerCase()}.
        </b>{" "}
        {unsupportedReason.effect} {unsupportedReason.fromSupport && EVIDENCE[target.supportFrom]}{" "}
        {supportedSurfaces.length > 0 && `It works on ${supportedSurfaces.join(" and ")}. `}
        {!unsupportedReason.unverified && !METHODS[best].getUnsupportedReason(target) && (
          <button className="link" title={METHODS[best].summary} onClick={() => changeSetup({ model, method: best })}>
            Use the {METHODS[best].name} method
          </button>
        )}
      </p>
    </Callout>
  );
}
