import { useCallback, useState, type ReactNode } from "react";
import { ImportWarningList } from "@/components/playground/import/import-warning-list";
import { Button } from "@/components/ui/button";
import { Empty } from "@/components/ui/pane";
import { useJob } from "@/components/ui/use-job";
import { useRun } from "@/lib/browser/persistence/playground-store";
import { formatCount, formatPlural } from "@/lib/core/util/numbers";
import { useLastChange } from "@/lib/features/playground/catalog/applied-changes";
import { applyFix } from "@/lib/features/playground/catalog/apply-change";
import { listProblems, useCatalog } from "@/lib/features/playground/catalog/catalog-store";
import { ProblemGroup } from "./problem-group";

const INITIAL_PROBLEMS_PER_GROUP = 10;
const PAGE_SIZE = 50;

export default function ProblemsTab(): ReactNode {
  const catalog = useCatalog(({ id }) => id);
  const [problemsPerGroup, setProblemsPerGroup] = useState(INITIAL_PROBLEMS_PER_GROUP);
  const job = useCallback(() => listProblems(catalog, problemsPerGroup), [catalog, problemsPerGroup]);
  const { value: problems, fresh } = useJob(catalog ? job : undefined);
  const { items = [], total: noticeCount = 0 } = useLastChange(catalog)?.notices ?? {};
  // Skipped tools are stored with the setup, so that they are still listed after a reload.
  const skipped = useRun(({ setup }) => setup.skippedTools) ?? [];
  const otherNotices = items.filter(({ rule }) => rule !== "set-aside");
  const warnings = {
    items: [
      ...skipped.map((entry) => ({ ...entry, rule: "set-aside", severity: "warning" as const })),
      ...otherNotices,
    ],
    total: skipped.length + otherNotices.length + noticeCount - items.length,
  };
  if (!problems) return <Empty>Checking the catalog…</Empty>;
  const { total, fixable, groups } = problems;
  return (
    <>
      <div
        tabIndex={0}
        role="group"
        aria-label="Catalog problems"
        className="flex min-h-0 flex-1 flex-col gap-2.5 overflow-y-auto p-3 -outline-offset-2"
      >
        <ImportWarningList label="Changed or left out by the import" notices={warnings} />
        {groups.map((group) => (
          <ProblemGroup
            key={group.items[0]?.rule}
            group={group}
            disabled={!fresh}
            onMore={() => setProblemsPerGroup(problemsPerGroup + PAGE_SIZE)}
          />
        ))}
        {total === 0 && (
          <Empty>
            No problems in these tools&apos; names, descriptions or schemas. The Inspector checks each request.
          </Empty>
        )}
      </div>
      <div className="flex h-12 shrink-0 items-center gap-1.5 border-t px-3.5 text-sm tabular-nums">
        <p className="mr-auto text-muted">
          {formatPlural(total, "problem")}
          {total > 0 && `, ${formatCount(fixable)} with a safe fix`}
        </p>
        <Button
          small
          once
          focusableWhenDisabled
          disabled={fixable === 0 || !fresh}
          onClick={() => applyFix(`Fixed ${formatPlural(fixable, "problem")}.`)}
        >
          Fix all
        </Button>
      </div>
    </>
  );
}
