import type { ReactNode } from "react";
import { useIsFirstScreen } from "@/components/shell/first-screen";
import { Button } from "@/components/ui/button";
import { changeView, usePlayground } from "@/lib/browser/persistence/playground-store";
import { openImport } from "@/lib/features/share/import-store";
import { passFocusToStep } from "./run-controls";

/** The introduction shown until the first request. An example has its own note instead. */
export function Welcome(): ReactNode {
  const untouched = usePlayground(({ playground }) => playground.runs.length === 1 && !playground.example);
  const isFirstScreen = useIsFirstScreen();
  if (!untouched) return null;
  return (
    <div className="flex flex-col gap-1.5 px-3 pt-1.5 pb-2">
      <p className="text-[17px] leading-6 font-semibold tracking-tight text-balance sm:text-[19px]">
        Load a tool only when the model needs it
      </p>
      <p className="text-muted">
        A model usually reads every tool’s schema with every request. With deferred loading, it searches for the tools
        that it needs and reads only those.
      </p>
      <p>
        Press <b className="font-semibold">Step</b> below to send the first request.
      </p>
      {/* The embed has neither dialog. */}
      {isFirstScreen && (
        <div ref={passFocusToStep} className="hidden flex-wrap gap-2 py-1 in-data-shell:flex">
          <Button aria-haspopup="dialog" onClick={() => changeView({ present: 0 })}>
            Take the guided tour
          </Button>
          <Button aria-haspopup="dialog" onClick={() => openImport()}>
            Use your own tools
          </Button>
        </div>
      )}
    </div>
  );
}
