import type { ReactNode } from "react";
import { formatCount } from "@/lib/core/util/numbers";

const MAX_PREVIEW_LENGTH = 40_000;
/** Matches only comments and strings, whose syntax is similar in the three languages and JSON. */
const TOKEN_PATTERN = /("""[^]*?"""|^[ \t]*(?:\/\/|\/\*\*|# ).*|"(?:\\.|[^"\\\n])*"|`[^`\n]*`)/m;

/** The first `MAX_PREVIEW_LENGTH` characters of `text`, with basic syntax highlighting. */
export function CodeText({ name, text, short }: { name: string; text: string; short?: boolean }): ReactNode {
  const parts = text.slice(0, MAX_PREVIEW_LENGTH).split(TOKEN_PATTERN);
  return (
    <pre
      tabIndex={0}
      role="group"
      aria-label={name}
      className={`${short ? "max-h-[min(16rem,27dvh)]" : "h-[min(26rem,45dvh)]"} overflow-auto rounded-lg border bg-sunken p-3 text-sm leading-5 -outline-offset-2`}
    >
      {parts.map((part, index) =>
        index % 2 === 0 ? (
          part
        ) : (
          <span key={index} className={/^(`|"(?!""))/.test(part) ? "text-info" : "text-muted"}>
            {part}
          </span>
        ),
      )}
      {text.length > MAX_PREVIEW_LENGTH && (
        <span className="text-muted">{`\n… ${formatCount(text.length - MAX_PREVIEW_LENGTH)} more characters, which Copy and Download include`}</span>
      )}
    </pre>
  );
}
