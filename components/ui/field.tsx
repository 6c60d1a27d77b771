import { useId, type ComponentProps, type ReactNode } from "react";
import { Icon } from "./icon";

/** A native `select`, so that it works the same by keyboard and on a phone. */
export function Select({ className = "", small, ...props }: ComponentProps<"select"> & { small?: boolean }): ReactNode {
  const size = small ? "h-6 rounded-md pl-2 text-sm" : "h-8 rounded-lg pl-2.5";
  return (
    <span className={`relative inline-flex min-w-0 items-center text-ink ${className}`}>
      <select
        className={`field-sizing-content max-w-full min-w-0 grow appearance-none truncate border border-edge bg-surface pr-6 font-medium enabled:hover:bg-sunken disabled:opacity-60 ${size}`}
        {...props}
      />
      <Icon name="down" className="pointer-events-none absolute right-1.5" />
    </span>
  );
}

interface FieldProps {
  label: string;
  hint?: ReactNode;
  error?: string;
  /** The label beside the control, as in a toolbar. */
  inline?: boolean;
  /**
   * The value is self-explanatory, so a narrow toolbar shows the label only to screen readers, and truncates a long
   * value.
   */
  collapsibleLabel?: boolean;
  className?: string;
  /** The control, given the attributes that tie it to the label and the hint. */
  children(attributes: { id: string; "aria-describedby"?: string; "aria-invalid"?: true }): ReactNode;
}

export function Field({
  label,
  hint,
  error,
  inline,
  collapsibleLabel,
  className = "",
  children,
}: FieldProps): ReactNode {
  const id = useId();
  const note = error ?? hint;
  const width = collapsibleLabel ? "lg:max-w-fit lg:grow lg:basis-36" : "";
  return (
    <div className={`flex min-w-0 ${inline ? "items-center gap-2" : "flex-col gap-1"} ${width} ${className}`}>
      <label
        htmlFor={id}
        className={inline ? `shrink-0 text-muted ${collapsibleLabel ? "lg:max-xl:sr-only" : ""}` : "font-medium"}
      >
        {label}
      </label>
      {children({ id, "aria-describedby": note ? `${id}-note` : undefined, "aria-invalid": error ? true : undefined })}
      {note && (
        <p id={`${id}-note`} className={`text-sm ${error ? "text-bad" : "text-muted"}`}>
          {note}
        </p>
      )}
    </div>
  );
}

/** A `Field` around one `Tag` element, which takes the other props. `onChange` receives the element's value. */
type ControlFieldProps<Tag extends "input" | "textarea" | "select"> = Omit<FieldProps, "children"> &
  Omit<ComponentProps<Tag>, "onChange"> & { onChange?(value: string): void };

export function TextField(props: ControlFieldProps<"input">): ReactNode {
  const { label, hint, error, className = "", onChange, ...input } = props;
  return (
    <Field label={label} hint={hint} error={error}>
      {(ids) => (
        <input
          {...ids}
          {...input}
          className={`input ${className}`}
          onChange={(event) => onChange?.(event.target.value)}
        />
      )}
    </Field>
  );
}

export function TextAreaField(props: ControlFieldProps<"textarea">): ReactNode {
  const { label, hint, error, className = "", onChange, ...textarea } = props;
  return (
    <Field label={label} hint={hint} error={error}>
      {(ids) => (
        <textarea
          {...ids}
          {...textarea}
          className={`input ${className}`}
          onChange={(event) => onChange?.(event.target.value)}
        />
      )}
    </Field>
  );
}

export function SelectField({
  label,
  hint,
  inline,
  collapsibleLabel,
  onChange,
  ...select
}: ControlFieldProps<"select"> & { small?: boolean }): ReactNode {
  return (
    <Field label={label} hint={hint} inline={inline} collapsibleLabel={collapsibleLabel}>
      {(ids) => <Select {...ids} {...select} onChange={(event) => onChange?.(event.target.value)} />}
    </Field>
  );
}

interface CheckboxProps extends Omit<ComponentProps<"input">, "onChange"> {
  onChange(checked: boolean): void;
}

/** A checkbox whose label is `children`. */
export function Checkbox({ onChange, className = "", children, ...input }: CheckboxProps): ReactNode {
  return (
    <label className={`flex min-h-6 items-center gap-2 ${className}`}>
      <input type="checkbox" className="shrink-0" onChange={(event) => onChange(event.target.checked)} {...input} />
      {children}
    </label>
  );
}
