import { cpSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  ASSET_DIRECTORY,
  MANIFEST_ELEMENT_ID,
  NOTICES_FILE,
  PAGE_TEMPLATE_FILE,
} from "@/lib/browser/chunks/chunk-manifest";
import { extractScripts, readSiteBuild, writeIndexPage } from "./write-html";

/** Converts `basePath` to a percent-encoded path with a slash at each end. Without one, URLs are relative. */
function getRootUrl(basePath: string | undefined): string {
  if (basePath === undefined) return "./";
  if (/[:?#\\]/.test(basePath)) throw new Error(`--base-path takes a URL path such as /deferlab, not "${basePath}".`);
  return new URL(`/${basePath}/`.replace(/\/+/g, "/"), "http://deferlab.invalid").pathname;
}

/**
 * Writes the site in `buildDirectory` and `publicDirectory` to `outputDirectory`. An earlier site's assets stay, because
 * open pages may still request them. Throws instead of overwriting another program's `index.html`.
 */
export function writeSite(
  { buildDirectory, publicDirectory }: { buildDirectory: string; publicDirectory: string },
  outputDirectory: string,
  basePath?: string,
): void {
  const indexPage = writeIndexPage(readSiteBuild(buildDirectory), getRootUrl(basePath));
  if (statSync(outputDirectory, { throwIfNoEntry: false })?.isFile())
    throw new Error(`${outputDirectory} is a file. Choose a directory.`);
  const indexPath = join(outputDirectory, "index.html");
  if (existsSync(indexPath) && !readFileSync(indexPath, "utf8").includes(`id="${MANIFEST_ELEMENT_ID}"`))
    throw new Error(`${indexPath} exists and is not a Deferlab site. Choose another directory.`);
  mkdirSync(join(outputDirectory, ASSET_DIRECTORY), { recursive: true });
  for (const [fileName, script] of extractScripts(readFileSync(join(publicDirectory, PAGE_TEMPLATE_FILE), "utf8")))
    writeFileSync(join(outputDirectory, ASSET_DIRECTORY, fileName), script);
  for (const fileName of [PAGE_TEMPLATE_FILE, NOTICES_FILE, "manual"])
    cpSync(join(publicDirectory, fileName), join(outputDirectory, fileName), { recursive: true });
  writeFileSync(indexPath, indexPage);
}
