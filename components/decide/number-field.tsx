import { useState, type ReactNode } from "react";
import { Field } from "@/components/ui/field";
import { formatCount } from "@/lib/core/util/numbers";

interface NumberFieldProps {
  min: number;
  max: number;
  integer?: boolean;
  /** Matches the size of the other fields in a dialog. */
  large?: boolean;
  label: string;
  hint?: string;
  value?: number;
  onChange(value: number): void;
}

const displayFormat = new Intl.NumberFormat("en-US", { maximumFractionDigits: 6 });
const EXPONENTS: Record<string, number> = { k: 3, m: 6 };

/** Parses a number as typed or pasted: "$1.40", "0,14", "500,000", "500k" or "90%". */
export function parseNumberInput(input: string): number | undefined {
  const [, digits, suffix = ""] =
    /^\$?([\d.,]+)([km%]?)$/.exec(input.normalize("NFKC").replace(/\s/g, "").toLowerCase()) ?? [];
  if (digits === undefined) return undefined;
  const grouped = /^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(digits);
  // The suffix becomes an exponent, because 4.1 * 1e6 is not an integer in floating point.
  const number = Number(`${grouped ? digits.replaceAll(",", "") : digits.replace(",", ".")}e${EXPONENTS[suffix] ?? 0}`);
  return Number.isFinite(number) ? number : undefined;
}

/** A valid value is applied on each keystroke. An invalid one shows an error and restores `valueBeforeEdit`. */
export function NumberField({ label, hint, value, min, max, integer, large, onChange }: NumberFieldProps): ReactNode {
  const [input, setInput] = useState<string>();
  const [valueBeforeEdit, setValueBeforeEdit] = useState(value);
  function parseValidNumber(text: string): number | undefined {
    const number = parseNumberInput(text) ?? NaN;
    return number >= min && number <= max && (!integer || Number.isInteger(number)) ? number : undefined;
  }
  const isInvalid = input !== undefined && parseValidNumber(input) === undefined;
  const error = `Enter a ${integer ? "whole " : ""}number from ${formatCount(min)} to ${formatCount(max)}.`;
  return (
    <Field label={label} hint={hint} error={isInvalid ? error : undefined} className={large ? "" : "gap-0.5! text-sm"}>
      {(attributes) => (
        <input
          {...attributes}
          inputMode="decimal"
          autoComplete="off"
          className={`input w-full tabular-nums ${large ? "" : "min-h-7"}`}
          value={input ?? (value === undefined ? "" : displayFormat.format(value))}
          onChange={({ target }) => {
            setInput(target.value);
            if (input === undefined) setValueBeforeEdit(value);
            const number = parseValidNumber(target.value) ?? (input === undefined ? value : valueBeforeEdit);
            if (number !== undefined && number !== value) onChange(number);
          }}
          onBlur={() => setInput(undefined)}
        />
      )}
    </Field>
  );
}
