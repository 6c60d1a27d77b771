import type { ReactNode } from "react";
import { Icon } from "@/components/ui/icon";
import { PageLink } from "./page-link";
import type { PagePath } from "./pages";

interface NextStageProps {
  stage: "decide" | "apply" | "verify" | "share";
  /** What the stage does for the user. */
  summary: string;
  /** The page that `children` names. Without it, `children` is the stage's button. */
  href?: PagePath;
  onClick?(): void;
  children: ReactNode;
}

/** Ends a page by offering the next stage of the path: learn, decide, apply, verify, share. */
export function NextStage({ stage, summary, href, onClick, children }: NextStageProps): ReactNode {
  return (
    <div
      role="group"
      aria-label="Next stage"
      className="card flex flex-wrap items-center gap-x-4 gap-y-2 px-3 py-2.5 text-base"
    >
      <p className="grow basis-48 text-muted">
        <b className="font-semibold text-ink">Next: {stage}.</b> {summary}
      </p>
      {href ? (
        <PageLink href={href} onClick={onClick} className="link flex min-h-6 items-center font-medium">
          {children} <Icon name="right" />
        </PageLink>
      ) : (
        children
      )}
    </div>
  );
}
