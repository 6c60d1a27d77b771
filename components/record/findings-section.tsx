import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { describeFinding, getFindingKey } from "@/lib/core/traffic/findings";
import { isIncomplete } from "@/lib/core/traffic/omissions";
import type { Finding, TrafficReport } from "@/lib/core/traffic/traffic-report";
import { formatCount, formatDollars, formatPercent, formatPlural } from "@/lib/core/util/numbers";
import type { OpenTurn } from "./conversation-row";
import { ListSection } from "./report-sections";

const MAX_LINKED_TURNS = 6;
const SEVERITY_COLORS = { error: "bg-bad", warning: "bg-index", info: "bg-up-front" };

interface FindingsProps {
  report: TrafficReport;
  /** Absent in the downloaded report. */
  onOpenTurn?: OpenTurn;
}

function FindingTurns({ finding, report, onOpenTurn }: FindingsProps & { finding: Finding }): ReactNode {
  const { conversationCount, turns, lasting } = finding;
  return (
    <>
      {conversationCount > 1
        ? `${formatPlural(conversationCount, "conversation")}:`
        : report.conversations.length > 1 && `Conversation ${finding.conversation}`}
      {turns.slice(0, MAX_LINKED_TURNS).map((turn) => {
        const prefix = conversationCount > 1 ? `${turn.conversation} · ` : "";
        const attempts =
          report.conversations[turn.conversation - 1]?.requests.filter(({ position }) => position === turn.position) ??
          [];
        const attempt = attempts.findIndex(({ requestNumber }) => requestNumber === turn.requestNumber) + 1;
        const label = `${prefix}${lasting ? "From turn" : "Turn"} ${turn.position + 1}${attempts.length > 1 ? `, attempt ${attempt}` : ""}`;
        return onOpenTurn && !report.conversations[turn.conversation - 1]?.transcript ? (
          <Button key={turn.requestNumber} small once onClick={() => onOpenTurn(turn)} className="text-ink">
            {label}
          </Button>
        ) : (
          <span key={turn.requestNumber} className="rounded-md bg-fill px-1.5">
            {label}
          </span>
        );
      })}
      {turns.length > MAX_LINKED_TURNS && `and ${formatCount(turns.length - MAX_LINKED_TURNS)} more`}
    </>
  );
}

function FindingRow(props: FindingsProps & { finding: Finding }): ReactNode {
  const { severity, rule, title, fix, advice, effect, tokens, costUsd } = props.finding;
  const share = Math.min(1, (costUsd ?? 0) / (props.report.summary.costUsd || 1));
  return (
    <li className="flex gap-x-4 gap-y-2 px-4 py-3 max-sm:flex-col">
      <div className="flex min-w-0 flex-1 flex-col gap-1">
        <h3 className="font-semibold">{title}</h3>
        <p className="wrap-anywhere text-muted">{describeFinding(props.finding)}</p>
        <p className="wrap-anywhere">{advice ?? (fix ? `Open the turn to apply the fix “${fix}”.` : effect)}</p>
        <p className="mt-0.5 flex flex-wrap items-center gap-1.5 text-sm text-muted">
          <FindingTurns {...props} />
          <code className="text-xs">
            {severity}: {rule}
          </code>
        </p>
      </div>
      <div className="flex w-28 shrink-0 flex-col items-end gap-0.5 text-right tabular-nums empty:hidden max-sm:w-full max-sm:flex-row max-sm:flex-wrap max-sm:items-baseline max-sm:gap-x-3">
        {costUsd ? <p className="text-[15px] font-semibold">{formatDollars(costUsd)}</p> : null}
        {tokens ? <p className="text-sm text-muted">{formatPlural(tokens, "token")}</p> : null}
        {share > 0 && (
          <>
            <p className="text-sm text-muted">{formatPercent(share)} of the bill</p>
            <span aria-hidden className="mt-1 flex h-1 w-full justify-end rounded-full bg-fill">
              <span
                className={`min-w-1 rounded-full ${SEVERITY_COLORS[severity]}`}
                style={{ width: `${100 * share}%` }}
              />
            </span>
          </>
        )}
      </div>
    </li>
  );
}

export function FindingsSection(props: FindingsProps): ReactNode {
  const { findings, omissions } = props.report;
  return (
    <ListSection
      name="Findings"
      rows={findings}
      isStatic={!props.onOpenTurn}
      emptyText={isIncomplete(omissions) ? "None in the requests that were read." : "No problems."}
      renderRow={(finding) => <FindingRow key={getFindingKey(finding)} finding={finding} {...props} />}
    />
  );
}
