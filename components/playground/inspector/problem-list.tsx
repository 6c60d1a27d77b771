import { useState, type ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Checkbox, SelectField } from "@/components/ui/field";
import { Icon } from "@/components/ui/icon";
import { getProvider, PROVIDER_IDS, type ProviderId } from "@/lib/core/providers/providers";
import { formatCount } from "@/lib/core/util/numbers";
import type { Inspection, ListedProblem, LocatedProblem } from "@/lib/features/playground/inspector/inspect-request";
import type { RequestAnnotations } from "./request-marks";

const EVIDENCE_LEVEL_DESCRIPTIONS = {
  documented: "From the vendor's docs or code",
  reported: "From other people's probes and bug reports",
  assumed: "Nothing is known, so this is an assumption",
};

/** A problem's message, effect and evidence level. */
export function ProblemText({ problem }: { problem: ListedProblem }): ReactNode {
  const { tool, message, effect, advice, fix, grade: evidenceLevel, rule, elsewhere, providers = [] } = problem;
  return (
    <span className="block min-w-0 wrap-anywhere">
      <span className="block text-ink">
        {tool && <code className="mr-1.5 font-semibold">{tool}</code>}
        {message}
      </span>
      <span className="block text-muted">
        {elsewhere && `On ${providers.map((provider) => getProvider(provider).name).join(", ")}: `}
        {effect} {!fix && advice} <Badge title={EVIDENCE_LEVEL_DESCRIPTIONS[evidenceLevel]}>{evidenceLevel}</Badge>{" "}
        <code className="text-xs">{rule}</code>
      </span>
    </span>
  );
}

const SEVERITY_COLORS = { error: "text-bad", warning: "text-warn", info: "text-info" };
const PAGE_SIZE = 20;

interface ProblemListProps {
  problems: LocatedProblem[];
  counts: Inspection["counts"];
  provider: ProviderId;
  onProvider(provider: ProviderId): void;
  others: boolean;
  onOthers(enabled: boolean): void;
  onReveal(problem: LocatedProblem): void;
  onFix: RequestAnnotations["onFix"];
}

export default function ProblemList(props: ProblemListProps): ReactNode {
  const { problems, counts, provider, onProvider, others, onOthers, onReveal, onFix } = props;
  const [visibleCount, setVisibleCount] = useState(PAGE_SIZE);
  const total = counts.protocol + counts.catalog + (others ? counts.elsewhere : 0);
  return (
    <section aria-label="Request problems" className="max-h-[45%] shrink-0 overflow-y-auto border-t bg-sunken text-sm">
      <ul className="divide-y">
        {problems.slice(0, visibleCount).map((problem) => (
          <li key={problem.key} className="flex flex-wrap items-start gap-x-3 gap-y-1 px-3.5 py-2">
            <button
              type="button"
              title="Show it in the request"
              className="flex min-w-48 flex-1 gap-2 rounded-sm text-left"
              onClick={() => onReveal(problem)}
            >
              <Icon
                name={problem.severity === "info" ? "question" : "warning"}
                className={`mt-0.5 ${SEVERITY_COLORS[problem.severity]}`}
              />
              <span className="sr-only">{problem.severity}:</span>
              <ProblemText problem={problem} />
            </button>
            {problem.fix && (
              <span className="ml-auto flex max-w-full flex-col items-end gap-1">
                <Button small className="max-w-full" onClick={() => onFix({ key: problem.key })}>
                  <span className="truncate">{problem.fix}</span>
                </Button>
                {problem.alike > 1 && (
                  <Button small look="quiet" onClick={() => onFix({ rule: problem.rule })}>
                    Fix all {formatCount(problem.alike)} like it
                  </Button>
                )}
              </span>
            )}
          </li>
        ))}
      </ul>
      <div className="flex flex-wrap items-center gap-x-4 gap-y-1 px-3.5 py-1.5 text-muted not-first:border-t">
        <SelectField inline small label="Rules of" value={provider} onChange={(id) => onProvider(id as ProviderId)}>
          {PROVIDER_IDS.map((id) => (
            <option key={id} value={id}>
              {getProvider(id).name}
            </option>
          ))}
        </SelectField>
        {counts.elsewhere > 0 && (
          <Checkbox checked={others} onChange={onOthers}>
            Show {formatCount(counts.elsewhere)} for other providers
          </Checkbox>
        )}
        {problems.length > visibleCount ? (
          <Button small look="quiet" onClick={() => setVisibleCount(visibleCount + 5 * PAGE_SIZE)}>
            Show more
          </Button>
        ) : (
          total > problems.length && <span>{formatCount(total - problems.length)} more appear as these are fixed.</span>
        )}
      </div>
    </section>
  );
}
