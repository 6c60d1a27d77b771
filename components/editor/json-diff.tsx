import { useEffect, useRef, type ReactNode } from "react";
import { useIsDark } from "@/components/ui/theme";
import { breakStrings } from "@/lib/features/playground/inspector/break-strings";
import { EDITOR_OPTIONS, monaco } from "./monaco";

const OPTIONS: monaco.editor.IStandaloneDiffEditorConstructionOptions = {
  ...EDITOR_OPTIONS,
  automaticLayout: true,
  readOnly: true,
  wordWrap: "on",
  renderSideBySide: false,
  renderOverviewRuler: false,
  renderMarginRevertIcon: false,
  renderGutterMenu: false,
  lineNumbers: "off",
  lineDecorationsWidth: 24,
  hideUnchangedRegions: { enabled: true, contextLineCount: 2 },
};

/**
 * An inline diff of `before` and `after`, with long unchanged ranges collapsed. It imports Monaco, so load it lazily.
 */
export default function JsonDiff({ before, after }: { before: string; after: string }): ReactNode {
  const container = useRef<HTMLDivElement>(null);
  const dark = useIsDark();

  useEffect(() => monaco.editor.setTheme(dark ? "deferlab-dark" : "deferlab-light"), [dark]);

  useEffect(() => {
    if (!container.current) return;
    const editor = monaco.editor.createDiffEditor(container.current, OPTIONS);
    const createTextModel = (text: string): monaco.editor.ITextModel =>
      monaco.editor.createModel(breakStrings(text), "json");
    const [original, modified] = [createTextModel(before), createTextModel(after)];
    const diff = editor.createViewModel({ original, modified });
    editor.setModel(diff);
    // The diff editor clears the `ariaLabel` of both editors whenever any option changes, such as its width.
    const ariaLabels = new Map([
      [editor.getOriginalEditor(), "Earlier request"],
      [editor.getModifiedEditor(), "This request"],
    ]);
    for (const [sideEditor, ariaLabel] of ariaLabels) {
      const restoreAriaLabel = (): unknown =>
        sideEditor.getRawOptions().ariaLabel === ariaLabel || sideEditor.updateOptions({ ariaLabel });
      sideEditor.onDidChangeConfiguration(restoreAriaLabel);
      restoreAriaLabel();
    }
    // Monaco throws unless a pending diff computation is canceled before its models are disposed.
    return () => [editor, diff, original, modified].forEach((disposable) => disposable.dispose());
  }, [before, after]);

  return <div ref={container} className="absolute inset-0" />;
}
