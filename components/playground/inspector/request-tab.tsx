import { useCallback, useEffectEvent, useLayoutEffect, useMemo, useState, type ReactNode } from "react";
import { JsonEditor } from "@/components/editor/json-editor";
import { Button } from "@/components/ui/button";
import { createLazyComponent } from "@/components/ui/lazy-component";
import { useJob } from "@/components/ui/use-job";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import { changeRun } from "@/lib/browser/persistence/playground-store";
import { getOpenedProvider, withOpenedProvider } from "@/lib/core/run/run";
import type { StepView } from "@/lib/core/run/run-view";
import { SURFACE_PATHS } from "@/lib/core/surfaces/surface-ids";
import { formatCount } from "@/lib/core/util/numbers";
import { useNetworkIdle } from "@/lib/features/playground/catalog/catalog-store";
import type { LocatedProblem } from "@/lib/features/playground/inspector/inspect-request";
import {
  fixProblem,
  getInspection,
  getStepKey,
  useInspected,
  useInspector,
} from "@/lib/features/playground/inspector/inspector-store";
import { ProblemSummary } from "./problem-summary";
import type { RequestAnnotations, RequestMarks } from "./request-marks";
import { useRequestText } from "./use-request-text";

const ProblemList = createLazyComponent(() => import("./problem-list"));
const ToolEntryDialog = createLazyComponent(() => import("./tool-entry-dialog"));

function runWithRetryPrompt(work: () => Promise<void>): void {
  work().catch((error: unknown) => notifyError(error, () => runWithRetryPrompt(work), work));
}

export function RequestTab({ turnIndex, step }: { turnIndex: number; step: StepView }): ReactNode {
  const { text, subject, described, hidden, showAll, onChange } = useRequestText(turnIndex);
  const inspected = useInspected(turnIndex);
  const { surface } = inspected.run.setup;
  const { isProblemListOpen, problemToReveal, providerOverride } = useInspector();
  const stepKey = getStepKey(inspected.run.id, turnIndex);
  const rulesProvider = providerOverride?.subject === stepKey ? providerOverride.provider : undefined;
  const inspectRequest = useCallback(
    () => getInspection(inspected, text, rulesProvider),
    [inspected, text, rulesProvider],
  );
  const [marks, setMarks] = useState<RequestMarks>();
  // Loading the inspector's code blocks the worker, so it waits with the editor and does not delay the first step.
  const isInspectable = (useNetworkIdle() || marks !== undefined) && described;
  const { value: inspection, fresh } = useJob(isInspectable ? inspectRequest : undefined);
  const [others, setOthers] = useState(false);
  const [entry, setEntry] = useState<{ index?: number }>();

  const problems = useMemo(
    () => inspection?.problems.filter((each) => others || !each.elsewhere) ?? [],
    [inspection, others],
  );
  const onFix = useCallback<RequestAnnotations["onFix"]>(
    (which) => fixProblem(inspected, which, rulesProvider),
    [inspected, rulesProvider],
  );
  const { tools, newLines } = inspection ?? {};
  const toolsNote = `${tools?.summary}${tools?.sameAsBefore ? `, same as turn ${turnIndex}` : ""}`;
  const expandHistory = useEffectEvent(showAll);

  // Runs before paint, so that the markers appear one frame sooner.
  useLayoutEffect(() => {
    if (!marks || !fresh) return;
    runWithRetryPrompt(() =>
      marks.showAnnotations({ text, subject, problems, newLines: newLines ?? [], tools, toolsNote, onFix }),
    );
    const requestedProblem = inspection?.problems.find(({ key }) => key === problemToReveal);
    // `problemToReveal` stays set until the text that contains the problem has its markers.
    if (requestedProblem?.folded) return expandHistory();
    if (requestedProblem) marks.revealProblem(requestedProblem);
    if (problemToReveal !== undefined) useInspector.setState({ problemToReveal: undefined });
  }, [marks, fresh, inspection, problems, newLines, tools, toolsNote, onFix, subject, problemToReveal, text]);

  function onReveal(problem: LocatedProblem): void {
    const [key, index] = problem.path;
    if (tools?.placeholder && key === "tools" && typeof index === "number") setEntry({ index });
    else useInspector.setState({ problemToReveal: problem.key });
  }

  const { invalid } = step;
  const parseError = invalid
    ? `Not valid JSON, line ${invalid.line}: ${invalid.message}`
    : step.damaged && "A placeholder is damaged. Undo the edit.";
  return (
    <>
      <JsonEditor
        key={surface}
        last
        label="Request"
        path={`request-${surface}.json`}
        value={text}
        subject={subject}
        onChange={onChange}
        onMount={(editor, monaco) =>
          runWithRetryPrompt(async () => {
            const { attachMarks } = await import("./request-marks");
            if (editor.getModel()) setMarks(attachMarks(editor, monaco));
          })
        }
      />

      {isProblemListOpen && inspection && !parseError && (
        <ProblemList
          {...{ problems, others, onReveal, onFix }}
          counts={inspection.counts}
          provider={inspection.provider}
          onProvider={(provider) =>
            getOpenedProvider(inspected.run)
              ? changeRun((run) => withOpenedProvider(run, provider))
              : useInspector.setState({ providerOverride: { provider, subject: stepKey } })
          }
          onOthers={setOthers}
        />
      )}
      {entry && <ToolEntryDialog inspected={inspected} index={entry.index} onClose={() => setEntry(undefined)} />}

      <div className="flex h-8 shrink-0 items-center gap-3 border-t px-3.5 text-sm text-muted">
        {parseError ? (
          <span className="truncate text-bad">{parseError}</span>
        ) : (
          inspection && <ProblemSummary inspection={inspection} />
        )}
        {tools?.placeholder && (
          <Button small aria-haspopup="dialog" onClick={() => setEntry({})}>
            Edit a tool
          </Button>
        )}
        {hidden > 0 && (
          <Button
            small
            className="shrink-0"
            title={`Show the ${formatCount(hidden)} earlier entries`}
            onClick={showAll}
          >
            Show all
          </Button>
        )}
        <span className="ml-auto min-w-0 shrink-[99] truncate @max-sm:hidden">
          <code className="@max-lg:hidden">POST {SURFACE_PATHS[surface]}</code>
          {step.state === "sent" && (
            <>
              <span className="@max-lg:hidden"> · </span>Edit it to start a branch
            </>
          )}
        </span>
      </div>
    </>
  );
}
