import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { writeSite } from "@/lib/cli/site/write-site";

export const help = `
Write the app as a static site, which any file server can host. It has the simulator, and no key or token.

Usage:
  deferlab site DIRECTORY [--base-path PATH]

Options:
  --base-path PATH   The URL path at which DIRECTORY is served, such as /deferlab. Without it, the site works at
                     any path that ends in a slash.
`;

// The bundled command is in dist/cli.
const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export async function executeCommand(args: string[]): Promise<number> {
  const options = { "base-path": { type: "string" } } as const;
  const { values, positionals } = parseArgs({ args, allowPositionals: true, options });
  const [outputDirectory] = positionals;
  if (!outputDirectory || positionals.length > 1) throw new Error("Give one DIRECTORY. See deferlab site --help.");
  const isCheckout = process.env.DEFERLAB_CHECKOUT === ROOT;
  if (isCheckout) {
    const { status } = spawnSync(process.execPath, [join(ROOT, "scripts", "run.js"), "site"], { stdio: "inherit" });
    if (status !== 0) return 2;
  }
  const publicDirectory = join(ROOT, isCheckout ? "public" : "dist/app/public");
  writeSite({ buildDirectory: join(ROOT, "dist", "site"), publicDirectory }, outputDirectory, values["base-path"]);
  console.log(`Wrote the site to ${outputDirectory}. Set DEFERLAB_PUBLIC_URL to its URL, and shared links open there.`);
  return 0;
}
