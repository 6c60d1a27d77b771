import { loader } from "@monaco-editor/react";
import * as monaco from "monaco-editor/editor";
import { jsonDefaults } from "monaco-editor/languages/features/json/register";
import { getRequestSchema } from "@/lib/core/diagnostics/request-schemas";
import { onRetryDownloads, retryDownloads } from "@/lib/browser/notifications/load-failure";
import { notifyError, dismissErrorsByCause } from "@/lib/browser/notifications/toast-store";
import { SURFACE_IDS } from "@/lib/core/surfaces/surface-ids";

import "monaco-editor/features/register.all";

/** Monaco would fetch this by itself once an editor is on screen, where a failure can be neither caught nor retried. */
export const loadJsonMode = (): Promise<unknown> => import("monaco-editor/languages/features/json/jsonMode");

const WORKER_LOAD_CAUSE = Symbol();

/** Monaco throws on a worker that fails to load, and never starts another, so it is only given one that has loaded. */
function loadWorker(createWorker: () => Worker): Promise<Worker> {
  return new Promise((resolve) => {
    function tryLoad(): void {
      const worker = createWorker();
      worker.onmessage = () => {
        worker.onmessage = worker.onerror = null;
        resolve(worker);
      };
      worker.onerror = (event) => {
        event.preventDefault();
        worker.terminate();
        const unsubscribe = onRetryDownloads(() => (unsubscribe(), dismissErrorsByCause(WORKER_LOAD_CAUSE), tryLoad()));
        notifyError(new Error(`Failed to load the worker. ${event.message ?? ""}`), retryDownloads, WORKER_LOAD_CAUSE);
      };
    }
    tryLoad();
  });
}

// Deferlab serves Monaco itself; by default, the React wrapper would fetch it from a CDN.
self.MonacoEnvironment = {
  getWorker: (_, label) =>
    loadWorker(() =>
      label === "json"
        ? new Worker(new URL("./json.worker.ts", import.meta.url), { type: "module" })
        : new Worker(new URL("./editor.worker.ts", import.meta.url), { type: "module" }),
    ),
};
loader.config({ monaco });

jsonDefaults.setDiagnosticsOptions({
  validate: true,
  enableSchemaRequest: false,
  comments: "error",
  trailingCommas: "error",
  schemaValidation: "ignore",
  schemas: SURFACE_IDS.map((surface) => ({
    uri: `deferlab://schemas/${surface}`,
    fileMatch: [`request-${surface}.json`],
    schema: getRequestSchema(surface),
  })),
});

const PALETTES = {
  light: {
    base: "vs",
    key: "2B4BD0",
    text: "A8431A",
    literal: "067553",
    back: "#ffffff",
    ink: "#16181d",
    muted: "#5f6776",
  },
  dark: {
    base: "vs-dark",
    key: "9DB1FF",
    text: "F0A67C",
    literal: "52D6A6",
    back: "#15171c",
    ink: "#e9ebef",
    muted: "#9ba3b2",
  },
} as const;

for (const [name, { base, key, text, literal, back, ink, muted }] of Object.entries(PALETTES)) {
  monaco.editor.defineTheme(`deferlab-${name}`, {
    base,
    inherit: true,
    rules: [
      { token: "string.key.json", foreground: key },
      { token: "string.value.json", foreground: text },
      { token: "number", foreground: literal },
      { token: "keyword.json", foreground: literal },
    ],
    colors: {
      "editor.background": back,
      "editor.foreground": ink,
      "editorLineNumber.foreground": muted,
      "editorLineNumber.activeForeground": ink,
      "editor.foldBackground": "#00000000",
      "diffEditor.insertedLineBackground": "#0ba67812",
      "diffEditor.insertedTextBackground": "#0ba67818",
      "diffEditor.removedLineBackground": "#e5484d12",
      "diffEditor.removedTextBackground": "#e5484d1c",
    },
  });
}

// The editor option of the same name does not reach a standalone model, which would rebuild a bracket tree per text.
monaco.editor.onDidCreateModel((model) =>
  model.updateOptions({ bracketColorizationOptions: { enabled: false, independentColorPoolPerBracketType: false } }),
);

// Monaco measures characters once, which may be before the font has arrived.
document.fonts.addEventListener("loadingdone", () => monaco.editor.remeasureFonts());

export const EDITOR_OPTIONS: monaco.editor.IStandaloneEditorConstructionOptions = {
  fontFamily: '"JetBrains Mono Variable", ui-monospace, monospace',
  fontSize: 12,
  lineHeight: 20,
  tabSize: 2,
  // Otherwise Tab edits the text and traps the focus.
  tabFocusMode: true,
  lineNumbersMinChars: 5,
  lineDecorationsWidth: 0,
  padding: { top: 6, bottom: 6 },
  minimap: { enabled: false },
  stickyScroll: { enabled: false },
  guides: { indentation: false },
  // An "auto" scrollbar would fade in and out at every step, which draws frames for a second.
  scrollbar: {
    vertical: "visible",
    horizontal: "visible",
    verticalScrollbarSize: 8,
    horizontalScrollbarSize: 8,
    useShadows: false,
  },
  overviewRulerBorder: false,
  hideCursorInOverviewRuler: true,
  renderLineHighlight: "none",
  scrollBeyondLastLine: false,
  fixedOverflowWidgets: true,
  // Each of these would scan the text again after every change.
  links: false,
  colorDecorators: false,
  occurrencesHighlight: "off",
  renderFinalNewline: "on",
  foldingStrategy: "indentation",
  wordBasedSuggestions: "off",
  quickSuggestions: { strings: true, other: true },
  // Typing "[redacted]" over a selection would otherwise end in two brackets.
  autoSurround: "never",
  // These would flag, or offer to change, characters that the user entered deliberately.
  unusualLineTerminators: "off",
  unicodeHighlight: { ambiguousCharacters: false },
};

export { monaco };
