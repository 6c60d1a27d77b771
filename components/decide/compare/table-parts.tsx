import { useRouter } from "next/navigation";
import type { CSSProperties, ReactNode } from "react";
import type { Comparison, ComparisonColumn, ComparisonTrial } from "@/lib/core/document/comparison";
import { openTrial } from "@/lib/features/decide/compare/compare-store";

interface WideTableProps {
  label: string;
  /** The number of compared columns. `className` can read it as `--columns` to set a minimum width. */
  columns: number;
  className: string;
  children: ReactNode;
}

/** A table of equal-width columns. On overflow it scrolls horizontally, also by keyboard. */
export function WideTable({ label, columns, className, children }: WideTableProps): ReactNode {
  return (
    <div role="group" aria-label={label} tabIndex={0} className="card relative overflow-x-auto">
      <table
        aria-label={label}
        style={{ "--columns": columns } as CSSProperties}
        className={`w-full table-fixed text-left wrap-anywhere tabular-nums [&_tr>*]:px-2 sm:[&_tr>*]:px-3 ${className}`}
      >
        {children}
      </table>
    </div>
  );
}

export function useOpenTrial(comparison: Comparison): (column: ComparisonColumn, trial: ComparisonTrial) => void {
  const router = useRouter();
  return (column, trial) => {
    openTrial(comparison, column, trial);
    router.push("/");
  };
}
