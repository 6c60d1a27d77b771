import { useId, useMemo, type ReactNode } from "react";
import { PageLink } from "@/components/shell/page-link";
import { NumberField } from "@/components/decide/number-field";
import { Checkbox, TextAreaField } from "@/components/ui/field";
import { usePersistentState } from "@/components/ui/use-persistent-state";
import { useEndpointMetadata } from "@/lib/browser/backend/endpoint-store";
import { usePlayground, useRun } from "@/lib/browser/persistence/playground-store";
import type { Comparison } from "@/lib/core/document/comparison";
import { MODELS } from "@/lib/core/providers/providers";
import { formatCount, formatPlural } from "@/lib/core/util/numbers";
import {
  COMPARISON_MODES,
  findUpFrontChoices,
  hasEveryToolColumn,
  planColumns,
  resolveExpectedTools,
  type ComparisonPlan,
} from "@/lib/features/decide/compare/plan-columns";
import { countTrials, MAX_TRIALS } from "@/lib/features/decide/compare/play-comparison";
import { useCatalog } from "@/lib/features/playground/catalog/catalog-store";
import { ModelChoices } from "./model-choices";
import { RunControls } from "./run-controls";
import type { ComparisonSpec } from "./use-forecast";

const KIND_LABELS: Record<Comparison["kind"], string> = {
  prompt: "One prompt, to its answer",
  list: "Saved queries, to the first tool call",
};
const DEFAULT_PROMPT_COUNT = 100;
const MAX_REPEATS = 20;

function getPlanError(plan: ComparisonSpec, toolCount: number): string | undefined {
  if (toolCount === 0) return "The catalog is empty. Import one in the playground.";
  if (plan.columns.length < 2) return "Choose at least two models.";
  if (!plan.prompts[0]?.query.trim()) return plan.kind === "list" ? "Save some queries first." : "Type a prompt.";
  if (countTrials(plan) <= MAX_TRIALS) return undefined;
  return `That is ${formatCount(countTrials(plan))} runs, and the limit is ${formatCount(MAX_TRIALS)}. Use fewer prompts, repeats or columns.`;
}

/** Returns `model`, followed by one model of each family. */
function getDefaultModels(model: string): string[] {
  const firstPerFamily = MODELS.filter(
    ({ family }, index) => MODELS.findIndex((other) => other.family === family) === index,
  );
  return [...new Set([model, ...firstPerFamily.map(({ slug }) => slug)])];
}

export function CompareForm(): ReactNode {
  const run = useRun((current) => current);
  const { setup } = run;
  const runs = usePlayground(({ playground }) => playground.runs);
  const endpoint = useEndpointMetadata();
  const queries = usePlayground(({ playground }) => playground.queries);
  const tools = useCatalog((catalog) => (catalog.id === setup.catalog ? catalog.tools : undefined));
  // A new object would change `plan` on every render, and each change disables Run until its forecast is ready.
  const defaultChoice = useMemo(
    (): ComparisonPlan => ({ mode: "deferral", models: getDefaultModels(setup.model), everyTool: false }),
    [setup.model],
  );
  const [choice, setChoice] = usePersistentState("compare plan", defaultChoice);
  const [kind, setKind] = usePersistentState<Comparison["kind"]>("compare kind", "prompt");
  const [prompt, setPrompt] = usePersistentState("compare prompt", setup.prompt);
  const [promptCount, setPromptCount] = usePersistentState("compare first", DEFAULT_PROMPT_COUNT);
  const [repeats, setRepeats] = usePersistentState("compare repeats", 1);

  const plan = useMemo((): ComparisonSpec | undefined => {
    if (!tools) return undefined;
    const names = tools.map(({ name }) => name);
    // With nothing deferred there would be nothing to compare.
    const upFront = findUpFrontChoices([...runs, run], run.setup.catalog, names);
    const columns = planColumns({ ...run.setup, upFront }, names, choice, endpoint);
    return kind === "list"
      ? { kind, columns, repeats, prompts: resolveExpectedTools(queries.slice(0, promptCount), names) }
      : { kind, columns, repeats: 1, prompts: [{ query: prompt }] };
  }, [run, runs, endpoint, tools, choice, kind, repeats, queries, promptCount, prompt]);
  const planError = plan && tools ? getPlanError(plan, tools.length) : "Reading the catalog…";

  return (
    <div className="grid gap-x-8 gap-y-4 md:grid-cols-[18rem_1fr]">
      <div>
        <RadioGroup
          legend="What differs"
          labels={COMPARISON_MODES}
          value={choice.mode}
          onChange={(mode) => setChoice({ ...choice, mode })}
        />
        {!hasEveryToolColumn(choice.mode) && (
          <Checkbox checked={choice.everyTool} onChange={(everyTool) => setChoice({ ...choice, everyTool })}>
            {choice.mode === "models" ? "Add each model with every tool" : "Add a column with every tool"}
          </Checkbox>
        )}
      </div>
      <div className="flex min-w-0 flex-col gap-3">
        {choice.mode === "models" && (
          <ModelChoices
            legend="Models"
            chosen={choice.models}
            onChange={(models) => setChoice({ ...choice, models })}
          />
        )}
        <RadioGroup legend="What to run" labels={KIND_LABELS} value={kind} onChange={(chosen) => setKind(chosen)} />
        {kind === "prompt" ? (
          <TextAreaField
            label="Prompt"
            hint="No tool is really run. Each call gets a sample result. On the simulator, a result that you wrote is used instead."
            rows={2}
            value={prompt}
            onChange={setPrompt}
          />
        ) : (
          <div className="flex flex-col gap-2">
            <p className="text-sm text-muted">
              {formatPlural(queries.length, "saved query", "saved queries")},{" "}
              {formatCount(queries.filter(({ gold }) => gold).length)} with expected tools. Type or import them in the{" "}
              <PageLink href="/search" className="link">
                Search lab
              </PageLink>
              .
            </p>
            {queries.length > 0 && (
              <div className="grid grid-cols-2 gap-3">
                <NumberField
                  label="Use the first"
                  min={1}
                  max={queries.length}
                  integer
                  value={Math.min(promptCount, queries.length)}
                  onChange={setPromptCount}
                />
                <NumberField label="Repeats" min={1} max={MAX_REPEATS} integer value={repeats} onChange={setRepeats} />
              </div>
            )}
          </div>
        )}
        <RunControls plan={planError ? undefined : plan} planError={planError} />
      </div>
    </div>
  );
}

interface RadioGroupProps<Id extends string> {
  legend: string;
  labels: Record<Id, string>;
  value: Id;
  onChange(id: Id): void;
}

function RadioGroup<Id extends string>({ legend, labels, value, onChange }: RadioGroupProps<Id>): ReactNode {
  const name = useId();
  return (
    <fieldset>
      <legend className="mb-1 font-medium">{legend}</legend>
      {(Object.keys(labels) as Id[]).map((id) => (
        <label key={id} className="flex min-h-6 items-center gap-2">
          <input type="radio" name={name} checked={id === value} onChange={() => onChange(id)} />
          {labels[id]}
        </label>
      ))}
    </fieldset>
  );
}
