import type { DeferralConfig } from "@/lib/core/runtime/config";

export interface CodeFile {
  name: string;
  text: string;
}

export interface ExportedCode {
  /** The program first, then the files that belong in the same directory. */
  files: CodeFile[];
  /** The command that installs what it needs, if anything. */
  install?: string;
  run?: string;
  /** Whether the files from `getRuntimeFiles` are also required. */
  needsRuntime?: boolean;
}

/** Package exports as one file and its declarations, so that a program can use them without installing Deferlab. */
export interface LibraryModule {
  code: string;
  types: string;
}

export const RUNTIME_FILE = "deferlab-runtime.mjs";

/** A double may round a number whose source text matches this. */
export const EXACT_NUMBER_PATTERN = /[\d.]{16}/;

/** The model of the strategy "hybrid" is too large to copy into a program, so it comes from the installed package. */
export const EMBEDDING_MODULE = "deferlab/embedding";
export const PACKAGE_TARBALL = "path/to/deferlab-*.tgz";

/** The import line and the last argument of `createDeferral` that `config` needs. Both are empty unless it is hybrid. */
export function writeEmbedding(config: DeferralConfig): { importLine: string; argument: string } {
  return config.search?.strategy === "hybrid"
    ? {
        importLine: `import { loadEmbedder } from "${EMBEDDING_MODULE}";\n`,
        argument: ", { embed: await loadEmbedder() }",
      }
    : { importLine: "", argument: "" };
}

export function getRuntimeFiles({ code, types }: LibraryModule): CodeFile[] {
  return [
    { name: RUNTIME_FILE, text: code },
    { name: "deferlab-runtime.d.mts", text: types },
  ];
}
