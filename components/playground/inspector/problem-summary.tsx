import type { ReactNode } from "react";
import { Icon } from "@/components/ui/icon";
import { formatPlural } from "@/lib/core/util/numbers";
import type { Inspection } from "@/lib/features/playground/inspector/inspect-request";
import { useInspector } from "@/lib/features/playground/inspector/inspector-store";

/** A button that shows the problem counts and toggles the problem list. */
export function ProblemSummary({ inspection: { problems, counts } }: { inspection: Inspection }): ReactNode {
  const isProblemListOpen = useInspector((state) => state.isProblemListOpen);
  const hasSeverity = (expectedSeverity: string): boolean =>
    problems.some(({ severity, elsewhere }) => severity === expectedSeverity && !elsewhere);
  const colorClass = hasSeverity("error")
    ? "text-bad"
    : hasSeverity("warning")
      ? "text-warn"
      : counts.protocol > 0
        ? "text-info"
        : "text-good";
  return (
    <button
      type="button"
      aria-expanded={isProblemListOpen}
      className={`flex min-h-6 min-w-0 items-center gap-1 rounded-sm ${colorClass}`}
      onClick={() => useInspector.setState({ isProblemListOpen: !isProblemListOpen })}
    >
      <Icon name={counts.protocol + counts.catalog > 0 ? "warning" : "check"} />
      <span aria-live="polite" className="truncate">
        {counts.protocol > 0 ? formatPlural(counts.protocol, "protocol problem") : "No protocol problems"}
        {counts.catalog > 0 && ` · ${formatPlural(counts.catalog, "problem")} in tools`}
      </span>
      <Icon name="down" className={`text-muted ${isProblemListOpen ? "" : "rotate-180"}`} />
    </button>
  );
}
