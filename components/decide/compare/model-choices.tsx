import type { ReactNode } from "react";
import { Checkbox } from "@/components/ui/field";
import { useEndpointMetadata } from "@/lib/browser/backend/endpoint-store";
import { useRun } from "@/lib/browser/persistence/playground-store";
import { getModelName } from "@/lib/core/providers/providers";
import { SUPPORT } from "@/lib/core/providers/support";
import { getEndpointSlugs, resolveServedTarget } from "@/lib/core/providers/target";

interface ModelChoicesProps {
  legend: string;
  chosen: string[];
  /** A model that gets no checkbox. */
  excluded?: string;
  onChange(models: string[]): void;
}

export function ModelChoices({ legend, chosen, excluded, onChange }: ModelChoicesProps): ReactNode {
  const { model, surface } = useRun(({ setup }) => setup);
  const endpoint = useEndpointMetadata();
  const slugs = [...new Set([...getEndpointSlugs(endpoint), model, ...chosen])].filter((slug) => slug !== excluded);
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1 font-medium">{legend}</legend>
      <div className="grid max-h-44 gap-x-6 overflow-y-auto sm:grid-cols-[repeat(auto-fill,minmax(14rem,1fr))] rounded-lg border px-2.5 py-1">
        {slugs.map((slug) => {
          const { support } = resolveServedTarget(endpoint, slug, surface);
          const toggleModel = (on: boolean): void =>
            onChange(slugs.filter((other) => (other === slug ? on : chosen.includes(other))));
          return (
            <Checkbox key={slug} checked={chosen.includes(slug)} onChange={toggleModel}>
              <span className="grow truncate">{getModelName(slug)}</span>
              {support !== "works" && <span className="shrink-0 text-xs text-muted">{SUPPORT[support].label}</span>}
            </Checkbox>
          );
        })}
      </div>
    </fieldset>
  );
}
