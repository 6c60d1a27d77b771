import { useCallback, useState, type FormEvent, type ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Field, Select, SelectField } from "@/components/ui/field";
import { useJob } from "@/components/ui/use-job";
import { getRun } from "@/lib/browser/persistence/playground-store";
import type { ArgumentField } from "@/lib/core/simulator/chosen-call";
import { getCallChoices } from "@/lib/features/playground/run/run-client";
import { getRunContext } from "@/lib/features/playground/run/run-snapshot-store";
import { serializeCall } from "@/lib/features/playground/tools/serialize-call";

interface CallEditorProps {
  turnIndex: number;
  busy: boolean;
  onChoose(call: string): void;
  onCancel(): void;
}

const GRID = "grid grid-cols-[repeat(auto-fit,minmax(10rem,1fr))] gap-2";

const scrollFormIntoView = (form: HTMLElement | null): void => void form?.scrollIntoView({ block: "nearest" });

export default function CallEditor({ turnIndex, busy, onChoose, onCancel }: CallEditorProps): ReactNode {
  const [requestedTool, setRequestedTool] = useState<string>();
  const [typedValues, setTypedValues] = useState<ReadonlyMap<string, string>>(new Map());
  const [error, setError] = useState<string>();
  const { value: choices, fresh } = useJob(
    useCallback(() => getCallChoices(getRun(), getRunContext(), turnIndex, requestedTool), [turnIndex, requestedTool]),
  );
  if (!choices) return null;
  const { names, form } = choices;
  if (!form) return <p className="text-sm text-muted">This request has no tool to call. Import a catalog first.</p>;

  async function handleSubmit(event: FormEvent): Promise<void> {
    event.preventDefault();
    const call = form && (await serializeCall(form, typedValues));
    setError(call?.ok ? undefined : call?.error);
    if (call?.ok) onChoose(call.value);
  }

  function renderField({ key, description, isText, options, value }: ArgumentField): ReactNode {
    const control = {
      value: typedValues.get(key) ?? value,
      title: description,
      onChange: ({ target }: { target: { value: string } }) =>
        setTypedValues(new Map(typedValues).set(key, target.value)),
    };
    return (
      <Field key={key} label={key}>
        {(ids) =>
          options ? (
            <Select {...ids} {...control}>
              <option value="">Not set</option>
              {options.map((option) => (
                <option key={option}>{option}</option>
              ))}
            </Select>
          ) : (
            <textarea
              rows={1}
              {...ids}
              {...control}
              placeholder={isText ? "" : "JSON"}
              spellCheck={false}
              className="input field-sizing-content max-h-40 resize-none font-mono"
            />
          )
        }
      </Field>
    );
  }
  const optional = form.fields.filter(({ required, value }) => !required && value === "");

  return (
    <form
      ref={scrollFormIntoView}
      aria-label="Call"
      onSubmit={handleSubmit}
      className="flex w-full scroll-mb-4 flex-col gap-2 rounded-lg bg-sunken p-2.5 text-sm"
    >
      <SelectField
        label="Tool"
        hint={form.description}
        className="font-mono"
        value={requestedTool ?? form.name}
        onChange={(value) => (setRequestedTool(value), setTypedValues(new Map()), setError(undefined))}
      >
        {names.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </SelectField>
      <div className={`${GRID} empty:hidden`}>
        {form.fields.filter((field) => !optional.includes(field)).map(renderField)}
      </div>
      {optional.length > 0 && (
        <details>
          <summary className="w-fit rounded-sm text-muted">Optional arguments</summary>
          <div className={`${GRID} pt-2`}>{optional.map(renderField)}</div>
        </details>
      )}
      <div className="flex flex-wrap items-center gap-2">
        <Button type="submit" look="primary" disabled={busy || !fresh}>
          {form.isSearch ? "Make this search" : "Make this call"}
        </Button>
        <Button look="quiet" onClick={onCancel}>
          Cancel
        </Button>
        {error && (
          <p role="alert" className="text-bad">
            {error}
          </p>
        )}
      </div>
    </form>
  );
}
