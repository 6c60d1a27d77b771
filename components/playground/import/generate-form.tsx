import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { LIMITS } from "@/lib/core/util/limits";
import { formatCount } from "@/lib/core/util/numbers";

const SIZES = [100, 1000, 10_000];

export function parseToolCount(text: string): number | undefined {
  const count = Number(text);
  return Number.isInteger(count) && count >= 1 && count <= LIMITS.tools ? count : undefined;
}

export function GenerateForm({ typed, onChange }: { typed: string; onChange(typed: string): void }): ReactNode {
  return (
    <Field
      label="Number of tools"
      hint="Generates synthetic tools of a realistic size, to show tokens and speed at scale. Search results on them do not predict results on your own tools."
      error={
        parseToolCount(typed) ? undefined : `Enter a whole number from 1 to the limit of ${formatCount(LIMITS.tools)}.`
      }
    >
      {(attributes) => (
        <div className="flex gap-2">
          <input
            {...attributes}
            type="number"
            min={1}
            max={LIMITS.tools}
            className="input w-28 tabular-nums"
            value={typed}
            onChange={(event) => onChange(event.target.value)}
          />
          {SIZES.map((size) => (
            <Button key={size} onClick={() => onChange(String(size))}>
              {formatCount(size)}
            </Button>
          ))}
        </div>
      )}
    </Field>
  );
}
