import type { ReactNode } from "react";

const PATHS = {
  check: "M3 8.5l3.2 3.2L13 4.5",
  close: "M4 4l8 8M12 4l-8 8",
  down: "M4.5 6.5L8 10l3.5-3.5",
  left: "M9.5 4.5L6 8l3.5 3.5",
  right: "M6.5 4.5L10 8l-3.5 3.5",
  warning: "M8 2.2l6.3 11.3H1.7zM8 6.5v3.2M8 11.6v.1",
  question: "M5.7 5.8a2.3 2.3 0 1 1 3.5 2c-.8.5-1.2 1-1.2 1.9M8 12.4v.1",
  more: "M3.2 8h.1M7.95 8h.1M12.7 8h.1",
  plus: "M8 3.5v9M3.5 8h9",
  retry: "M13 8a5 5 0 1 1-1.6-3.7M12 1.8v3h-3",
  sliders: "M2.5 5h5m3 0h3M2.5 11h2m3 0h6M9 3.3v3.4M6 9.3v3.4",
  expand: "M9.5 2.5h4v4M6.5 13.5h-4v-4M13.5 2.5L9.3 6.7M2.5 13.5l4.2-4.2",
  folder: "M2 4.5v8h12V6H8L6.5 3.5H2z",

  download: "M8 2.5v8M4.5 7.5L8 11l3.5-3.5M3 13.5h10",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name, className = "" }: { name: IconName; className?: string }): ReactNode {
  return (
    <svg viewBox="0 0 16 16" aria-hidden className={`size-3.5 shrink-0 fill-none stroke-current ${className}`}>
      <path d={PATHS[name]} strokeWidth={name === "more" ? 2.4 : 1.5} strokeLinecap="round" strokeLinejoin="round" />
    </svg>
  );
}
