import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import type { QueryOutcome } from "@/lib/core/search/evaluation/evaluate-query";
import { compareOutcomes, describeChanges, type OutcomeChange } from "@/lib/core/search/evaluation/summarize-outcomes";
import { PagedList, QueryButton } from "./lab-parts";

const TONES: Record<OutcomeChange["verdict"], Tone> = { better: "good", worse: "bad", different: "plain" };

export function ChangeList({ before, after }: { before: QueryOutcome[]; after: QueryOutcome[] }): ReactNode {
  return (
    <section aria-label="Since the catalog changed" className="flex flex-col border-b bg-sunken">
      <p role="status" className="px-3.5 py-2">
        <strong className="font-semibold">Since the catalog changed.</strong> {describeChanges(before, after)}
      </p>
      <PagedList items={compareOutcomes(before, after)}>
        {({ query, verdict, gained, lost }) => (
          <li key={query} className="flex flex-wrap items-center gap-x-2 px-3.5 py-1 wrap-anywhere">
            <span className="flex sm:w-[4.75rem]">
              <Badge tone={TONES[verdict]}>{verdict}</Badge>
            </span>
            <QueryButton query={query} />
            <span className="font-mono text-sm text-muted">
              {[...gained.map((name) => `+${name}`), ...lost.map((name) => `−${name}`)].join(" ")}
            </span>
          </li>
        )}
      </PagedList>
    </section>
  );
}
