import { globSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const testFiles = globSync("{lib,components,scripts}/**/*.test.ts").map((path) => path.replaceAll("\\", "/"));

/** A file that mocks, or that uses a store, changes module state. The others share loaded modules and tokenizers. */
const needsIsolation = (path: string): boolean =>
  /\bvi\.|installWorker|[gs]etState|globalThis/.test(readFileSync(path, "utf8")) ||
  /^lib\/(server|cli|browser)\//.test(path);

export default defineConfig({
  resolve: { alias: { "@": fileURLToPath(new URL(".", import.meta.url)) } },
  test: {
    setupFiles: ["lib/core/util/testing/seed-properties.ts"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // The default leaves one core idle, which is half of a two-core machine.
    maxWorkers: availableParallelism(),
    projects: [
      { extends: true, test: { name: "isolated", include: testFiles.filter(needsIsolation) } },
      {
        extends: true,
        test: { name: "shared", include: testFiles.filter((path) => !needsIsolation(path)), isolate: false },
      },
    ],
  },
});
