import type { ReactNode } from "react";
import { IconButton } from "@/components/ui/button";
import { changePlayground, useRun } from "@/lib/browser/persistence/playground-store";
import { EXAMPLE_CATALOGS } from "@/lib/core/catalog/examples/example-catalogs";
import { PLAYGROUND_EXAMPLES } from "@/lib/features/playground/examples/playground-examples";

export default function ExampleNoteContent({ example }: { example: string }): ReactNode {
  const entry = PLAYGROUND_EXAMPLES.find(({ id }) => id === example);
  const catalog = useRun(({ setup }) => setup.catalog);
  // With another catalog, the note would describe a run that cannot happen.
  if (!entry || catalog !== EXAMPLE_CATALOGS[entry.catalog].textId) return null;
  const dismissNote = (): void => changePlayground((playground) => ({ ...playground, example: undefined }));
  return (
    <div
      role="note"
      aria-label="What to look for"
      className="flex shrink-0 items-start gap-2 border-b bg-info-fill py-1.5 pr-2 pl-4 max-lg:pl-3"
    >
      <p className="flex-1 py-0.5 max-sm:text-sm">
        <b className="font-semibold">{entry.title}.</b> {entry.lookFor}
      </p>
      <IconButton icon="close" small label="Dismiss the note" onClick={dismissNote} />
    </div>
  );
}
