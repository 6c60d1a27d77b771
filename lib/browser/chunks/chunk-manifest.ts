/** Which script files of the static build hold which chunks. A file is identified by its index in `files`. */
export interface ChunkManifest {
  files: string[];
  /** For each chunk that can be imported dynamically, the files that hold it and its transitive dependencies. */
  entries: Record<string, number[]>;
  /** What to load at startup, depending on whether there is a link to open. */
  preload: { withLink: Preload; withoutLink: Preload };
  /** The URL of the site's root, with a trailing slash. Absent in the single file, which contains its scripts. */
  rootUrl?: string;
}

export interface Preload {
  files: number[];
  /** The chunks to send to the first worker before it requests them. */
  workerChunks: string[];
}

/** The `chunkLoader` global of a static page. */
export interface ChunkLoader {
  rootUrl?: string;
  importChunk(name: string): Promise<unknown>;
  createWorker(entry: string): Worker;
  /** Resolves to the HTML that follows the shared run in a downloaded page. */
  loadPageTemplate(): Promise<string>;
}

export const MANIFEST_ELEMENT_ID = "chunk-manifest";
export const SHARED_RUN_ELEMENT_ID = "shared-run";
export const ENTRY_CHUNK = "site-main";
export const ENGINE_WORKER_CHUNK = "engine.worker";
export const ASSET_DIRECTORY = "assets";
export const PAGE_TEMPLATE_FILE = "page-template.txt";
export const NOTICES_FILE = "THIRD-PARTY-NOTICES.txt";
