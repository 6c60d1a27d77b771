import { defineConfig } from "@playwright/test";
import { findTestBrowser } from "./scripts/find-program";

export default defineConfig({
  testDir: "e2e",
  outputDir: process.env.DEFERLAB_TEST_OUTPUT ?? "test-results",
  workers: Number(process.env.DEFERLAB_TEST_WORKERS ?? 2),
  timeout: 90_000,
  expect: { timeout: 20_000 },
  forbidOnly: true,
  reporter: "list",
  use: {
    viewport: { width: 1440, height: 900 },
    // A test's page closes before V8's optimizing compilers repay their CPU time.
    launchOptions: {
      executablePath: findTestBrowser(),
      args: ["--js-flags=--max-optimized-bytecode-size=0 --no-maglev"],
    },
  },
});
