import { useMemo, type ReactNode } from "react";
import { SelectField } from "@/components/ui/field";
import { useJob } from "@/components/ui/use-job";
import { useRun } from "@/lib/browser/persistence/playground-store";
import type { Setup } from "@/lib/core/run/setup";
import { INDEX_BUDGET, INDEX_LABELS, INDEX_LEVELS } from "@/lib/core/surfaces/tool-index";
import { formatCount } from "@/lib/core/util/numbers";
import { computeIndexCosts } from "@/lib/features/playground/run/run-client";
import type { IndexCosts } from "@/lib/features/playground/run/run-jobs";
import { useRunSnapshot } from "@/lib/features/playground/run/run-snapshot-store";
import { changeSetup } from "@/lib/features/playground/run/setup-actions";

/** Computed after the run's tokens are counted, and debounced, so that it never delays a toggle or a keystroke. */
function useIndexCosts(): IndexCosts | undefined {
  const setup = useRunSnapshot(({ snapshot }) => (snapshot?.view.counted ? snapshot.run.setup : undefined));
  return useJob(
    useMemo(() => setup && (() => computeIndexCosts(setup)), [setup]),
    150,
  ).value;
}

export function IndexPicker(): ReactNode {
  const index = useRun(({ setup }) => setup.index);
  const costs = useIndexCosts();
  const automatic = costs?.automatic ?? "descriptions";
  const fallbackNote =
    costs && index === "auto" && automatic !== "descriptions"
      ? ` A shorter list is used, because names and descriptions would cost ${formatCount(costs.tokens.descriptions)} tokens.`
      : "";
  return (
    <SelectField
      label="Tool index"
      hint={`A list in the system prompt that tells the model which tools it can search for.${fallbackNote}`}
      value={index}
      onChange={(value) => changeSetup({ index: value as Setup["index"] })}
    >
      <optgroup label={`Automatic: the most detail within ${formatCount(INDEX_BUDGET)} tokens`}>
        <option value="auto">{INDEX_LABELS[automatic]}</option>
      </optgroup>
      <optgroup label="Always">
        {INDEX_LEVELS.map((level) => (
          <option key={level} value={level}>
            {INDEX_LABELS[level] + (costs ? ` · ${formatCount(costs.tokens[level])} tokens` : "")}
          </option>
        ))}
      </optgroup>
    </SelectField>
  );
}
