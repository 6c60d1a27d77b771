import { Fragment, type ReactNode } from "react";
import type { Sentence } from "@/lib/core/util/sentence";
import type { DecisionSheet, SheetSection } from "@/lib/features/decide/decision-sheet";
import type { SheetRow, SheetTable } from "@/lib/features/decide/decision-tables";

// The Decide page and the downloaded pages render a decision with these components, which need no script.

export const HEADING_CLASS_NAME = "text-[15px] font-semibold";

const toText = (sentence: Sentence): string =>
  sentence.map(({ kind, text }) => (kind === "quote" ? `“${text}”` : text)).join("");

type RenderAction = (row: SheetRow, name: string) => ReactNode;

export function TableView({ table, renderAction }: { table: SheetTable; renderAction?: RenderAction }): ReactNode {
  return (
    <table
      aria-label={table.label}
      className="w-full text-right tabular-nums max-sm:text-sm [&_tr>*]:py-1.5 print:[&_tr>*]:py-0.5 [&_tr>*+*]:pl-3"
    >
      <thead className="align-bottom text-sm text-muted">
        <tr>
          {table.columns.map((column) => (
            <th key={column} scope="col" className="font-normal first:text-left sm:not-first:w-36">
              {column}
            </th>
          ))}
          {renderAction && <td className="w-px" />}
        </tr>
      </thead>
      {table.rows.map((row, rowIndex) => (
        <tbody key={rowIndex} className="border-t align-baseline">
          <tr>
            <th scope="row" className="min-w-24 text-left font-medium wrap-anywhere">
              {toText(row.name)}
            </th>
            {row.cells.map((cell, index) => (
              <td key={index}>{cell}</td>
            ))}
            {renderAction && <td className="py-0!">{renderAction(row, toText(row.name))}</td>}
          </tr>
          {row.note && (
            <tr>
              <td
                colSpan={table.columns.length + (renderAction ? 1 : 0)}
                className="pt-0! text-left text-sm text-muted"
              >
                {row.note}
              </td>
            </tr>
          )}
        </tbody>
      ))}
    </table>
  );
}

export function AnswerView({ sheet }: { sheet: DecisionSheet }): ReactNode {
  return (
    <div role="group" aria-label="Answer" className="flex flex-col gap-2 wrap-anywhere">
      <p className="text-[17px] leading-7 text-pretty">
        <strong className="block text-[26px] leading-9 font-semibold tracking-tight">{sheet.lead}</strong> {sheet.rest}
      </p>
      {sheet.notes.length > 0 && <p>{sheet.notes.join(" ")}</p>}
      <p className="text-muted">{toText(sheet.background)}</p>
    </div>
  );
}

interface SectionViewProps {
  section: SheetSection;
  renderAction?: RenderAction;
  children?: ReactNode;
}

export function SectionView({ section, renderAction, children }: SectionViewProps): ReactNode {
  const { heading, terms, table, lines } = section;
  return (
    <section aria-label={heading} className="flex break-inside-avoid flex-col gap-2">
      <h2 className={HEADING_CLASS_NAME}>{heading}</h2>
      {terms && (
        <dl className="grid gap-x-4 gap-y-1 wrap-anywhere sm:grid-cols-[7rem_1fr]">
          {terms.map(([term, definition]) => (
            <Fragment key={term}>
              <dt className="text-muted">{term}</dt>
              <dd>{toText(definition)}</dd>
            </Fragment>
          ))}
        </dl>
      )}
      {table && <TableView table={table} renderAction={renderAction} />}
      {lines.length > 0 && (
        <p className={`wrap-anywhere ${table ? "text-sm text-muted" : ""}`}>{lines.map(toText).join(" ")}</p>
      )}
      {children}
    </section>
  );
}

/** The whole decision without controls. `chart` follows the methods. */
export function DecisionDocument({ sheet, chart }: { sheet: DecisionSheet; chart: ReactNode }): ReactNode {
  return (
    <div className="mx-auto flex w-full max-w-3xl flex-col gap-6 p-4 print:max-w-none print:gap-3 print:p-0 print:[zoom:0.7]">
      <AnswerView sheet={sheet} />
      {Object.values(sheet.sections).map((section) => (
        <SectionView key={section.heading} section={section}>
          {section === sheet.sections.methods && chart}
        </SectionView>
      ))}
    </div>
  );
}

interface SectionProps {
  title: string;
  note?: string;
  action?: ReactNode;
  children: ReactNode;
}

export function Section({ title, note, action, children }: SectionProps): ReactNode {
  return (
    <div role="group" aria-label={title} className="@container mt-1 flex min-w-0 flex-col gap-2 border-t pt-2">
      <div className="flex min-h-6 items-center justify-between gap-2">
        <p>
          <span className="mr-1 font-medium">{title}</span> <span className="text-xs text-muted">{note}</span>
        </p>
        {action}
      </div>
      {children}
    </div>
  );
}
