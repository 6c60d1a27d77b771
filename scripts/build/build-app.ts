import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

/** Next also bundles the tokenizers for server rendering, which never loads them. */
const BROWSER_ONLY = /[\\/]ssr[\\/]node_modules_gpt-tokenizer_/;

/** Follows symlinks, which `npm pack` would drop, and leaves out the `.env` files that Next copies into its output. */
function copyRecursively(from: string, to: string): void {
  if (BROWSER_ONLY.test(from)) return;
  if (!statSync(from).isDirectory()) return copyFileSync(from, to);
  mkdirSync(to, { recursive: true });
  for (const name of readdirSync(from)) {
    if (!name.startsWith(".env") && !name.endsWith(".map")) copyRecursively(join(from, name), join(to, name));
  }
}

console.log("Building Deferlab. This happens once, and again when its sources change…");
const { status } = spawnSync(process.execPath, ["node_modules/next/dist/bin/next", "build"], {
  stdio: "inherit",
  env: { ...process.env, NODE_ENV: "production" },
});
if (status !== 0) process.exit(status ?? 1);

rmSync("dist/app", { recursive: true, force: true });
copyRecursively(".next/standalone", "dist/app");
copyRecursively(".next/static", "dist/app/.next/static");
if (existsSync("public")) copyRecursively("public", "dist/app/public");

// A custom server reads the configuration from a file.
await build({
  stdin: {
    contents: 'import config from "./next.config"; export default { ...config, output: undefined };',
    resolveDir: ".",
  },
  outfile: "dist/app/next.config.mjs",
  bundle: true,
  format: "esm",
  platform: "node",
});
