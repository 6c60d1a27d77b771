import type { ComponentProps, ReactNode } from "react";

// A `Badge` and a `Callout` show a status in the colors of its `Tone`.

export const TONES = {
  plain: "bg-fill text-muted",
  good: "bg-good-fill text-good",
  warn: "bg-warn-fill text-warn",
  bad: "bg-bad-fill text-bad",
  info: "bg-info-fill text-info",
};

export type Tone = keyof typeof TONES;

export function Badge({
  tone = "plain",
  className = "",
  ...props
}: ComponentProps<"span"> & { tone?: Tone }): ReactNode {
  return (
    <span
      className={`inline-flex h-[18px] shrink-0 items-center gap-1 rounded-full px-2 text-xs font-normal whitespace-nowrap ${TONES[tone]} ${className}`}
      {...props}
    />
  );
}

/** A short message that needs attention, with any action buttons. */
export function Callout({
  tone,
  className = "",
  children,
}: {
  tone: Tone;
  className?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <div
      role={tone === "bad" ? "alert" : "status"}
      className={`flex flex-wrap items-center gap-x-3 gap-y-1.5 rounded-lg px-3 py-2 text-sm wrap-anywhere [&_button]:text-ink ${TONES[tone]} ${className}`}
    >
      {children}
    </div>
  );
}
