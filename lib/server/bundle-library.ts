import { readdir, readFile } from "node:fs/promises";
import type { LibraryModule } from "@/lib/features/playground/code/code-file";

/** Each export's entry point, then the other files that declare its public types. */
const SOURCES = {
  search: ["lib/core/search/index.ts"],
  runtime: ["lib/core/runtime/index.ts", "lib/core/runtime/config-type.ts"],
};

const readTextFile = (path: string): Promise<string> => readFile(/* turbopackIgnore: true */ path, "utf8");

async function readLicense(directory: string): Promise<string> {
  const name = (await readdir(/* turbopackIgnore: true */ directory)).find((file) => /^licen[cs]e/i.test(file));
  return `${directory.replace("node_modules/", "")}\n\n${name ? (await readTextFile(`${directory}/${name}`)).trim() : ""}`;
}

/**
 * Bundles the package exports `names` into one file. Runs only at build time, so esbuild and TypeScript are excluded
 * from the app bundle.
 */
export async function bundleLibrary(names: (keyof typeof SOURCES)[]): Promise<LibraryModule> {
  const { build } = await import(/* turbopackIgnore: true */ "esbuild");
  const { default: ts } = await import(/* turbopackIgnore: true */ "typescript");
  const { outputFiles, metafile } = await build({
    stdin: { contents: names.map((name) => `export * from "./${SOURCES[name][0]}";`).join("\n"), resolveDir: "." },
    bundle: true,
    format: "esm",
    // The module uses no Node APIs, so it also runs in a browser or at the edge.
    platform: "neutral",
    mainFields: ["module", "main"],
    target: "es2022",
    metafile: true,
    write: false,
  });
  const packages = new Set(
    Object.keys(metafile.inputs).flatMap((path) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
  );
  const licenses = (await Promise.all([...packages].map(readLicense))).join("\n\n");
  const heading = `// deferlab/${names.join(" and deferlab/")} (MIT licence), with no dependencies. Its parts' licences are at the end.`;
  const sources = await Promise.all(names.flatMap((name) => SOURCES[name]).map(readTextFile));
  const declarations = sources.map((source) => ts.transpileDeclaration(source, {}).outputText).join("");
  return {
    code: `${heading}\n${outputFiles[0]?.text}\n${licenses.replace(/^/gm, "// ")}\n`,
    types: declarations.replace(/^(import .*|export type \{.*)\n/gm, ""),
  };
}
