import { useId, type ReactNode } from "react";
import { Icon } from "@/components/ui/icon";
import { createLazyComponent } from "@/components/ui/lazy-component";
import { useEndpointMetadata } from "@/lib/browser/backend/endpoint-store";
import { useRun } from "@/lib/browser/persistence/playground-store";
import type { UnsupportedReason } from "@/lib/core/methods/method";
import { METHODS } from "@/lib/core/methods/methods";
import { resolveEndpointTarget, type Target } from "@/lib/core/providers/target";
import { SURFACE_IDS, SURFACE_NAMES, type SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { useEditedModel, useRunSnapshot } from "@/lib/features/playground/run/run-snapshot-store";
import { changeSetup } from "@/lib/features/playground/run/setup-actions";

function SupportIcon({ unsupportedReason }: { unsupportedReason?: UnsupportedReason }): ReactNode {
  if (!unsupportedReason) return <Icon name="check" className="size-3 text-good" />;
  return unsupportedReason.unverified ? (
    <Icon name="question" className="size-3" />
  ) : (
    <Icon name="warning" className="size-3 text-warn" />
  );
}

/**
 * Returns the run's target if it matches `model` and `surface`, since reported usage may have overridden the provider's
 * table.
 */
function useTargets(): (model: string, surface: SurfaceId) => Target {
  const endpoint = useEndpointMetadata();
  const runTarget = useRunSnapshot((state) => state.snapshot?.view.target);
  return (model, surface) =>
    runTarget?.supportFrom === "usage" && runTarget.model === model && runTarget.surface === surface
      ? runTarget
      : resolveEndpointTarget(endpoint, model, surface);
}

export function SurfacePicker(): ReactNode {
  const id = useId();
  const resolveTarget = useTargets();
  const model = useRun(({ setup }) => setup.model);
  const method = useRun(({ setup }) => METHODS[setup.method]);
  const selected = useRun(({ setup }) => setup.surface);
  return (
    <div className="flex items-center gap-2">
      <span id={id} className="text-muted max-sm:sr-only lg:max-xl:sr-only">
        Surface
      </span>
      <div role="radiogroup" aria-labelledby={id} className="flex h-8 rounded-lg border border-edge bg-fill p-0.5">
        {SURFACE_IDS.map((surface) => {
          const unsupportedReason = method.getUnsupportedReason(resolveTarget(model, surface));
          return (
            <label
              key={surface}
              className="relative flex items-center gap-1 rounded-md px-2 max-sm:gap-0.5 max-sm:px-1 max-sm:text-sm whitespace-nowrap text-muted outline-up-front has-checked:bg-surface has-checked:font-medium has-checked:text-ink has-checked:shadow-xs has-focus-visible:outline-2"
            >
              <input
                type="radio"
                name={id}
                value={surface}
                title={
                  unsupportedReason
                    ? `${unsupportedReason.label}. ${unsupportedReason.effect}`
                    : `Works. ${method.summary}`
                }
                checked={surface === selected}
                onChange={() => changeSetup({ surface })}
                className="absolute inset-0 size-full cursor-pointer opacity-0"
              />
              <SupportIcon unsupportedReason={unsupportedReason} />
              {SURFACE_NAMES[surface]}
            </label>
          );
        })}
      </div>
    </div>
  );
}

const SupportWarning = createLazyComponent(() => import("./support-warning"));

/** Explains what will happen when the method is unsupported on the selected model and surface. */
export function SupportNote(): ReactNode {
  const setupModel = useRun(({ setup }) => setup.model);
  const model = useEditedModel() ?? setupModel;
  const surface = useRun(({ setup }) => setup.surface);
  const resolveTarget = useTargets();
  const method = useRun(({ setup }) => METHODS[setup.method]);
  const target = resolveTarget(model, surface);
  const unsupportedReason = method.getUnsupportedReason(target);
  if (!unsupportedReason) return null;
  const supportedSurfaces = SURFACE_IDS.filter(
    (other) => !method.getUnsupportedReason(resolveTarget(model, other)),
  ).map((other) => SURFACE_NAMES[other]);
  return <SupportWarning {...{ model, target, unsupportedReason, supportedSurfaces }} />;
}
