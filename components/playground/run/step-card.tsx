import type { ReactNode } from "react";
import { useIsFirstScreen } from "@/components/shell/first-screen";
import { changeView } from "@/lib/browser/persistence/playground-store";
import { passFocusToStep } from "./run-controls";

interface StepCardProps {
  turnIndex: number;
  title: string;
  /** Statistics shown to the right of the title. */
  aside: ReactNode;
  selected: boolean;
  unsent?: boolean;
  children: ReactNode;
}

/** A request's card. Clicking it shows that request in the inspector. */
export function StepCard({ turnIndex, title, aside, selected, unsent, children }: StepCardProps): ReactNode {
  // The only card is always selected.
  const Title = useIsFirstScreen() ? "p" : "button";
  const ring = selected ? (unsent ? "border-ink" : "border-ink ring-1 ring-ink") : "hover:border-edge";
  return (
    <article
      ref={passFocusToStep}
      aria-label={`Turn ${turnIndex + 1}`}
      onClick={(event) => !(event.target as Element).closest("[data-action]") && changeView({ selected: turnIndex })}
      className={`group rounded-[10px] border py-2 pr-3 pl-3 ${unsent ? "border-dashed border-edge" : "bg-surface"} ${ring}`}
    >
      <div className="flex flex-wrap items-center justify-between gap-x-3">
        <Title
          aria-current={selected || undefined}
          className="flex items-center gap-2 rounded-md py-0.5 text-left font-semibold"
        >
          <span
            className={`grid h-5 min-w-5 shrink-0 place-items-center rounded-full px-1 text-xs ${unsent ? "border border-edge bg-surface text-muted" : "bg-ink text-surface"}`}
          >
            {turnIndex + 1}
          </span>
          {title}
        </Title>
        <p key={typeof aside === "string" ? aside : undefined} className="ml-7 text-sm text-muted tabular-nums">
          {aside}
        </p>
      </div>
      <div className="flex flex-col gap-1 pl-7">{children}</div>
    </article>
  );
}
