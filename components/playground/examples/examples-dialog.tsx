import { usePathname, useRouter } from "next/navigation";
import { useState, type ReactNode } from "react";
import { Callout } from "@/components/ui/badge";
import { Dialog } from "@/components/ui/dialog";
import { createEndpointSender, selectEndpoint } from "@/lib/browser/backend/endpoint-store";
import { openPlayground } from "@/lib/browser/persistence/playground-store";
import { getModelName } from "@/lib/core/providers/providers";
import { createSetup } from "@/lib/core/run/setup";
import { SURFACE_NAMES } from "@/lib/core/surfaces/surface-ids";
import { SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import { getErrorMessage } from "@/lib/core/util/result";
import { createExamplePlayground } from "@/lib/features/playground/examples/create-example-playground";
import {
  EXAMPLE_GROUPS,
  PLAYGROUND_EXAMPLES,
  type PlaygroundExample,
} from "@/lib/features/playground/examples/playground-examples";
import { useInspector } from "@/lib/features/playground/inspector/inspector-store";

function ExampleCard({
  entry,
  opening,
  onOpen,
}: {
  entry: PlaygroundExample;
  opening: boolean;
  onOpen(): void;
}): ReactNode {
  const { model, surface } = createSetup("", entry.setup);
  return (
    <li className="card relative flex flex-col gap-1 p-3 hover:border-edge hover:bg-sunken">
      <button type="button" onClick={onOpen} className="text-left font-semibold after:absolute after:inset-0">
        {entry.title}
      </button>
      <p className="flex-1">{entry.summary}</p>
      <p className="text-sm text-muted">
        {opening ? "Opening…" : `${getModelName(model)} · ${SURFACE_NAMES[surface]}`}
      </p>
    </li>
  );
}

export default function ExamplesDialog({ onClose }: { onClose(): void }): ReactNode {
  const [router, path] = [useRouter(), usePathname()];
  const [state, setState] = useState<{ opening?: string; error?: string }>({});

  async function openExample(entry: PlaygroundExample): Promise<void> {
    if (state.opening) return;
    setState({ opening: entry.id });
    try {
      const playground = await createExamplePlayground(entry, createEndpointSender(SIMULATOR_ID));
      // An example's note describes the simulator's behavior, and running it should cost nothing.
      void selectEndpoint(SIMULATOR_ID);
      openPlayground(playground);
      // The notes of these examples refer to a fix in the problem list.
      useInspector.setState({ isProblemListOpen: entry.mistake !== undefined });
      if (path !== "/") router.push("/");
      onClose();
    } catch (error) {
      setState({ error: getErrorMessage(error) });
    }
  }

  return (
    <Dialog title="Examples" size="large" onClose={onClose}>
      <p className="text-muted">
        Each opens as a new playground on the simulator, with a note on what to look for. Your own work stays saved.
      </p>
      {state.error && <Callout tone="bad">{state.error}</Callout>}
      {EXAMPLE_GROUPS.map((group) => (
        <section key={group}>
          <h3 className="mb-2 font-medium text-muted">{group}</h3>
          <ul className="grid grid-cols-[repeat(auto-fill,minmax(14rem,1fr))] gap-2">
            {PLAYGROUND_EXAMPLES.filter((entry) => entry.group === group).map((entry) => (
              <ExampleCard
                key={entry.id}
                entry={entry}
                opening={state.opening === entry.id}
                onOpen={() => void openExample(entry)}
              />
            ))}
          </ul>
        </section>
      ))}
    </Dialog>
  );
}
