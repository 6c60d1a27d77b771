import type { ReactNode } from "react";
import { Callout } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { useActivity } from "@/lib/features/playground/run/activity-store";
import { useExternalSearch } from "@/lib/features/playground/run/search-store";
import { runPendingSearches } from "@/lib/features/playground/run/step-actions";
import { ClientCard } from "./result-card";

/** A search that is waiting for the search URL or hybrid search is shown as unanswered, not as an empty result. */
export default function UnansweredSearch({ turnId }: { turnId: string }): ReactNode {
  const error = useExternalSearch(({ failure }) => (failure?.turnId === turnId ? failure.message : undefined));
  const busy = useActivity((activity) => activity.busy !== undefined);
  const searchName = useExternalSearch(({ inRuns }) => (inRuns ? "Your search" : "Hybrid search"));
  if (busy)
    return (
      <ClientCard title={`Asking ${searchName.toLowerCase()}…`} aside="">
        {null}
      </ClientCard>
    );
  return (
    <ClientCard
      title={error ? "Your search failed" : `${searchName} has not been asked`}
      aside="Nothing is sent until it answers"
    >
      <Callout tone={error ? "bad" : "plain"}>
        {error ?? "Step sends it the query, and then sends the next request."}
        <Button data-action small onClick={runPendingSearches}>
          {error ? "Retry" : "Ask now"}
        </Button>
      </Callout>
    </ClientCard>
  );
}
