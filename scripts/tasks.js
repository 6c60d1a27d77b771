import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const SHARED_SOURCES = ["lib", "scripts/build", "package.json", "package-lock.json", "tsconfig.json"];
const SOURCES = {
  cli: SHARED_SOURCES,
  library: SHARED_SOURCES,
  // Before `app`, which serves the page template and the notices that this writes to `public`.
  site: [...SHARED_SOURCES, "app", "components"],
  // Also written to `public`.
  manual: ["scripts/build", "README.md", "CHANGELOG.md", "docs", "public/screenshot.png"],
  app: [
    ...SHARED_SOURCES,
    "app",
    "components",
    "public",
    "instrumentation.ts",
    "proxy.ts",
    "next.config.ts",
    "postcss.config.mjs",
  ],
};

process.env.NEXT_TELEMETRY_DISABLED = "1";

/** Redirects the child's output to standard error, so that it never mixes with a CLI command's output. */
function runCommand(command, args, options) {
  const { status } = spawnSync(command, args, { cwd: ROOT, stdio: ["ignore", 2, 2], ...options });
  if (status !== 0) process.exit(status ?? 1);
}

function readPackages(path) {
  return existsSync(join(ROOT, path)) ? JSON.parse(readFileSync(join(ROOT, path), "utf8")).packages : {};
}

function installDependencies() {
  const installed = readPackages("node_modules/.package-lock.json");
  const requiredPackages = Object.entries(readPackages("package-lock.json")).filter(
    ([path, entry]) => path && !entry.optional,
  );
  if (
    requiredPackages.length > 0 &&
    requiredPackages.every(([path, { version }]) => installed[path]?.version === version)
  )
    return;
  console.error("Installing Deferlab's packages…");
  // An outer `npm install -g` or `npm pack --dry-run` passes its flags down in the environment.
  const flags = "--include=dev --no-save --no-audit --no-fund --ignore-scripts --no-global --no-dry-run --prefix=.";
  runCommand(`npm install ${flags}`, [], { shell: true });
}

function hashSources(sources) {
  const hash = createHash("sha256");
  const hashPath = (path) => {
    const stats = statSync(join(ROOT, path), { throwIfNoEntry: false });
    if (!stats || /(\.test\.ts|\/testing)$/.test(path)) return;
    if (stats.isDirectory()) readdirSync(join(ROOT, path)).forEach((name) => hashPath(`${path}/${name}`));
    else hash.update(`${path} ${stats.size} `).update(readFileSync(join(ROOT, path)));
  };
  sources.forEach(hashPath);
  return hash.digest("hex");
}

function runBuildScript(name) {
  runCommand(process.execPath, ["--import", "tsx", `scripts/build/${name}.ts`]);
}

/** Builds `dist/<part>`, unless it was built from the current sources. */
function buildIfStale(part) {
  const stamp = join(ROOT, "dist", part, ".sources");
  const sources = hashSources(SOURCES[part]);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === sources) return;
  runBuildScript(`build-${part}`);
  mkdirSync(dirname(stamp), { recursive: true });
  writeFileSync(stamp, sources);
}

function loadEnvironmentFiles(development) {
  const inheritedNames = new Set(Object.keys(process.env));
  createRequire(import.meta.url)("@next/env").loadEnvConfig(ROOT, development);
  process.env.DEFERLAB_FILE_VARIABLES = Object.keys(process.env)
    .filter((name) => !inheritedNames.has(name))
    .join();
}

async function runTypeScript(path) {
  (await import("tsx/esm/api")).register();
  await import(pathToFileURL(join(ROOT, path)));
}

/** npm passes SIGTERM only to the shell that it started, and dash then dies without passing it on. */
function stopWithParent() {
  const parent = process.ppid;
  const timer = setInterval(() => {
    if (process.ppid === parent) return;
    clearInterval(timer);
    process.kill(process.pid, "SIGTERM");
  }, 200).unref();
}

const TASKS = {
  async cli() {
    buildIfStale("cli");
    loadEnvironmentFiles(false);
    process.env.DEFERLAB_CHECKOUT = ROOT;
    // npm has changed to the project directory; file arguments are relative to the user's original working directory.
    process.chdir(process.env.INIT_CWD ?? ".");
    await import("../dist/cli/main.js");
  },
  dev() {
    TASKS.site();
    loadEnvironmentFiles(true);
    return runTypeScript("scripts/dev.ts");
  },
  site() {
    buildIfStale("site");
    buildIfStale("manual");
  },
  build() {
    Object.keys(SOURCES).forEach((part) => buildIfStale(part));
  },
  test() {
    TASKS.build();
    return runTypeScript("scripts/test.ts");
  },
  integration() {
    TASKS.build();
    const args = ["node_modules/vitest/vitest.mjs", "run", "--config", "integration/vitest.config.ts"];
    runCommand(process.execPath, [...args, ...process.argv.slice(2)], { stdio: "inherit" });
  },
  bench() {
    if (!process.env.DEFERLAB_BUILD) TASKS.build();
    const args = ["--expose-gc", "--import", "tsx", "scripts/bench/main.ts", ...process.argv.slice(2)];
    runCommand(process.execPath, args, { stdio: "inherit" });
  },
  prepare() {
    // Chunks from earlier builds are left for commands that may still be running, but do not belong in a package.
    rmSync(join(ROOT, "dist", "cli"), { recursive: true, force: true });
    TASKS.build();
  },
};

const [task] = process.argv.splice(2, 1);
// npm also runs `prepare` after an install in the checkout itself, where nothing needs a package yet.
const installingHere =
  /^(install|ci)$/.test(process.env.npm_command) && resolve(process.env.INIT_CWD ?? ".") === resolve(ROOT);
if (task !== "prepare" || !installingHere) {
  stopWithParent();
  installDependencies();
  await TASKS[task]();
}
