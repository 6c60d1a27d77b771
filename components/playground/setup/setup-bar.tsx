import { useState, type ReactNode } from "react";
import { GlossaryDialog } from "@/components/shell/more-menu";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { createLazyComponent, DialogButton } from "@/components/ui/lazy-component";
import { SelectField } from "@/components/ui/field";
import { Icon } from "@/components/ui/icon";
import { getReadiness, getSelectedEndpoint, SIMULATOR, useEndpoints } from "@/lib/browser/backend/endpoint-store";
import { getRun, useRun } from "@/lib/browser/persistence/playground-store";
import { METHOD_IDS, METHODS, type MethodId } from "@/lib/core/methods/methods";
import { getModelName } from "@/lib/core/providers/providers";
import { withMethod } from "@/lib/core/run/setup";
import { SURFACE_NAMES } from "@/lib/core/surfaces/surface-ids";
import { LOCAL_MODEL_ID } from "@/lib/core/transport/endpoints";
import { changeSetup } from "@/lib/features/playground/run/setup-actions";
import { EndpointPicker } from "./endpoint-picker";
import { ModelPicker } from "./model-picker";
import { SupportNote, SurfacePicker } from "./surface-picker";

function MethodPicker(): ReactNode {
  const method = useRun(({ setup }) => setup.method);
  return (
    <SelectField
      label="Method"
      inline
      value={method}
      onChange={(value) => changeSetup(withMethod(getRun().setup, value as MethodId))}
    >
      {METHOD_IDS.map((id) => (
        <option key={id} value={id}>
          {METHODS[id].name}
        </option>
      ))}
    </SelectField>
  );
}

/** Explains the selected method, and links to the other terms. */
function MethodNote(): ReactNode {
  const { name, summary } = useRun(({ setup }) => METHODS[setup.method]);
  return (
    <div className="w-full text-sm text-muted lg:order-last lg:-mb-0.5">
      <b className="font-medium text-ink">{name} method.</b> {summary}
      <DialogButton small look="quiet" dialog={GlossaryDialog} className="link -my-1 font-normal text-info!">
        What do these terms mean?
      </DialogButton>
    </div>
  );
}

const EndpointNote = createLazyComponent(() => import("./endpoint-note"));
const SettingsDialog = createLazyComponent(() => import("./settings-dialog"));

export function SetupBar(): ReactNode {
  const endpoint = useEndpoints(getSelectedEndpoint);
  const summary = useRun(({ setup }) => `${getModelName(setup.model)} · ${SURFACE_NAMES[setup.surface]}`);
  // On a narrow screen the pickers would leave no room for the run, so they are collapsed.
  const [expanded, setExpanded] = useState(false);
  const ready = useEndpoints((state) => getReadiness(state, endpoint) === "ready");
  const simulated = endpoint === SIMULATOR;
  const [label, detail] = simulated
    ? ["Simulated: scripted model", ", no API key"]
    : !ready
      ? ["Not ready"]
      : endpoint.id === LOCAL_MODEL_ID
        ? ["Real model", ", simulated server and usage"]
        : ["Live", ": requests are billed to your key"];
  return (
    <div className="shrink-0 border-b bg-sunken">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1.5 px-4 py-[7px] max-lg:px-3">
        <Button
          aria-expanded={expanded}
          onClick={() => setExpanded(!expanded)}
          className="max-w-fit min-w-0 flex-1 max-sm:px-2 max-sm:text-sm lg:hidden"
        >
          <span className="truncate">{summary}</span>
          <Icon name="down" />
        </Button>
        <div
          className={`flex-wrap items-center gap-x-3 gap-y-1.5 max-lg:order-last max-lg:w-full max-lg:has-[dialog]:flex lg:contents ${expanded ? "flex" : "hidden"}`}
        >
          <EndpointPicker />
          <ModelPicker />
          <SurfacePicker />
          <MethodPicker />
          <DialogButton
            dialog={SettingsDialog}
            title="System prompt, tool index, search, output cap and reasoning effort"
          >
            <Icon name="sliders" /> Settings
          </DialogButton>
          <MethodNote />
        </div>
        <Badge tone={simulated ? "warn" : ready ? "good" : "plain"} className="ml-auto">
          <span>
            {label}
            <span className={simulated ? "max-[1400px]:sr-only" : "max-sm:sr-only"}>{detail}</span>
          </span>
        </Badge>
      </div>
      <div className="flex flex-col gap-1.5 px-4 pb-2 empty:hidden max-lg:px-3">
        {!ready && <EndpointNote />}
        <SupportNote />
      </div>
    </div>
  );
}
