import { useState, type ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Checkbox } from "@/components/ui/field";
import { Icon } from "@/components/ui/icon";
import type { Comparison } from "@/lib/core/document/comparison";
import { formatCount } from "@/lib/core/util/numbers";
import type { ColumnResult, ScoredTrial } from "@/lib/features/decide/compare/column-results";
import { useOpenTrial, WideTable } from "./table-parts";

const PAGE_SIZE = 50;

const isMiss = ({ isCorrect, summary }: ScoredTrial): boolean => isCorrect === false || summary.failed;

function ToolCallButton({ scoredTrial, onOpen }: { scoredTrial: ScoredTrial; onOpen(): void }): ReactNode {
  const { summary, isCorrect } = scoredTrial;
  const [called] = summary.called;
  return (
    <button
      type="button"
      title={`${summary.steps.join(". ")}. Click to open it in the playground.`}
      onClick={onOpen}
      className={`flex min-h-6 items-center gap-1.5 text-left hover:underline ${isMiss(scoredTrial) ? "text-bad" : ""}`}
    >
      {isCorrect !== undefined && (
        <Icon name={isCorrect ? "check" : "close"} className={isCorrect ? "text-good" : ""} />
      )}
      {isCorrect !== undefined && <span className="sr-only">{isCorrect ? "Right:" : "Wrong:"}</span>}
      {called ? <code>{called.join(", ")}</code> : summary.failed ? "Failed" : "No tool"}
    </button>
  );
}

/** The first tool that each column called for each prompt. Clicking one opens its run in the playground. */
export function PromptsTable({ comparison, tallies }: { comparison: Comparison; tallies: ColumnResult[] }): ReactNode {
  const openInPlayground = useOpenTrial(comparison);
  const [onlyMisses, setOnlyMisses] = useState(false);
  const [visibleCount, setVisibleCount] = useState(PAGE_SIZE);
  const rows = comparison.prompts
    .map((prompt, promptIndex) => ({
      ...prompt,
      at: promptIndex,
      cells: tallies.map(({ trials }) => trials.filter(({ trial }) => trial.prompt === promptIndex)),
    }))
    .filter(({ cells }) => !onlyMisses || cells.flat().some(isMiss));
  return (
    <div className="flex flex-col gap-1.5">
      <div className="flex items-center justify-between gap-3">
        <h3 className="font-medium">First tool called</h3>
        {tallies.some(({ scoredCount, failed }) => scoredCount + failed > 0) && (
          <Checkbox checked={onlyMisses} onChange={setOnlyMisses}>
            Only misses
          </Checkbox>
        )}
      </div>
      <WideTable
        label="Prompts"
        columns={tallies.length}
        className="min-w-[calc(380px+var(--columns)*180px)] text-sm [&_tr>*]:py-1"
      >
        <thead>
          <tr className="bg-sunken">
            {["Prompt", "Expected", ...tallies.map(({ column }) => column.label)].map((label, index) => (
              <th key={index} scope="col" className={`font-medium ${index === 0 ? "w-[28%]" : ""}`}>
                {label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, visibleCount).map(({ query, gold, at: promptIndex, cells }) => (
            <tr key={promptIndex} className="border-t">
              <th scope="row" className="font-normal">
                <span className="line-clamp-3">{query}</span>
              </th>
              <td className="text-muted">
                {gold?.length ? <code>{gold.join(", ")}</code> : gold ? "No tool" : "Not given"}
              </td>
              {tallies.map(({ column }, columnIndex) => (
                <td key={columnIndex}>
                  {cells[columnIndex]?.map((scoredTrial) => (
                    <ToolCallButton
                      key={scoredTrial.trial.id}
                      scoredTrial={scoredTrial}
                      onOpen={() => openInPlayground(column, scoredTrial.trial)}
                    />
                  ))}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </WideTable>
      {rows.length === 0 && <p className="text-sm text-muted">No column missed.</p>}
      {rows.length > visibleCount && (
        <Button className="self-start" onClick={() => setVisibleCount(rows.length)}>
          Show all {formatCount(rows.length)}
        </Button>
      )}
    </div>
  );
}
