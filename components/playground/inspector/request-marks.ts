import type { languages } from "monaco-editor/editor";
import type { CodeEditor, Monaco } from "@/components/editor/monaco-json-editor";
import type { ProblemSelector, Inspection, LocatedProblem } from "@/lib/features/playground/inspector/inspect-request";
import type { TextRange } from "@/lib/features/playground/inspector/text-ranges";
import { useCatalog } from "@/lib/features/playground/catalog/catalog-store";

import "./request-editor.css";

export interface RequestAnnotations extends Pick<Inspection, "problems" | "newLines" | "tools"> {
  /** The text that the ranges refer to. */
  text: string;
  subject: string;
  /** An inline note beside `tools` that summarizes the folded content. */
  toolsNote: string;
  onFix(which: ProblemSelector): void;
}

export interface RequestMarks {
  /** Once per subject, this also folds `tools` and scrolls to the new lines. */
  showAnnotations(annotations: RequestAnnotations): Promise<void>;
  revealProblem(problem: LocatedProblem): void;
}

const MARKER_OWNER = "deferlab";
const FIX_COMMAND = "deferlab.fix";
const TOOL_REFERENCE_PATTERN = /"tool_name"\s*:\s*"([^"\\]*)$/;
const MAX_SUGGESTIONS = 200;
/** Space, in pixels, for the folded tools and the closing brackets. */
const BOTTOM_PADDING = 86;

