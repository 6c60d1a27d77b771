import { spawnSync } from "node:child_process";
import { findPython, PYTHON_PACKAGES } from "@/lib/features/playground/code/testing/find-python";
import { findProgram, findRedis, findTestBrowser } from "./find-program";

function runScript(script: string, ...args: string[]): boolean {
  return spawnSync(process.execPath, [`node_modules/${script}`, ...args], { stdio: "inherit" }).status === 0;
}

const missingPrograms = [
  { tag: "@redis", found: findRedis(), what: "the tests of replicas on Redis, since redis-server is not installed" },
  { tag: "@nginx", found: findProgram("nginx"), what: "the tests behind nginx, since nginx is not installed" },
].filter(({ found }) => !found);
const excludeArguments =
  missingPrograms.length > 0 ? ["--grep-invert", missingPrograms.map(({ tag }) => tag).join("|")] : [];

const unitTestsPassed = runScript("vitest/vitest.mjs", "run");
const hasBrowser = findTestBrowser() !== undefined || runScript("playwright/cli.js", "install", "chromium");
const browserTestsPassed = hasBrowser && runScript("playwright/cli.js", "test", ...excludeArguments);

for (const { what } of missingPrograms) console.log(`Left out ${what}.`);
if (!findPython()) {
  const packages = PYTHON_PACKAGES.join(", ");
  console.log(
    `Left out running the exported Python, since python3 lacks one of ${packages}. TEST_PYTHON can name another.`,
  );
}
if (!hasBrowser) console.error("The browser tests did not run: install Chromium and put it on PATH.");
process.exitCode = unitTestsPassed && browserTestsPassed ? 0 : 1;
