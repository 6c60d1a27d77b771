import type { ReactNode } from "react";
import { SelectField } from "@/components/ui/field";
import { getBackend } from "@/lib/browser/backend/backend";
import { changePlayground, usePlayground } from "@/lib/browser/persistence/playground-store";
import { getOfferedStrategies, STRATEGIES, type SearchSettings, type Strategy } from "@/lib/core/search/settings";
import { setExternalSearch, useExternalSearch } from "@/lib/features/playground/run/search-store";

const RESULT_LIMIT_OPTIONS = [1, 2, 3, 4, 5, 6, 8, 10, 15, 20];

function changeSearch(changes: Partial<SearchSettings>): void {
  changePlayground((playground) => ({ ...playground, search: { ...playground.search, ...changes } }));
}

function chooseStrategy(value: Strategy | "url"): void {
  setExternalSearch(useExternalSearch.getState().externalSearch, value === "url");
  if (value !== "url") changeSearch({ strategy: value });
}

/** How the client searches. It is not part of any request, so changing it starts no new run. */
export function SearchSettingsFields(): ReactNode {
  const { strategy, limit } = usePlayground(({ playground }) => playground.search);
  const { externalSearch, inRuns } = useExternalSearch();
  const hint = inRuns
    ? `Step, Present and comparisons send their queries to it. Exported code uses ${STRATEGIES[strategy].label}.`
    : STRATEGIES[strategy].summary;
  return (
    <div className="grid gap-4 sm:grid-cols-[2fr_1fr]">
      <SelectField
        label="Search strategy"
        hint={hint}
        value={inRuns ? "url" : strategy}
        onChange={(value) => chooseStrategy(value as Strategy | "url")}
      >
        {getOfferedStrategies(strategy).map((id) => (
          <option key={id} value={id}>
            {STRATEGIES[id].label}
          </option>
        ))}
        {getBackend().offers.network && (
          <option value="url" disabled={!externalSearch || !("address" in externalSearch)}>
            {externalSearch && "address" in externalSearch
              ? "Your search URL"
              : "Your search URL (add it in the Search lab)"}
          </option>
        )}
      </SelectField>
      <SelectField
        label="Maximum results"
        hint="Each result adds its schema to every later request."
        value={limit}
        onChange={(value) => changeSearch({ limit: Number(value) })}
      >
        {[...new Set([...RESULT_LIMIT_OPTIONS, limit])].map((count) => (
          <option key={count}>{count}</option>
        ))}
      </SelectField>
    </div>
  );
}
