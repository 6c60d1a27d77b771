import { useCallback, useState, type ReactNode } from "react";
import { Callout } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { OneFileButton } from "@/components/ui/file-button";
import { useJob } from "@/components/ui/use-job";
import { usePlayground, useRun } from "@/lib/browser/persistence/playground-store";
import { formatPlural } from "@/lib/core/util/numbers";
import { ok } from "@/lib/core/util/result";
import { getRunContext } from "@/lib/features/playground/run/run-snapshot-store";
import { addQueries } from "@/lib/features/search-lab/lab-store";
import { findQueriesInLog, findQueriesInRuns } from "@/lib/features/search-lab/search-lab-client";

export function RunQueriesDialog({ onClose }: { onClose(): void }): ReactNode {
  const runs = usePlayground(({ playground }) => playground.runs);
  const catalog = useRun(({ setup }) => setup.catalog);
  const saved = new Map(usePlayground(({ playground }) => playground.queries).map((each) => [each.query, each]));
  const [log, setLog] = useState<File>();
  const { value, fresh } = useJob(
    useCallback(
      () =>
        log
          ? findQueriesInLog(log, getRunContext(), catalog)
          : findQueriesInRuns(runs, getRunContext(), catalog).then(ok),
      [runs, log, catalog],
    ),
  );
  const found = fresh && value?.ok ? value.value : undefined;
  const [unchecked, setUnchecked] = useState<string[]>([]);
  const unsaved =
    found?.filter(({ query, returned }) => !saved.has(query) || (returned && !saved.get(query)?.returned)) ?? [];
  const selectedQueries = unsaved.filter(({ query }) => !unchecked.includes(query));
  const count = formatPlural(selectedQueries.length, "query", "queries");
  const missingTools = new Set(unsaved.flatMap((each) => each.absent));

  function saveSelectedQueries(): void {
    // Expected tools set by the user take precedence over the tools that the model called.
    const queries = selectedQueries.map(({ query, gold, returned }) => ({
      query,
      gold: saved.get(query)?.gold ?? gold,
      returned,
    }));
    addQueries(queries, `Saved ${count}.`);
    onClose();
  }

  function getStatusText(): string {
    if (!found) return `Reading ${log?.name ?? "the runs"}…`;
    if (unsaved.length > 0)
      return "For each query, the expected tools are those that the model called next. If it chose wrongly, edit the query after saving it.";
    if (found.length > 0) return `Every query in ${log?.name ?? "this playground's runs"} is already saved.`;
    return log
      ? `No request in ${log.name} holds a search.`
      : "No run has searched yet. Step through one, or choose a log of your agent's requests.";
  }

  const footer = (
    <>
      <OneFileButton label="Log file" onFile={setLog}>
        Choose a log
      </OneFileButton>
      <Button look="primary" disabled={selectedQueries.length === 0} onClick={saveSelectedQueries}>
        Save {count}
      </Button>
    </>
  );
  return (
    <Dialog title="Queries from runs" onClose={onClose} footer={footer}>
      {fresh && value?.ok === false ? (
        <Callout tone="bad">{value.error}</Callout>
      ) : (
        <p className="text-muted">{getStatusText()}</p>
      )}
      {missingTools.size > 0 && (
        <Callout tone="warn">
          The lab’s catalog lacks {formatPlural(missingTools.size, "tool")} that these queries expect, such as{" "}
          {[...missingTools][0]}. To add the agent’s tools, press Import and choose the same log.
        </Callout>
      )}
      {unsaved.map(({ query, gold }) => (
        <label key={query} className="flex items-start gap-2.5 wrap-anywhere">
          <input
            type="checkbox"
            className="mt-1"
            checked={!unchecked.includes(query)}
            onChange={({ target }) =>
              setUnchecked(target.checked ? unchecked.filter((each) => each !== query) : [...unchecked, query])
            }
          />
          <span>
            {query}
            <span className={`block text-sm text-muted ${gold ? "font-mono" : ""}`}>
              {gold?.join(", ") ?? "No expected tools"}
            </span>
          </span>
        </label>
      ))}
    </Dialog>
  );
}
