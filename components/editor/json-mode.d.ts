// Monaco ships no types for it.
declare module "monaco-editor/languages/features/json/jsonMode";
