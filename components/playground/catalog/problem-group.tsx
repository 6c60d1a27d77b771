import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import type { Problem } from "@/lib/core/catalog/problems/problem";
import { toPointer } from "@/lib/core/json/value";
import { getProvider } from "@/lib/core/providers/providers";
import { formatCount } from "@/lib/core/util/numbers";
import { applyFix } from "@/lib/features/playground/catalog/apply-change";
import type { TruncatedList } from "@/lib/features/playground/catalog/catalog-change";
import { openTool } from "@/lib/features/playground/catalog/catalog-store";

const EVIDENCE_NOTES = {
  documented: "This is documented.",
  reported: "Users have reported this.",
  assumed: "This is an assumption.",
};

interface ProblemGroupProps {
  group: TruncatedList<Problem>;
  /** Omits the tool name, for use in that tool's dialog. */
  inTool?: boolean;
  disabled: boolean;
  onMore?(): void;
}

/** The problems of one rule, listed under their common effect. */
export function ProblemGroup({ group: { items, total }, inTool, disabled, onMore }: ProblemGroupProps): ReactNode {
  if (!items[0]) return null;
  const { rule, severity, effect, providers, grade: evidenceLevel } = items[0];
  const names = providers?.map((provider) => getProvider(provider).name).join(" and ") ?? "every provider";
  return (
    <div role="group" aria-label={rule} className="card shrink-0 overflow-hidden text-sm">
      <div className="flex flex-col gap-1 bg-sunken px-2.5 py-2">
        <p className="flex items-center gap-2">
          <Badge tone={severity === "error" ? "bad" : "warn"}>{severity}</Badge>
          <span className="truncate text-base font-semibold">{rule}</span>
          <span className="ml-auto text-muted tabular-nums">{formatCount(total)}</span>
        </p>
        <p>{effect}</p>
        <p className="text-muted">
          Applies to {names}. {EVIDENCE_NOTES[evidenceLevel]}
        </p>
      </div>
      <ul>
        {items.map((problem, index) => (
          <li key={index} className="flex flex-col items-start gap-1 border-t px-2.5 py-2 wrap-anywhere">
            <p className="font-mono">
              {!inTool && (
                <button
                  type="button"
                  aria-haspopup="dialog"
                  className="link mr-2 min-h-6 text-left"
                  onClick={() => openTool(problem.tool ?? "")}
                >
                  {problem.tool?.slice(0, 200)}
                </button>
              )}
              <span className="text-muted">
                {toPointer(problem.path.slice(2)).replace(/^\/parameters\b/, "/inputSchema")}
              </span>
            </p>
            <p>{problem.message}</p>
            {problem.fix && (
              <Button
                small
                disabled={disabled}
                className="max-w-full"
                onClick={() => applyFix(`Fixed ${problem.tool}.`, problem)}
              >
                <span className="truncate">{problem.fix}</span>
              </Button>
            )}
          </li>
        ))}
      </ul>
      {total > items.length && (
        <p className="flex items-center justify-between border-t px-2.5 py-1 text-muted">
          {formatCount(total - items.length)} more
          {onMore && (
            <Button small look="quiet" onClick={onMore}>
              Show more
            </Button>
          )}
        </p>
      )}
    </div>
  );
}