/** Attaches problem markers, quick fixes and tool name completion to `editor` until it is disposed. */
export function attachMarks(editor: CodeEditor, monaco: Monaco): RequestMarks {
  const { MarkerSeverity, Range, languages } = monaco;
  const severities = { error: MarkerSeverity.Error, warning: MarkerSeverity.Warning, info: MarkerSeverity.Info };
  const decorations = editor.createDecorationsCollection();
  let current: RequestAnnotations | undefined;

  const disposables = [
    monaco.editor.registerCommand(FIX_COMMAND, (_, which: Parameters<RequestAnnotations["onFix"]>[0]) =>
      current?.onFix(which),
    ),
    languages.registerCodeActionProvider("json", {
      provideCodeActions(model, range) {
        const problemsInRange = (model === editor.getModel() ? (current?.problems ?? []) : []).filter((problem) =>
          Range.areIntersectingOrTouching(problem.range, range),
        );
        const actions = problemsInRange.slice(0, 10).flatMap(({ fix, key, rule, alike }) => {
          const createCodeAction = (title: string, which: object): languages.CodeAction => ({
            title,
            kind: "quickfix",
            command: { id: FIX_COMMAND, title, arguments: [which] },
          });
          return fix
            ? [
                createCodeAction(fix, { key }),
                ...(alike > 1 ? [createCodeAction(`Fix all ${alike} like it`, { rule })] : []),
              ]
            : [];
        });
        return { actions, dispose() {} };
      },
    }),
    languages.registerCompletionItemProvider("json", {
      triggerCharacters: ['"'],
      provideCompletionItems(model, { lineNumber, column }) {
        const line = model.getLineContent(lineNumber);
        const prefix = TOOL_REFERENCE_PATTERN.exec(line.slice(Math.max(0, column - 300), column - 1))?.[1];
        if (prefix === undefined || model !== editor.getModel()) return undefined;
        const rest = /^[^"\\]*(?=")/.exec(line.slice(column - 1))?.[0] ?? "";
        const range = new Range(lineNumber, column - prefix.length, lineNumber, column + rest.length);
        const tools = useCatalog
          .getState()
          .tools.filter(({ name }) => name.toLowerCase().includes(prefix.toLowerCase()));
        const suggestions = tools.slice(0, MAX_SUGGESTIONS).map(({ name, server, about }) => ({
          label: { label: name, description: server },
          kind: languages.CompletionItemKind.Function,
          insertText: JSON.stringify(name).slice(1, -1),
          documentation: about,
          range,
        }));
        return { suggestions, incomplete: true };
      },
    }),
  ];
  /** The last new entry, which stays in view until the user scrolls. If it does not fit, its start is shown. */
  let anchor: TextRange | undefined;
  function scrollToAnchor(): void {
    const entry = anchor;
    if (!entry || !editor.getModel()) return;
    const scrollTop = Math.min(
      editor.getBottomForLineNumber(entry.endLineNumber) + BOTTOM_PADDING - editor.getLayoutInfo().height,
      editor.getTopForLineNumber(entry.startLineNumber),
    );
    editor.setScrollTop(Math.max(0, scrollTop), monaco.editor.ScrollType.Immediate);
    anchor = entry;
  }
  editor.onDidScrollChange(({ scrollTopChanged, scrollHeightChanged }) => {
    if (scrollTopChanged && !scrollHeightChanged) anchor = undefined;
  });
  editor.onDidFocusEditorText(() => (anchor = undefined));
  // The problem list loads late and grows as the user types, so it would cover the cursor or the anchor.
  editor.onDidLayoutChange(() => {
    const cursorPosition = editor.getPosition();
    if (cursorPosition && editor.hasTextFocus())
      editor.revealPosition(cursorPosition, monaco.editor.ScrollType.Immediate);
    else scrollToAnchor();
  });
  editor.onDidDispose(() => disposables.forEach((each) => each.dispose()));

  let markedVersion: number | undefined;
  /** The subject that has already been folded and scrolled, or that the user has started editing. */
  let arrangedSubject: string | undefined;
  let arrangePromise = Promise.resolve();
  editor.onDidChangeModelContent(({ isFlush }) => {
    if (!isFlush && editor.hasTextFocus()) arrangedSubject = current?.subject;
  });
  /**
   * Folding is asynchronous, and a step or a fix may change the text meanwhile. `showAnnotations` then retries for the
   * new text.
   */
  async function foldAndScroll(): Promise<void> {
    if (!current || current.subject === arrangedSubject || editor.getModel()?.getVersionId() !== markedVersion) return;
    const { subject, tools, newLines } = current;
    const line = tools?.range.startLineNumber ?? 1;
    if (tools && tools.range.endLineNumber > line) {
      const getLineText = (): string | undefined => editor.getModel()?.getLinesContent()[line - 1];
      const [before, foldOptions] = [getLineText(), { selectionLines: [line - 1], levels: 1, direction: "down" }];
      // The fold action ends by scrolling to the cursor, so it runs before `scrollToAnchor`.
      await editor.getAction("editor.fold")?.run(foldOptions);
      if (getLineText() !== before) return editor.getAction("editor.unfold")?.run(foldOptions);
    }
    [arrangedSubject, anchor] = [subject, newLines.at(-1)];
    scrollToAnchor();
  }

  return {
    async showAnnotations(annotations) {
      const model = editor.getModel();
      // Ranges computed for an outdated text would point at the wrong lines.
      if (!model || model.getValue(monaco.editor.EndOfLinePreference.LF) !== annotations.text.replace(/\r\n?/g, "\n"))
        return;
      [current, markedVersion] = [annotations, model.getVersionId()];
      const markers = annotations.problems.map(
        ({ range, severity, tool, message, effect, grade: evidenceLevel, rule }) => ({
          ...range,
          severity: severities[severity],
          message: `${tool && !message.includes(tool) ? `${tool}: ` : ""}${message}\n${effect}`,
          source: evidenceLevel,
          code: rule,
        }),
      );
      monaco.editor.setModelMarkers(model, MARKER_OWNER, markers);

      const added = { isWholeLine: true, className: "request-new-line", marginClassName: "request-new-margin" };
      const { range, placeholder } = annotations.tools ?? {};
      const notePosition =
        range && (placeholder ? Range.getEndPosition(range) : Range.getStartPosition(range).delta(0, 1));
      const note = {
        showIfCollapsed: true,
        after: { content: annotations.toolsNote, inlineClassName: "request-note" },
      };
      decorations.set([
        ...annotations.newLines.map((lines) => ({ range: lines, options: added })),
        ...(notePosition ? [{ range: Range.fromPositions(notePosition), options: note }] : []),
      ]);
      await (arrangePromise = arrangePromise.then(foldAndScroll, foldAndScroll));
    },
    async revealProblem({ range }) {
      arrangedSubject = current?.subject;
      // A pending fold would hide the problem again.
      await Promise.allSettled([arrangePromise]);
      editor.setSelection(range);
      editor.revealRangeInCenter(range);
      editor.focus();
    },
  };
}
