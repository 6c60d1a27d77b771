import "monaco-editor/languages/features/json/json.worker";

// The page waits for this message before it passes the worker to Monaco.
postMessage("loaded");
