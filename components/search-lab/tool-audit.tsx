import { useEffect, useState, type ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import { usePlayground } from "@/lib/browser/persistence/playground-store";
import { sortIssuesBySeverity, type AuditIssue } from "@/lib/core/search/evaluation/audit-tool";
import { getRankingStrategy, STRATEGIES } from "@/lib/core/search/settings";
import { formatCount, formatPlural } from "@/lib/core/util/numbers";
import { useCatalog } from "@/lib/features/playground/catalog/catalog-store";
import { useIsHybridSearchOn } from "@/lib/features/playground/run/hybrid-store";
import { useLabScope } from "@/lib/features/search-lab/lab-store";
import { auditToolBatch } from "@/lib/features/search-lab/search-lab-client";
import type { LabScope } from "@/lib/features/search-lab/search-lab-jobs";
import { LabSection, PagedList, QueryButton, ToolButton } from "./lab-parts";

interface AuditState {
  scope?: LabScope;
  checked: number;
  issues: AuditIssue[];
  complete: boolean;
}

function useAudit(scope: LabScope): AuditState {
  const [audit, setAudit] = useState<AuditState>({ checked: 0, issues: [], complete: false });
  useEffect(() => {
    let isActive = true;
    async function auditNextBatch(checked: number, previousIssues: AuditIssue[]): Promise<void> {
      const found = await auditToolBatch(scope, checked);
      if (!isActive) return;
      const issues = [...previousIssues, ...found.filter((issue) => issue !== undefined)];
      setAudit({ scope, checked: checked + found.length, issues, complete: found.length === 0 });
      if (found.length > 0) return auditNextBatch(checked + found.length, issues);
    }
    auditNextBatch(0, []).catch(notifyError);
    return () => void (isActive = false);
  }, [scope]);
  return audit.scope === scope ? audit : { ...audit, checked: 0, complete: false };
}

export function ToolAudit(): ReactNode {
  const isHybridOn = useIsHybridSearchOn();
  const strategy = usePlayground(({ playground }) => getRankingStrategy(playground.search.strategy, isHybridOn));
  const total = useCatalog(({ tools }) => tools.length);
  const { checked, issues, complete } = useAudit(useLabScope(strategy));
  const progress = complete
    ? formatPlural(issues.length, "tool")
    : `Checked ${formatCount(checked)} of ${formatCount(total)}…`;
  return (
    <LabSection
      title="Hard to find or easily confused"
      aside={<span className="text-sm text-muted tabular-nums">{progress}</span>}
    >
      <p className="border-b px-3.5 py-2 text-sm text-muted last:border-0">
        Each deferred tool is searched for with the start of its own description, using {STRATEGIES[strategy].label}.{" "}
        {complete && issues.length === 0
          ? "Each one ranks first by a clear margin."
          : "Choose a tool to reword it or give it hints."}
      </p>
      {issues.length > 0 && (
        <PagedList items={sortIssuesBySeverity(issues)}>
          {({ kind, name, query, reason }) => (
            <li key={name} className="px-3.5 py-2 text-sm">
              <div className="flex items-center justify-between gap-2">
                <ToolButton name={name} className="font-medium" />
                <Badge tone={kind === "hard to find" ? "bad" : "warn"}>{kind}</Badge>
              </div>
              <p className="wrap-anywhere">{reason}</p>
              <p className="flex items-baseline gap-1.5 text-muted">
                Query: <QueryButton query={query} />
              </p>
            </li>
          )}
        </PagedList>
      )}
    </LabSection>
  );
}
