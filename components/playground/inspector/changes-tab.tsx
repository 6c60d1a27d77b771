import { useCallback, useMemo, type ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Icon } from "@/components/ui/icon";
import { createLazyComponent } from "@/components/ui/lazy-component";
import { Empty } from "@/components/ui/pane";
import { SelectField } from "@/components/ui/field";
import { useJob } from "@/components/ui/use-job";
import { getPlayground } from "@/lib/browser/persistence/playground-store";
import { getBranch } from "@/lib/core/run/branches";
import { isRebuilt } from "@/lib/core/run/run";
import { findPreviousRequestId, listComparableRequests } from "@/lib/features/playground/inspector/comparable-requests";
import type { CacheImpact } from "@/lib/features/playground/inspector/compare-requests";
import {
  getRequestComparison,
  getStepKey,
  useInspected,
  useInspector,
} from "@/lib/features/playground/inspector/inspector-store";

const JsonDiff = createLazyComponent(() => import("@/components/editor/json-diff"));

function CacheComparison({
  verdict: { intact, lead, rest, loadedOnly },
  other,
}: {
  verdict: CacheImpact;
  other: string;
}): ReactNode {
  const lists = [
    ["Loaded only here", loadedOnly.after],
    [`Loaded only in ${other.toLowerCase()}`, loadedOnly.before],
  ] as const;
  return (
    <div role="status" className="flex gap-1.5 wrap-anywhere">
      <Icon name={intact ? "check" : "warning"} className={`mt-0.5 ${intact ? "text-good" : "text-warn"}`} />
      <div className="min-w-0 tabular-nums">
        <p>
          <strong className={`font-semibold ${intact ? "text-good" : "text-warn"}`}>{lead}</strong> {rest}
        </p>
        {lists.map(
          ([label, names]) =>
            names.length > 0 && (
              <p key={label} className="line-clamp-2 text-muted">
                {label}: <code>{names.join(", ")}</code>
              </p>
            ),
        )}
      </div>
    </div>
  );
}

export default function ChangesTab({ turnIndex }: { turnIndex: number }): ReactNode {
  const inspected = useInspected(turnIndex);
  const { run } = inspected;
  const subject = getStepKey(run.id, turnIndex);
  const defaultBaseId = useMemo(() => findPreviousRequestId(getPlayground().runs, run, turnIndex), [run, turnIndex]);
  const selectedBaseId = useInspector(({ base }) => (base?.subject === subject ? base.id : defaultBaseId));
  const currentNodeId = getBranch(run)[turnIndex]?.id;
  const choices = useMemo(
    () =>
      listComparableRequests(
        getPlayground().runs.map((each) => (each.id === run.id ? run : each)),
        run,
        turnIndex,
        selectedBaseId,
      ).filter(({ id }) => id !== currentNodeId),
    [run, turnIndex, selectedBaseId, currentNodeId],
  );
  // A first request has no predecessor, so it is compared with the first request of another branch or run.
  const base =
    choices.find(({ id }) => id === selectedBaseId) ??
    choices.find(({ id }) => id === defaultBaseId) ??
    choices.find((choice) => choice.turnIndex === 0) ??
    choices[0];

  const compareRequests = useCallback(
    async () => base && getRequestComparison({ ...inspected, run: base.run, turnIndex: base.turnIndex }, inspected),
    [base, inspected],
  );
  const changes = useJob(compareRequests).value;
  if (!base) return <Empty>This is the only request so far. Step, and this tab shows what the next one changes.</Empty>;

  return (
    <>
      <div className="flex shrink-0 flex-col gap-1.5 border-b px-3.5 py-2 text-sm">
        <div className="flex items-center justify-between gap-2">
          <SelectField
            inline
            small
            label="Compare with"
            value={base.id}
            onChange={(id) => useInspector.setState({ base: { id, subject } })}
          >
            {Array.from(
              Map.groupBy(choices, ({ group }) => group),
              ([group, requests]) => (
                <optgroup key={group} label={group}>
                  {requests.map(({ id, label }) => (
                    <option key={id} value={id}>
                      {label}
                    </option>
                  ))}
                </optgroup>
              ),
            )}
          </SelectField>
          {!changes?.verdict?.reported && (
            <Badge title="From Deferlab's reconstruction of the two prompts. A cache hit is never guaranteed.">
              Estimated
            </Badge>
          )}
        </div>
        {isRebuilt(getBranch(base.run)[base.turnIndex]) ? (
          <p className="text-muted">
            {base.label} was rebuilt from the pasted history, so it says nothing about the cache. To compare them, open
            the request that was really sent together with this one.
          </p>
        ) : changes?.verdict ? (
          <CacheComparison verdict={changes.verdict} other={base.label} />
        ) : (
          <p className="text-muted">
            {changes ? "One of the two is not valid JSON, so only their text is compared." : "Comparing…"}
          </p>
        )}
      </div>
      {changes?.same ? (
        <Empty>The two requests are the same, byte for byte.</Empty>
      ) : (
        <div className="relative min-h-0 flex-1 overflow-hidden">
          {changes && <JsonDiff before={changes.before} after={changes.after} />}
        </div>
      )}
    </>
  );
}
