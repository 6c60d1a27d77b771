"use client";

import { useState, type ReactNode } from "react";
import { CatalogPane, ToolDialogHost } from "@/components/playground/catalog/catalog-pane";
import { ImportHost } from "@/components/playground/import/import-host";
import { InspectorPane } from "@/components/playground/inspector/inspector-pane";
import { RunPane } from "@/components/playground/run/run-pane";
import { SetupBar } from "@/components/playground/setup/setup-bar";
import { TokensPane } from "@/components/playground/tokens/tokens-pane";
import { Pane } from "@/components/ui/pane";
import { TabPanel, Tabs } from "@/components/ui/tabs";
import { useMediaQuery } from "@/components/ui/theme";
import { Split } from "./split";
import { createLazyComponent } from "@/components/ui/lazy-component";
import { usePlayground } from "@/lib/browser/persistence/playground-store";

const ExampleNoteContent = createLazyComponent(() => import("@/components/playground/examples/example-note-content"));

/** Shows the open example's `lookFor` text. */
function ExampleNote(): ReactNode {
  const example = usePlayground(({ playground }) => playground.example);
  return example !== undefined && <ExampleNoteContent example={example} />;
}

const PANES = { Catalog: CatalogPane, Run: RunPane, Inspector: InspectorPane, Tokens: TokensPane };
type PaneName = keyof typeof PANES;

function NamedPane({ name }: { name: PaneName }): ReactNode {
  const Content = PANES[name];
  return (
    <Pane name={name}>
      <Content />
    </Pane>
  );
}

function WideLayout(): ReactNode {
  const right = [
    { id: "inspector", size: 55, minSize: 140, content: <NamedPane name="Inspector" /> },
    { id: "tokens", size: 45, minSize: 120, content: <NamedPane name="Tokens" /> },
  ];
  const columns = [
    { id: "catalog", size: 23.4, minSize: 290, content: <NamedPane name="Catalog" /> },
    { id: "run", size: 37.8, minSize: 340, content: <NamedPane name="Run" /> },
    { id: "details", size: 38.8, minSize: 360, content: <Split name="rows" panels={right} /> },
  ];
  return (
    <div className="min-h-0 flex-1 max-lg:hidden">
      <Split name="columns" panels={columns} />
    </div>
  );
}

function NarrowLayout(): ReactNode {
  const [name, setName] = useState<PaneName>("Run");
  const tabs = (Object.keys(PANES) as PaneName[]).map((id) => ({ id, label: id }));
  return (
    <>
      <TabPanel label="Panes" selected={name}>
        <NamedPane key={name} name={name} />
      </TabPanel>
      <Tabs<PaneName>
        label="Panes"
        tabs={tabs}
        selected={name}
        onSelect={setName}
        className="h-11 shrink-0 border-t px-3 *:flex-1"
      />
    </>
  );
}

export function PlaygroundPage(): ReactNode {
  const wide = useMediaQuery("(min-width: 64rem)", true);
  return (
    <>
      <h1 className="sr-only">Playground</h1>
      <SetupBar />
      <ExampleNote />
      {wide ? <WideLayout /> : <NarrowLayout />}
      <ImportHost />
      <ToolDialogHost />
    </>
  );
}
