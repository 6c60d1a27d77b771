import { useState, type ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { SelectField } from "@/components/ui/field";
import { useEndpointMetadata } from "@/lib/browser/backend/endpoint-store";
import { useRun } from "@/lib/browser/persistence/playground-store";
import { findModelVendor, getModelName } from "@/lib/core/providers/providers";
import { SUPPORT, type Support } from "@/lib/core/providers/support";
import { getEndpointSlugs, resolveEndpointTarget } from "@/lib/core/providers/target";
import { SURFACE_IDS, SURFACE_NAMES } from "@/lib/core/surfaces/surface-ids";
import { useEditedModel } from "@/lib/features/playground/run/run-snapshot-store";
import { changeSetup } from "@/lib/features/playground/run/setup-actions";

const CUSTOM_SLUG_OPTION = "";

export function ModelPicker(): ReactNode {
  const model = useRun(({ setup }) => setup.model);
  const surface = useRun(({ setup }) => setup.surface);
  const edited = useEditedModel();
  const endpoint = useEndpointMetadata();
  const [typing, setTyping] = useState(false);
  const slugs = [...new Set([...getEndpointSlugs(endpoint), model])];

  function selectModel(slug: string): void {
    setTyping(slug === CUSTOM_SLUG_OPTION);
    if (slug === CUSTOM_SLUG_OPTION) return;
    // Claude and GPT each support deferral on only one surface.
    const supportedSurface =
      findModelVendor(slug) && SURFACE_IDS.find((id) => resolveEndpointTarget(endpoint, slug, id).support === "works");
    void changeSetup({ model: slug, surface: supportedSurface || surface });
  }
  return (
    <>
      <SelectField label="Model" inline collapsibleLabel className="max-w-64" value={model} onChange={selectModel}>
        {(Object.keys(SUPPORT) as Support[]).map((support) => {
          const group = slugs.filter((slug) => resolveEndpointTarget(endpoint, slug, surface).support === support);
          return (
            group.length > 0 && (
              <optgroup key={support} label={`${SUPPORT[support].label} on ${SURFACE_NAMES[surface]}`}>
                {group.map((slug) => (
                  <option key={slug} value={slug}>
                    {getModelName(slug)}
                  </option>
                ))}
              </optgroup>
            )
          );
        })}
        <option value={CUSTOM_SLUG_OPTION}>Type a slug…</option>
      </SelectField>
      {edited !== undefined && (
        <Badge tone="info" title={edited}>
          <span className="max-w-56 truncate">The edited request uses {getModelName(edited)}</span>
        </Badge>
      )}
      {typing && (
        <form className="flex gap-1.5" action={(form) => selectModel(String(form.get("slug")).trim() || model)}>
          <input
            name="slug"
            aria-label="Slug"
            placeholder="publisher/name"
            autoFocus
            className="input w-52 font-mono text-sm"
          />
          <Button type="submit">Use</Button>
        </form>
      )}
    </>
  );
}
