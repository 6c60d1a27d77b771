import type { ReactNode } from "react";
import { TextAreaField } from "./field";

interface HeadersFieldProps {
  /** Says where the headers are sent and how long they are retained. */
  hint: string;
  error?: string;
  initial?: Record<string, string>;
}

/** A form field for HTTP headers. `readHeaderLines` reads it. */
export function HeadersField({ hint, error, initial = {} }: HeadersFieldProps): ReactNode {
  const lines = Object.entries(initial).map((header) => header.join(": "));
  return (
    <TextAreaField
      label="Headers"
      hint={`Optional, one per line. ${hint}`}
      error={error}
      name="headers"
      rows={2}
      spellCheck={false}
      defaultValue={lines.join("\n")}
      placeholder="Authorization: Bearer …"
      className="font-mono text-sm"
    />
  );
}

export const readHeaderLines = (form: FormData): string[] => String(form.get("headers")).split("\n");
