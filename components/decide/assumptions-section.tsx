import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import {
  ASSUMPTION_FIELDS,
  ASSUMPTION_RANGES,
  clampAssumptions,
  type Assumptions,
} from "@/lib/core/cost/cost-settings";
import { changeCostSettings, useCostSettings } from "@/lib/features/decide/cost-settings-store";
import { getAssumptionOrigin, type Scenario } from "@/lib/features/decide/scenario";
import { Section } from "./decision-view";
import { NumberField } from "./number-field";

export function AssumptionsSection({ scenario }: { scenario: Scenario }): ReactNode {
  const { assumptions } = useCostSettings();
  const values = { ...scenario.defaults, ...clampAssumptions(assumptions) };
  function changeAssumption(key: keyof Assumptions, inputValue: number, multiplier: number): void {
    const others = Object.entries(assumptions ?? {}).filter(([other]) => other !== key);
    // A value equal to the run's default is not stored as an override.
    const all =
      inputValue === Math.round(scenario.defaults[key] * multiplier)
        ? others
        : [...others, [key, inputValue / multiplier]];
    changeCostSettings({ assumptions: all.length > 0 ? (Object.fromEntries(all) as Partial<Assumptions>) : undefined });
  }
  return (
    <Section
      title="One conversation"
      action={
        assumptions && (
          <Button small onClick={() => changeCostSettings({ assumptions: undefined }, "Assumptions reset.")}>
            Reset assumptions
          </Button>
        )
      }
    >
      <div className="grid grid-cols-2 gap-x-3 gap-y-2 @md:grid-cols-3 @3xl:grid-cols-7">
        {ASSUMPTION_FIELDS.map(({ key, label, displayFactor: multiplier = 1 }) => {
          const [min, max] = ASSUMPTION_RANGES[key];
          return (
            <NumberField
              key={key}
              label={label}
              hint={getAssumptionOrigin(scenario, key)}
              min={min * multiplier}
              max={max * multiplier}
              integer
              value={Math.round(values[key] * multiplier)}
              onChange={(value) => changeAssumption(key, value, multiplier)}
            />
          );
        })}
      </div>
    </Section>
  );
}
