import type { ReactNode } from "react";
import { SEGMENT_COLORS, SEGMENTS } from "@/lib/core/prompt/segments";
import { formatBytes, formatCount, formatPercent, formatPlural } from "@/lib/core/util/numbers";
import type { ModelView } from "@/lib/features/playground/inspector/model-view";

function SizeBar({
  label,
  figure,
  parts,
}: {
  label: string;
  figure: string;
  parts: [size: number, color: string][];
}): ReactNode {
  return (
    <div className="contents">
      <dt className="text-muted">{label}</dt>
      <dd className="flex items-center gap-2">
        <span aria-hidden className="flex h-2.5 flex-1 gap-px overflow-hidden rounded-sm">
          {parts.map(
            ([size, background]) =>
              size > 0 && <span key={background} className="min-w-0.5" style={{ flex: `${size} 0 0`, background }} />,
          )}
        </span>
        <span className="w-24 text-right font-medium">{figure}</span>
      </dd>
    </div>
  );
}

/** Compares bytes with tokens: a deferred schema costs no tokens, but on two surfaces it is still sent. */
export function BytesAndTokens({
  view: { bytes, segments, total, unloaded: excluded },
}: {
  view: ModelView;
}): ReactNode {
  const EXCLUDED_COLOR = "var(--color-every-tool)";
  const sentSchemasNote = `${formatBytes(bytes.unloaded)} of the request (${formatPercent(bytes.unloaded / bytes.total)}) is deferred schemas. They are sent, but use no prompt tokens.`;
  return (
    <div className="flex flex-col gap-1">
      <dl className="grid grid-cols-[auto_1fr] gap-x-3">
        <SizeBar
          label="Bytes sent"
          figure={formatBytes(bytes.total)}
          parts={[
            [bytes.total - bytes.unloaded, "var(--color-ink)"],
            [bytes.unloaded, EXCLUDED_COLOR],
          ]}
        />
        <SizeBar
          label="Tokens counted"
          figure={`${formatCount(total)} tokens`}
          parts={SEGMENTS.map((segment) => [segments[segment], SEGMENT_COLORS[segment]])}
        />
      </dl>
      {excluded.tools.length > 0 && (
        <p className="text-muted">
          {excluded.sent
            ? sentSchemasNote
            : `The deferred tools stay with the client, so this request omits ${formatPlural(excluded.tools.length, "schema")}.`}
        </p>
      )}
    </div>
  );
}
