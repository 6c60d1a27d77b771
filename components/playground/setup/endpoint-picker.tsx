import type { ReactNode } from "react";
import { SelectField } from "@/components/ui/field";
import {
  getReadiness,
  getSelectedEndpoint,
  SIMULATOR,
  useEndpoints,
  type Readiness,
} from "@/lib/browser/backend/endpoint-store";
import { chooseEndpoint } from "@/lib/features/playground/run/setup-actions";

const SUFFIXES: Record<Readiness, string> = {
  ready: "",
  "no-key": " (no key)",
  off: " (no access token)",
  locked: " (locked)",
  rejected: " (key rejected)",
};

export function EndpointPicker(): ReactNode {
  const state = useEndpoints();
  return (
    <SelectField
      label="Endpoint"
      inline
      collapsibleLabel
      value={getSelectedEndpoint(state).id}
      onChange={(value) => void chooseEndpoint(value)}
    >
      {[SIMULATOR, ...(state.status?.endpoints ?? [])].map((endpoint) => (
        <option key={endpoint.id} value={endpoint.id}>
          {endpoint.name + SUFFIXES[getReadiness(state, endpoint)]}
        </option>
      ))}
      {state.status?.endpoints.every(({ hasKey }) => !hasKey) && (
        <optgroup label="To add one, start Deferlab with" disabled>
          <option>--local-model URL</option>
          <option>--endpoint anthropic</option>
          <option>--endpoint openai</option>
          <option>--endpoint URL</option>
        </optgroup>
      )}
    </SelectField>
  );
}
