import type { ReactNode } from "react";
import type { SummaryRow, Presentation } from "@/lib/features/present/presentation";

import "./slide.css";

function MetricView({ figure: { label, run, everyTool, change } }: { figure: SummaryRow }): ReactNode {
  const toPercentWidth = (value: number): string =>
    `${(value / (Math.max(run.value, everyTool?.value ?? 0) || 1)) * 100}%`;
  const tone = change?.saves === undefined ? "" : change.saves ? "text-good" : "text-warn";
  return (
    <div>
      <dt>{label}</dt>
      <dd>
        <strong className={`first-letter:uppercase ${tone}`}>{change?.text ?? run.text}</strong>
        {everyTool && (
          <>
            <p>
              This run <b>{run.text}</b>
            </p>
            <div className="slide-bar bg-ink" style={{ width: toPercentWidth(run.value) }} />
            <p>
              Every tool <b>{everyTool.text}</b>
            </p>
            <div className="slide-bar" data-every-tool style={{ width: toPercentWidth(everyTool.value) }} />
          </>
        )}
      </dd>
    </div>
  );
}

/** The last slide. `children` are rendered below the metrics. */
export function TotalsView({
  presentation,
  children,
}: {
  presentation: Presentation;
  children?: ReactNode;
}): ReactNode {
  const { headline, rows, sources } = presentation.summary;
  return (
    <div className="slide slide-totals">
      <div aria-live="polite" aria-atomic>
        <p className="font-semibold text-muted">{presentation.unsent ? "Totals so far" : "Totals"}</p>
        <h2>
          <strong>{headline.lead}</strong> {headline.rest}
        </h2>
      </div>
      {rows.length > 0 && (
        <div>
          <dl>
            {rows.map((figure) => (
              <MetricView key={figure.label} figure={figure} />
            ))}
          </dl>
          <p className="slide-caption mt-[1em]">{sources.map(({ text }) => text).join("")}</p>
        </div>
      )}
      {children}
    </div>
  );
}
