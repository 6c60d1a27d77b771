import Editor from "@monaco-editor/react";
import { useLayoutEffect, useMemo, useRef, useState, type ReactNode } from "react";
import { useIsDark } from "@/components/ui/theme";
import { computeMinimalEdit } from "@/lib/core/json/splice";
import { EDITOR_OPTIONS, monaco } from "./monaco";

export { loadJsonMode } from "./monaco";

export type CodeEditor = monaco.editor.IStandaloneCodeEditor;
export type Monaco = typeof monaco;

export interface JsonEditorProps {
  /** Its accessible name. */
  label: string;
  value: string;
  /** Identifies the displayed text. Changing it clears the undo history. */
  subject?: string;
  /** The Monaco model's path, which selects its JSON schema. It must be constant and unique to this editor. */
  path?: string;
  wrap?: boolean;
  /** Without this the editor is read-only. `value` may be updated asynchronously. */
  onChange?(text: string): void;
  onMount?(editor: CodeEditor, monaco: Monaco): void;
}

export default function MonacoJsonEditor(props: JsonEditorProps): ReactNode {
  const { label, value, subject, path, wrap, onChange, onMount } = props;
  const [editor, setEditor] = useState<CodeEditor>();
  const readOnly = !onChange;
  const [hasHadFocus, setHasHadFocus] = useState(false);
  const options = useMemo(
    (): monaco.editor.IStandaloneEditorConstructionOptions => ({
      ...EDITOR_OPTIONS,
      ariaLabel: label,
      readOnly,
      wordWrap: wrap ? "on" : "off",
      // Monaco renders a line's off-screen columns too, several times per step. Only the cursor and Find need them all.
      stopRenderingLineAfter: hasHadFocus ? 10_000 : 1000,
    }),
    [label, readOnly, wrap, hasHadFocus],
  );
  /**
   * Texts passed to `onChange` and not yet echoed back as `value`. Applying an echo as an external change would undo
   * later keystrokes.
   */
  const pendingValues = useRef<string[]>([]);
  const applying = useRef(false);
  const previousSubject = useRef(subject);

  // Runs before the parent's effects, which decorate and fold this text.
  useLayoutEffect(() => {
    const model = editor?.getModel();
    if (!model) return;
    const replaced = previousSubject.current !== subject;
    previousSubject.current = subject;
    const echoIndex = replaced ? -1 : pendingValues.current.indexOf(value);
    pendingValues.current = echoIndex < 0 ? [] : pendingValues.current.slice(echoIndex + 1);
    if (echoIndex >= 0 || (!replaced && model.getValue() === value)) return;
    applying.current = true;
    // An edit would take on the model's line endings, and the next keystroke would then send those.
    if (replaced || readOnly || value.includes("\r") !== (model.getEOL() === "\r\n")) model.setValue(value);
    else {
      // The smallest edit keeps the scroll position, the folds and the cursor.
      const { start, end, text } = computeMinimalEdit(model.getValue(), value);
      const range = monaco.Range.fromPositions(model.getPositionAt(start), model.getPositionAt(end));
      model.pushStackElement();
      model.pushEditOperations(null, [{ range, text }], () => null);
      model.pushStackElement();
    }
    applying.current = false;
  }, [editor, value, subject, readOnly]);

  return (
    <Editor
      defaultLanguage="json"
      defaultValue={value}
      defaultPath={path}
      theme={useIsDark() ? "deferlab-dark" : "deferlab-light"}
      options={options}
      loading={null}
      onMount={(mounted) => {
        setEditor(mounted);
        mounted.onDidFocusEditorWidget(() => setHasHadFocus(true));
        onMount?.(mounted, monaco);
      }}
      onChange={(text = "") => {
        if (applying.current) return;
        pendingValues.current.push(text);
        onChange?.(text);
      }}
    />
  );
}
