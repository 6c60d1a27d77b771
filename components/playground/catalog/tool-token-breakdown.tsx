import { useCallback, type ReactNode } from "react";
import { useJob } from "@/components/ui/use-job";
import { useRun } from "@/lib/browser/persistence/playground-store";
import { findModel, getModelFamily } from "@/lib/core/providers/providers";
import { formatCount } from "@/lib/core/util/numbers";
import { countToolParts } from "@/lib/features/playground/catalog/catalog-store";

const LABELS = {
  description: "Description",
  argument: "",
  definitions: "Definitions ($defs)",
  rest: "Name and other fields",
};

/** A tool's token count, broken down by part of its definition. */
export function ToolTokenBreakdown({ catalog, catalogIndex }: { catalog: string; catalogIndex: number }): ReactNode {
  const model = useRun(({ setup }) => setup.model);
  const family = getModelFamily(model);
  const parts = useJob(
    useCallback(() => countToolParts(catalog, catalogIndex, family), [catalog, catalogIndex, family]),
  ).value;
  if (!parts) return <p className="text-muted">Counting tokens…</p>;
  const total = parts.reduce((sum, { tokens }) => sum + tokens, 0);
  const maxTokenCount = Math.max(1, ...parts.map(({ tokens }) => tokens));
  return (
    <table className="w-full table-fixed text-sm tabular-nums">
      <caption className="pb-2 text-left text-muted">
        <b className="text-[15px] font-semibold text-ink">{formatCount(total)} tokens</b> are added to every turn after
        this tool loads (estimated for {findModel(model)?.name ?? model}).
      </caption>
      <colgroup>
        <col />
        <col className="w-32" />
      </colgroup>
      <tbody>
        {parts.map(({ kind, name, tokens }, index) => (
          <tr key={index} className="h-6">
            <th scope="row" title={name} className="truncate pr-2 text-left font-normal">
              {LABELS[kind]}
              <code>{name}</code>
            </th>
            <td>
              <div className="flex items-center gap-2">
                <span aria-hidden className="flex-1">
                  <span
                    className="block h-[5px] min-w-[5px] rounded-full bg-loaded"
                    style={{ width: `${(100 * tokens) / maxTokenCount}%` }}
                  />
                </span>
                <span className="w-10 text-right text-muted">{formatCount(tokens)}</span>
              </div>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
