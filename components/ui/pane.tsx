import { Component, type ReactNode } from "react";
import { getErrorMessage } from "@/lib/core/util/result";
import { Button } from "./button";

/** A named region of the main screen. */
export function Pane({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <section aria-label={name} className="@container relative flex size-full min-h-0 min-w-0 flex-col bg-surface">
      <CrashBoundary name={name}>{children}</CrashBoundary>
    </section>
  );
}

export function PaneHeader({ children }: { children: ReactNode }): ReactNode {
  return <div className="flex h-[38px] shrink-0 items-center gap-4 border-b px-3.5">{children}</div>;
}

/** An empty or loading state, which says what to do next. */
export function Empty({ children }: { children: ReactNode }): ReactNode {
  return <div className="m-auto flex max-w-sm flex-col items-center gap-3 p-6 text-center text-muted">{children}</div>;
}

/** Keeps a crash inside one part of the screen. The document lives in the stores, so it is not affected. */
export class CrashBoundary extends Component<{ name: string; children: ReactNode }, { cause?: string }> {
  override state: { cause?: string } = {};

  static getDerivedStateFromError(error: unknown): { cause: string } {
    return { cause: getErrorMessage(error) };
  }

  override render(): ReactNode {
    if (this.state.cause === undefined) return this.props.children;
    return (
      <div role="alert" className="m-auto flex max-w-sm flex-col items-center gap-2 p-6 text-center">
        <p className="font-semibold">{this.props.name} stopped working</p>
        <p className="text-sm wrap-anywhere text-muted">{this.state.cause}</p>
        <p className="text-sm text-muted">Your work is kept. Try again, or reload the page.</p>
        <Button onClick={() => this.setState({ cause: undefined })}>Try again</Button>
      </div>
    );
  }
}
