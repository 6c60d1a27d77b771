import type { ReactNode } from "react";
import { Icon } from "@/components/ui/icon";
import { formatImportWarning, type ImportWarning } from "@/lib/core/catalog/problems/problem";
import { formatCount } from "@/lib/core/util/numbers";
import type { TruncatedList } from "@/lib/features/playground/catalog/catalog-change";

const SEVERITY_COLORS = { error: "text-bad", warning: "text-warn", info: "text-muted" };

export function ImportWarningList({
  label,
  notices: { items, total },
}: {
  label: string;
  notices: TruncatedList<ImportWarning>;
}): ReactNode {
  if (total === 0) return null;
  return (
    <div className="flex flex-col gap-1.5 text-sm">
      <p className="font-medium">
        {label} <span className="font-normal text-muted tabular-nums">{formatCount(total)}</span>
      </p>
      <ul aria-label={label} tabIndex={0} className="flex max-h-40 flex-col gap-1 overflow-y-auto">
        {items.map((warning, index) => (
          <li
            key={index}
            className="flex shrink-0 gap-1.5 wrap-anywhere [contain-intrinsic-size:auto_18px] [content-visibility:auto]"
          >
            <Icon
              name={warning.severity === "info" ? "check" : "warning"}
              className={`mt-0.5 ${SEVERITY_COLORS[warning.severity]}`}
            />
            {formatImportWarning(warning).slice(0, 600)}
          </li>
        ))}
        {total > items.length && (
          <li className="text-muted">
            Run <code>deferlab check</code> to list the other {formatCount(total - items.length)}.
          </li>
        )}
      </ul>
    </div>
  );
}
