import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { outputFiles } = await build({
  entryPoints: {
    main: "lib/cli/main.ts",
    // `deferlab/embedding` shares the ONNX runtime with the command.
    embedding: "lib/cli/load-embedder.ts",
    "record-worker": "lib/cli/record-worker.ts",
    "embedding-worker": "lib/server/embedding/embedding.worker.ts",
    "simulator-worker": "lib/server/upstream/simulator.worker.ts",
  },
  outdir: "dist/cli",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node26",
  // Some packages' CommonJS entries (jsonc-parser's) load their parts in ways that cannot be bundled.
  mainFields: ["module", "main"],
  minifyWhitespace: true,
  minifySyntax: true,
  // Bundled CommonJS packages still `require` Node's own modules.
  banner: {
    js: 'import { createRequire as createBundleRequire } from "node:module"; const require = createBundleRequire(import.meta.url);',
  },
  write: false,
});

// onnxruntime-web loads these from the directory of its own script.
const runtimeFiles = ["ort-wasm-simd-threaded.mjs", "ort-wasm-simd-threaded.wasm"].map((name) => ({
  path: `dist/cli/${name}`,
  contents: readFileSync(`node_modules/onnxruntime-web/dist/${name}`),
}));

// Another command may be starting from these files, so each is written atomically, and the entry point after its
// chunks.
mkdirSync("dist/cli", { recursive: true });
const getWriteOrder = (path: string): number => Number(path.endsWith("main.js"));
for (const { path, contents } of [...runtimeFiles, ...outputFiles].toSorted(
  (a, b) => getWriteOrder(a.path) - getWriteOrder(b.path),
)) {
  writeFileSync(`${path}.${process.pid}`, contents);
  renameSync(`${path}.${process.pid}`, path);
}
