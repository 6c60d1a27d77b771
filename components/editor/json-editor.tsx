import { useRef, useState, type ReactNode } from "react";
import { createLazyComponent } from "@/components/ui/lazy-component";
import { useNetworkIdle } from "@/lib/features/playground/catalog/catalog-store";
import { useRunSnapshot } from "@/lib/features/playground/run/run-snapshot-store";
import type { JsonEditorProps } from "./monaco-json-editor";

const MonacoJsonEditor = createLazyComponent(async () => {
  const code = await import("./monaco-json-editor");
  await code.loadJsonMode();
  return code;
});

/** Laying out much more than this as plain text would be a long task. */
const MAX_PLAIN_TEXT_LENGTH = 60_000;

/**
 * Monaco is large, so it is fetched once the page is interactive; until then `value` is shown as scrollable plain text.
 * With `last`, the fetch waits until the search and the tokenizer vocabulary have loaded, or the user focuses the text.
 */
export function JsonEditor({ last, ...props }: JsonEditorProps & { last?: boolean }): ReactNode {
  const [mounted, setMounted] = useState(false);
  const [requested, setRequested] = useState(!last);
  const pageReady = useRunSnapshot(({ snapshot }) => snapshot !== undefined);
  const networkIdle = useNetworkIdle();
  const plainTextRef = useRef<HTMLPreElement>(null);
  const { value, wrap } = props;
  return (
    <div className="relative min-h-0 flex-1 overflow-hidden">
      {!mounted && (
        <pre
          ref={plainTextRef}
          role="group"
          aria-label="Plain text, until the editor has loaded"
          tabIndex={0}
          onFocus={() => setRequested(true)}
          className={`absolute inset-0 overflow-auto pt-1.5 pl-[52px] text-sm leading-5 -outline-offset-2 ${wrap ? "whitespace-pre-wrap" : ""}`}
        >
          {value.slice(0, MAX_PLAIN_TEXT_LENGTH)}
          {value.length > MAX_PLAIN_TEXT_LENGTH && "\n… The rest comes with the editor."}
        </pre>
      )}
      {/* Until the editor mounts, clicks pass through to the plain text, except on a load failure's Retry button. */}
      <div className={`absolute inset-0 ${mounted ? "" : "pointer-events-none [&_button]:pointer-events-auto"}`}>
        {pageReady && (requested || networkIdle) && (
          <MonacoJsonEditor
            {...props}
            onMount={(editor, monaco) => {
              editor.setScrollTop(plainTextRef.current?.scrollTop ?? 0);
              if (document.activeElement === plainTextRef.current) editor.focus();
              setMounted(true);
              props.onMount?.(editor, monaco);
            }}
          />
        )}
      </div>
    </div>
  );
}
