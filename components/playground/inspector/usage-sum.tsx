import type { ReactNode } from "react";
import type { Usage } from "@/lib/core/surfaces/reply";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { formatCount } from "@/lib/core/util/numbers";

function describePromptTotal(surface: SurfaceId, { addends, cached }: Usage): string {
  if (surface !== "messages")
    return `${addends[0]?.field} is the whole prompt, cached tokens and loaded schemas included.`;
  return addends.length === 1 && cached
    ? "With no cache_creation_input_tokens, input_tokens is read as already including the cache read, as Baseten's gateway does."
    : "On Messages, input_tokens counts only uncached input, so the cache fields are added to it.";
}

/** Shows how the prompt total is computed from the usage fields of `surface`. */
export function UsageSum({ surface, usage }: { surface: SurfaceId; usage: Usage }): ReactNode {
  const { addends, prompt, cached, output } = usage;
  if (prompt === undefined) return <p className="text-muted">The reply has no usage, so its tokens are estimated.</p>;
  const renderRow = (label: ReactNode, tokens: number | undefined, className = "", key?: string): ReactNode => (
    <div key={key} className={`flex justify-between gap-4 ${className}`}>
      <dt className="truncate">{label}</dt>
      <dd>{tokens === undefined ? "not reported" : formatCount(tokens)}</dd>
    </div>
  );
  return (
    <>
      <dl className="max-w-80 tabular-nums">
        {addends.map(({ field, tokens }, index) =>
          renderRow(<code>{`${index > 0 ? "+ " : ""}usage.${field}`}</code>, tokens, "", field),
        )}
        {renderRow("Prompt tokens", prompt, "border-t font-semibold")}
        {renderRow("Of those, cached", cached, "text-muted")}
        {renderRow("Output tokens", output, "text-muted")}
      </dl>
      <p className="text-muted">{describePromptTotal(surface, usage)}</p>
    </>
  );
}
