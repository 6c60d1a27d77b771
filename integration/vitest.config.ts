import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const ROOT = fileURLToPath(new URL("..", import.meta.url));

// These tests run third-party programs against the built command. `npm run test:integration` builds it first.
export default defineConfig({
  root: ROOT,
  resolve: { alias: { "@": ROOT } },
  test: {
    include: ["integration/*.test.ts"],
    testTimeout: 180_000,
    // A hook may download a program.
    hookTimeout: 600_000,
    // Each program uses every core while it starts.
    fileParallelism: false,
    maxConcurrency: 2,
  },
});
