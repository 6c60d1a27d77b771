import { useCallback, useState, type ReactNode } from "react";
import { useJob } from "@/components/ui/use-job";
import { formatCount } from "@/lib/core/util/numbers";
import type { InspectedTurn } from "@/lib/features/playground/inspector/inspected-turn";
import { readBlock } from "@/lib/features/playground/inspector/inspector-store";
import type { BlockView } from "@/lib/features/playground/inspector/model-view";

interface PromptBlockProps {
  block: BlockView;
  inspected: InspectedTurn;
  /** The length of the cached prompt prefix, in tokens. */
  cached: number;
  /** Whether `cached` is an estimate of what a cache could serve. */
  estimated: boolean;
}

const MAX_TEXT_LENGTH = 50_000;

/** One block of the prompt, which expands to show its text. */
export function PromptBlock({ block, inspected, cached, estimated }: PromptBlockProps): ReactNode {
  const { index, title, isTool, tokens, start, preview } = block;
  const [open, setOpen] = useState(false);
  const loadText = useCallback(() => readBlock(inspected, index), [inspected, index]);
  const text = useJob(open ? loadText : undefined).value;
  const cachedTokenCount = Math.min(Math.max(cached - start, 0), tokens);
  const line = (
    <>
      <span className={`max-w-[60%] shrink-0 truncate ${isTool ? "font-mono" : ""}`}>{title}</span>
      <span className="min-w-0 flex-1 truncate text-muted">{preview}</span>
      {cachedTokenCount > 0 && (
        <span className="shrink-0 text-xs text-info">
          {cachedTokenCount < tokens && `${formatCount(cachedTokenCount)} `}
          {estimated ? "cacheable" : "cached"}
        </span>
      )}
      <span className="min-w-10 shrink-0 text-right">{formatCount(tokens)}</span>
    </>
  );
  const rowClassName = "flex min-h-6 items-center gap-2 rounded-sm";
  if (!preview && !isTool) return <div className={rowClassName}>{line}</div>;
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary className={`${rowClassName} hover:bg-sunken`}>{line}</summary>
      <pre className="mb-1 rounded-md bg-sunken p-2 text-xs wrap-anywhere whitespace-pre-wrap">
        {text?.slice(0, MAX_TEXT_LENGTH)}
        {text && text.length > MAX_TEXT_LENGTH && `… and ${formatCount(text.length - MAX_TEXT_LENGTH)} more characters`}
      </pre>
    </details>
  );
}
