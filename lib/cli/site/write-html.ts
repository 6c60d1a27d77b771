import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { constants, zstdCompressSync, zstdDecompressSync } from "node:zlib";
import { decodeBase128, encodeBase128 } from "@/lib/browser/chunks/base128";
import { MANIFEST_ELEMENT_ID, type ChunkManifest } from "@/lib/browser/chunks/chunk-manifest";

/** The contents of SITE_BUILD_FILE. */
export interface SiteBuild {
  manifest: ChunkManifest;
  /** The inline scripts, in order. The last is the chunk loader. */
  scripts: string[];
  /** A `data:` URL. */
  icon: string;
}

export const SITE_BUILD_FILE = "site.json";

export function readSiteBuild(buildDirectory: string): SiteBuild {
  return JSON.parse(readFileSync(join(buildDirectory, SITE_BUILD_FILE), "utf8")) as SiteBuild;
}

/** Without a server there is no nonce, so the inline scripts are allowed by hash. */
function buildPolicy(scripts: string[], isSite: boolean): string {
  const hashes = scripts.map((script) => `'sha256-${createHash("sha256").update(script).digest("base64")}'`);
  return [
    "default-src 'none'",
    // Only a script that already runs can create a `blob:` URL. Workers and decompressed chunks are loaded from them.
    `script-src ${isSite ? "'self' " : ""}${hashes.join(" ")} blob:`,
    "worker-src blob:",
    "style-src 'unsafe-inline'",
    "img-src data: blob:",
    "font-src data:",
    // On the site, Import contacts the MCP server whose address the user types.
    `connect-src ${isSite ? "http: https:" : "'none'"}`,
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
}

function writeHead({ manifest, scripts, icon }: SiteBuild, embeddedFiles: string[]): string {
  return [
    `<meta http-equiv="Content-Security-Policy" content="${buildPolicy(scripts, manifest.rootUrl !== undefined)}">`,
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    '<meta name="color-scheme" content="light dark">',
    '<meta name="referrer" content="no-referrer">',
    "<title>Deferlab: a playground for deferred tool loading</title>",
    `<link rel="icon" href="${icon}">`,
    `<script type="application/json" id="${MANIFEST_ELEMENT_ID}">${JSON.stringify(manifest)}</script>`,
    ...embeddedFiles,
    ...scripts.map((script) => `<script>${script}</script>`),
    "<body><noscript>Deferlab needs JavaScript.</noscript></body>\n",
  ].join("\n");
}

/** The site's `index.html`. `rootUrl` is a percent-encoded path that ends in a slash. */
export function writeIndexPage(build: SiteBuild, rootUrl: string): string {
  const head = writeHead({ ...build, manifest: { ...build.manifest, rootUrl } }, []);
  return `<!doctype html><html lang="en"><meta charset="utf-8">\n${head}`;
}

/** The downloaded page without its run (see `writeSharedPage`): the site with every script inside it. */
export function writePageTemplate(build: SiteBuild, scripts: Map<string, string>): string {
  const embeddedFiles = [...scripts].map(([fileName, script]) => {
    const encoded = encodeBase128(zstdCompressSync(script, { params: { [constants.ZSTD_c_compressionLevel]: 19 } }));
    return `<script type="text/plain" id="${fileName}">${encoded}</script>`;
  });
  return writeHead(build, embeddedFiles);
}

/** The scripts that `writePageTemplate` embedded in `template`, by file name. */
export function extractScripts(template: string): Map<string, Buffer> {
  const matches = template.matchAll(/<script type="text\/plain" id="([\w.]+)">([^<]*)</g);
  return new Map(
    matches.map(([, fileName = "", encoded = ""]) => [fileName, zstdDecompressSync(decodeBase128(encoded))]),
  );
}
