import { globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import tailwind from "@tailwindcss/postcss";
import { build } from "esbuild";
import postcss from "postcss";
import { THEME_SCRIPT } from "@/components/shell/theme-script";
import { NOTICES_FILE, PAGE_TEMPLATE_FILE } from "@/lib/browser/chunks/chunk-manifest";
import { SITE_BUILD_FILE, writePageTemplate, type SiteBuild } from "@/lib/cli/site/write-html";
import { bundleChunks, bundleStyles, packChunks, writeStyleScript, type BuiltChunk } from "./bundle-chunks";
import { NOTICES } from "./notices";

const OUTPUT_DIRECTORY = "dist/site";

const LINK_GROUP = /\/(document-jobs|link-codec|reply-handlers)\.ts$/;
/** The entry points that share a file, which saves round trips. `preload` refers to them by index. */
const FILE_GROUPS = [
  /\/(site-main|engine\.worker)\.ts$/,
  /\/site-app\.tsx$/,
  /\/company-1\.json$/,
  /\/reply-handlers\.ts$/,
  LINK_GROUP,
  /\/(simulator-jobs|check-turn|ranked-search|count-text|catalog-jobs)\.ts$/,
  /\/tokens-(body\.tsx|jobs\.ts)$/,
  /\/(monaco-json-editor\.tsx|jsonMode\.js)$/,
];

/** The app's style sheet, and its Latin fonts as a separate chunk, which the first render does not wait for. */
async function buildStyles(): Promise<{ styleScript: string; fontChunk: BuiltChunk }> {
  const from = "app/globals.css";
  const { root } = await postcss([tailwind({ optimize: true })]).process(readFileSync(from, "utf8"), { from });
  const fontFaces: string[] = [];
  root.walkAtRules("font-face", (rule) => void fontFaces.push(String(rule.remove())));
  const latinFonts = fontFaces.filter((rule) => rule.includes("-latin-wght-")).join("");
  const code = writeStyleScript(await bundleStyles(latinFonts, "app"));
  return {
    styleScript: writeStyleScript(root.toString()),
    fontChunk: { name: "fonts", entryPoint: "fonts", dependencies: [], code },
  };
}

/** The chunk from which `fetchAsset(path)` reads `text`. */
function createAssetChunk(path: string, text: string): BuiltChunk {
  return { name: path, entryPoint: path, dependencies: [], code: `module.exports=${JSON.stringify(text)}` };
}

/** The responses that Next also generates at build time. */
function buildStaticRoutes(): Promise<BuiltChunk[]> {
  const files = globSync("app/api/**/route.ts").filter((file) => readFileSync(file, "utf8").includes('"force-static"'));
  return Promise.all(
    files.map(async (file) => {
      const { GET } = (await import(pathToFileURL(resolve(file)).href)) as { GET(): Promise<Response> };
      return createAssetChunk(dirname(file).replaceAll("\\", "/").slice("app".length), await (await GET()).text());
    }),
  );
}

const [chunks, { styleScript, fontChunk }, routeChunks, loader] = await Promise.all([
  bundleChunks(),
  buildStyles(),
  buildStaticRoutes(),
  build({ entryPoints: ["lib/browser/chunks/chunk-loader.ts"], bundle: true, minify: true, write: false }),
]);
const appChunk = chunks.find(({ entryPoint }) => entryPoint?.endsWith("/site-app.tsx")) as BuiltChunk;
appChunk.code = `${styleScript}importChunk("${fontChunk.name}");${appChunk.code}`;

const noticesChunk = createAssetChunk(`/${NOTICES_FILE}`, NOTICES);
const { scripts, entries } = packChunks([...chunks, fontChunk, noticesChunk, ...routeChunks], FILE_GROUPS);
const linkChunkNames = chunks.filter(({ entryPoint = "" }) => LINK_GROUP.test(entryPoint)).map(({ name }) => name);
const preload = {
  withoutLink: { files: [0, 2, 1], workerChunks: [] },
  withLink: { files: [0, 3, 4, 1], workerChunks: linkChunkNames },
};
const siteBuild: SiteBuild = {
  manifest: { files: [...scripts.keys()], entries, preload },
  scripts: [THEME_SCRIPT, loader.outputFiles[0]?.text ?? ""],
  icon: `data:image/svg+xml;base64,${readFileSync("app/icon.svg", "base64")}`,
};

rmSync(OUTPUT_DIRECTORY, { recursive: true, force: true });
mkdirSync(OUTPUT_DIRECTORY, { recursive: true });
writeFileSync(join(OUTPUT_DIRECTORY, SITE_BUILD_FILE), JSON.stringify(siteBuild));
// The served app and `deferlab site` both read these. The template is the package's only copy of the site's scripts.
writeFileSync(join("public", PAGE_TEMPLATE_FILE), writePageTemplate(siteBuild, scripts));
for (const directory of ["public", "dist"]) writeFileSync(join(directory, NOTICES_FILE), NOTICES);
