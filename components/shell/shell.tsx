"use client";

import { useEffect, type ReactNode } from "react";
import { STEP_ID } from "@/components/playground/run/run-controls";
import { SaveFailureBanner } from "@/components/playground/saved/save-failure-banner";
import { LinkGate } from "@/components/share/link-gate";
import { CrashBoundary } from "@/components/ui/pane";
import { bootApp, preloadResources } from "@/lib/features/boot";
import { Notifications } from "./notifications";
import { TaskProgressBar } from "./task-progress-bar";
import { TopBar } from "./top-bar";

const findClickedControl = ({ target }: MouseEvent): Element | null =>
  target instanceof Element ? target.closest("button, a") : null;

/** Suppresses the second click of a double click if it targets a different control than the first. */
export function guardDoubleClicks(): () => void {
  let pressed: Element | null = null;
  function onClick(event: MouseEvent): void {
    const control = findClickedControl(event);
    if (event.detail === 1) pressed = control;
    if (event.detail < 2 || !control || control === pressed) return;
    event.preventDefault();
    event.stopPropagation();
  }
  addEventListener("click", onClick, true);
  return () => removeEventListener("click", onClick, true);
}

if (typeof window !== "undefined") preloadResources();

/** Leaves the URL unchanged, since the fragment may contain a share link. */
function SkipLink(): ReactNode {
  return (
    <nav aria-label="Shortcut" className="hidden group-has-[#step]/shell:contents">
      <a
        href={`#${STEP_ID}`}
        onClick={(event) => (event.preventDefault(), document.getElementById(STEP_ID)?.focus())}
        className="card fixed top-2 left-2 z-50 px-3 py-1.5 font-medium not-focus:-translate-y-20"
      >
        Skip to Step
      </a>
    </nav>
  );
}

export function Shell({ children }: { children: ReactNode }): ReactNode {
  useEffect(bootApp, []);
  useEffect(guardDoubleClicks, []);
  return (
    <div data-shell className="group/shell flex h-dvh flex-col">
      <SkipLink />
      <TopBar />
      <TaskProgressBar />
      <main className="relative flex min-h-0 flex-1 flex-col">
        <SaveFailureBanner />
        <CrashBoundary name="This page">
          <LinkGate>{children}</LinkGate>
        </CrashBoundary>
      </main>
      <Notifications />
    </div>
  );
}
