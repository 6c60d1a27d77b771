import "monaco-editor/editor/editor.worker";

// The page waits for this message before it passes the worker to Monaco.
postMessage("loaded");
