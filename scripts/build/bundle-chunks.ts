import { createHash } from "node:crypto";
import { globSync, readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { build, transform, type Plugin } from "esbuild";
import { ENTRY_CHUNK, type ChunkManifest } from "@/lib/browser/chunks/chunk-manifest";
import { writeChunkDefinition } from "@/lib/browser/chunks/chunk-registry";
import { encodeMerges, type Token } from "@/lib/browser/chunks/token-merges";

export interface BuiltChunk {
  name: string;
  /** For a chunk that can be imported dynamically, the path of its source module. */
  entryPoint?: string;
  dependencies: string[];
  /** CommonJS. */
  code: string;
}

const WORKER_PATTERN = /new Worker\(new URL\("[^"]*?([\w.-]+)\.ts", import\.meta\.url\)[^)]*\)/g;

const workerPlugin: Plugin = {
  name: "workers",
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(WORKER_PATTERN, 'chunkLoader.createWorker("$1")'),
      loader: "ts",
    })),
};

const vocabularyPlugin: Plugin = {
  name: "vocabularies",
  setup: (bundler) =>
    bundler.onLoad({ filter: /gpt-tokenizer.+bpeRanks/ }, async ({ path }) => {
      const { default: tokens } = (await import(pathToFileURL(path).href)) as { default: Token[] };
      const merges = JSON.stringify(encodeMerges(tokens));
      return {
        contents: `import { decodeMerges } from "./token-merges"; export default decodeMerges(${merges});`,
        resolveDir: "lib/browser/chunks",
      };
    }),
};

export const writeStyleScript = (css: string): string =>
  `document.head.appendChild(document.createElement("style")).textContent=${JSON.stringify(css)};`;

/** Minifies `css`, and inlines the files that it refers to, which are relative to `resolveDir`. */
export async function bundleStyles(css: string, resolveDir: string): Promise<string> {
  const { outputFiles } = await build({
    stdin: { contents: css, loader: "css", resolveDir },
    loader: { ".ttf": "dataurl", ".woff2": "dataurl", ".svg": "dataurl", ".png": "dataurl" },
    bundle: true,
    minify: true,
    write: false,
  });
  return outputFiles[0]?.text ?? "";
}

/** A style sheet loads with the chunk that imports it. esbuild would put Monaco's in the first page. */
const stylePlugin: Plugin = {
  name: "styles",
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.css$/ }, async ({ path }) => ({
      contents: writeStyleScript(await bundleStyles(readFileSync(path, "utf8"), dirname(path))),
    })),
};

/** Bundles the page and its workers together, so that a module that both use is in one chunk. */
export async function bundleChunks(): Promise<BuiltChunk[]> {
  const { outputFiles, metafile } = await build({
    entryPoints: [`components/site/${ENTRY_CHUNK}.ts`, ...globSync("{components,lib/features}/**/*.worker.ts")],
    outdir: "chunks",
    entryNames: "[name]",
    chunkNames: "[hash]",
    bundle: true,
    splitting: true,
    format: "esm",
    minify: true,
    charset: "utf8",
    define: {
      "process.env.NODE_ENV": '"production"',
      // Next's build of path-browserify reads it.
      __dirname: '"/"',
      // Unless the origin is opaque, @cfworker/json-schema builds a URL from it, which throws in a `blob:` worker.
      "self.location.origin": '"null"',
    },
    alias: {
      "next/navigation": "./components/site/navigation.ts",
      // The secret rules import it. Next substitutes the same module.
      "node:path": "next/dist/compiled/path-browserify",
    },
    plugins: [workerPlugin, vocabularyPlugin, stylePlugin],
    metafile: true,
    write: false,
  });
  // A chunk lists all its dependencies, and hashes do not compress, so each hash is replaced by a short number.
  const shortNames = new Map(outputFiles.map(({ path }, index) => [basename(path, ".js"), index.toString(36)]));
  function getChunkName(path: string): string {
    const name = basename(path, ".js");
    return /^[A-Z\d]{8}$/.test(name) ? (shortNames.get(name) as string) : name;
  }
  return Promise.all(
    outputFiles.map(async ({ path, text }) => {
      const { entryPoint, imports = [] } = metafile.outputs[`chunks/${basename(path)}`] ?? {};
      const source = text
        .replace(/\bimport\("(\.\/\w{8}\.js)"\)/g, (_, file: string) => `importChunk("${getChunkName(file)}")`)
        .replace(/(?<=\b(?:from|import)")\.\/\w{8}\.js(?=")/g, getChunkName);
      const { code } = await transform(source, { format: "cjs", minify: true, charset: "utf8" });
      const dependencies = imports.flatMap((imported) =>
        imported.kind === "import-statement" ? getChunkName(imported.path) : [],
      );
      // esbuild gives a dynamically imported CommonJS module, such as react-dom/server, only a default export.
      const isCommonJs = metafile.inputs[entryPoint ?? ""]?.format === "cjs";
      const namedExports = isCommonJs ? "module.exports={...module.exports.default,...module.exports};" : "";
      return { name: getChunkName(path), entryPoint, dependencies, code: code + namedExports };
    }),
  );
}

/**
 * Puts the entry points that each of `groups` matches in one file, with the dependencies that no earlier group has.
 * Every other chunk gets its own file. Returns each file's script by file name, in the order of `groups`.
 */
export function packChunks(
  chunks: BuiltChunk[],
  groups: RegExp[],
): { scripts: Map<string, string>; entries: ChunkManifest["entries"] } {
  const chunksByName = new Map(chunks.map((chunk) => [chunk.name, chunk]));
  function withDependencies(roots: BuiltChunk[]): BuiltChunk[] {
    const reached = new Set(roots);
    for (const { dependencies } of reached)
      for (const name of dependencies) reached.add(chunksByName.get(name) as BuiltChunk);
    return [...reached];
  }

  const scripts = new Map<string, string>();
  const fileIndexes = new Map<BuiltChunk, number>();
  const groupedChunks = groups.map((pattern) =>
    withDependencies(chunks.filter(({ entryPoint }) => pattern.test(entryPoint ?? ""))),
  );
  for (const candidates of [...groupedChunks, ...chunks.map((chunk) => [chunk])]) {
    const members = candidates.filter((chunk) => !fileIndexes.has(chunk));
    if (members.length === 0) continue;
    for (const chunk of members) fileIndexes.set(chunk, scripts.size);
    const script = members
      .map(({ name, dependencies, code }) =>
        writeChunkDefinition(name, dependencies, `function(module,require,importChunk){"use strict";${code}}`),
      )
      .join("");
    scripts.set(`${createHash("sha256").update(script).digest("hex").slice(0, 12)}.js`, script);
  }
  const entries = chunks
    .filter(({ entryPoint }) => entryPoint)
    .map((chunk) => [chunk.name, [...new Set(withDependencies([chunk]).map((member) => fileIndexes.get(member)))]]);
  return { scripts, entries: Object.fromEntries(entries) as ChunkManifest["entries"] };
}
