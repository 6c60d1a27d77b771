import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { DialogButton } from "@/components/ui/lazy-component";
import { downloadFile, OneFileButton } from "@/components/ui/file-button";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import { writeQueries } from "@/lib/core/search/evaluation/query-file";
import type { SavedQuery } from "@/lib/core/search/settings";
import { formatPlural } from "@/lib/core/util/numbers";
import { addQueries, deleteQueries, editQuery } from "@/lib/features/search-lab/lab-store";
import { readQueryFile } from "@/lib/features/search-lab/search-lab-client";
import { RunQueriesDialog } from "./run-queries-dialog";

async function importQueries(file: File): Promise<void> {
  const parsed = await readQueryFile(file);
  if (!parsed.ok) return notifyError(parsed.error);
  const distinctCount = new Set(parsed.value.map(({ query }) => query)).size;
  const duplicatesNote =
    distinctCount < parsed.value.length ? " Where a query appears twice, the last one was kept." : "";
  addQueries(
    parsed.value,
    `Read ${formatPlural(distinctCount, "query", "queries")} from ${file.name}.${duplicatesNote}`,
  );
}

export function QueryActions({ queries }: { queries: SavedQuery[] }): ReactNode {
  const deleteAllQueries = (): void =>
    deleteQueries(
      queries.map(({ query }) => query),
      `Deleted ${formatPlural(queries.length, "query", "queries")}.`,
    );
  return (
    <div className="flex flex-wrap gap-1.5">
      <Button small aria-haspopup="dialog" onClick={() => editQuery({ query: "" })}>
        Add
      </Button>
      <DialogButton small dialog={RunQueriesDialog}>
        From runs
      </DialogButton>
      <OneFileButton
        small
        title="JSON Lines or CSV"
        label="Query file"
        accept=".jsonl,.ndjson,.json,.csv,.tsv,.txt"
        onFile={(file) => importQueries(file).catch(notifyError)}
      >
        Import queries
      </OneFileButton>
      {queries.length > 0 && (
        <>
          <Button
            small
            title="JSON Lines, for deferlab search"
            onClick={() => downloadFile("queries.jsonl", writeQueries(queries), "application/jsonl")}
          >
            Export
          </Button>
          <Button small onClick={deleteAllQueries}>
            Delete all
          </Button>
        </>
      )}
    </div>
  );
}
