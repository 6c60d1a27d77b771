import { useState, type ReactNode } from "react";
import { IconButton } from "@/components/ui/button";
import { formatCount } from "@/lib/core/util/numbers";

const PAGE_SIZE = 50;

interface DataTableProps {
  label: string;
  /** The first column holds the row headers. */
  columns: readonly string[];
  rows: readonly (readonly ReactNode[])[];
  className?: string;
}

/** A table of right-aligned values. On overflow it scrolls, also by keyboard. */
export function DataTable({ label, columns, rows, className = "" }: DataTableProps): ReactNode {
  return (
    <div role="group" aria-label={label} tabIndex={0} className={`overflow-auto ${className}`}>
      <table aria-label={label} className="w-full text-right text-sm tabular-nums [&_tr>*]:py-1 [&_tr>*+*]:pl-3">
        <thead className="align-bottom text-muted">
          <tr>
            {columns.map((column) => (
              <th key={column} scope="col" className="font-normal first:text-left">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody className="whitespace-nowrap">
          {rows.map(([name, ...cells], row) => (
            <tr key={row} className="border-t">
              <th scope="row" className="text-left font-medium">
                {name}
              </th>
              {cells.map((cell, column) => (
                <td key={column}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** A paginated DataTable that starts on the page containing `initialRowIndex`. */
export function PagedTable({
  rows,
  initialRowIndex = 0,
  ...table
}: DataTableProps & { initialRowIndex?: number }): ReactNode {
  const [requestedPage, setRequestedPage] = useState(Math.floor(initialRowIndex / PAGE_SIZE));
  const pageCount = Math.max(1, Math.ceil(rows.length / PAGE_SIZE));
  const page = Math.min(requestedPage, pageCount - 1);
  const [from, to] = [page * PAGE_SIZE, Math.min(rows.length, (page + 1) * PAGE_SIZE)];
  return (
    <>
      {pageCount > 1 && (
        <div className="flex items-center justify-end text-sm text-muted tabular-nums">
          <IconButton
            icon="left"
            small
            label="Previous rows"
            onClick={() => setRequestedPage((page + pageCount - 1) % pageCount)}
          />
          <span aria-live="polite">
            {formatCount(from + 1)} to {formatCount(to)} of {formatCount(rows.length)}
          </span>
          <IconButton icon="right" small label="Next rows" onClick={() => setRequestedPage((page + 1) % pageCount)} />
        </div>
      )}
      <DataTable key={page} {...table} rows={rows.slice(from, to)} />
    </>
  );
}
