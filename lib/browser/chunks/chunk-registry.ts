// The static build's chunks are classic scripts that call `defineChunk`. ES modules would not do: a sandboxed frame
// loads them only with CORS headers, which a plain file server lacks, and a single HTML file cannot import its parts.

type ChunkFactory = (
  module: { exports: unknown },
  require: (name: string) => unknown,
  importChunk: (name: string) => Promise<unknown>,
) => void;

interface Chunk {
  dependencies: string[];
  factory: ChunkFactory;
  module?: { exports: unknown };
}

export interface ChunkRegistry {
  defineChunk(name: string, dependencies: string[], factory: ChunkFactory): void;
  /** Loads and evaluates chunk `name`, and resolves to its exports. */
  importChunk(name: string): Promise<unknown>;
  /** A script that defines chunk `name` and its transitive dependencies, except `sentNames`, to which it adds them. */
  serializeChunks(name: string, sentNames: Set<string>): string;
}

/** `loadChunk` must resolve once chunk `name` and its transitive dependencies are defined. */
export function createChunkRegistry(loadChunk: (name: string) => Promise<unknown>): ChunkRegistry {
  const chunks = new Map<string, Chunk>();

  function getChunk(name: string): Chunk {
    const chunk = chunks.get(name);
    if (!chunk) throw new Error(`Failed to load chunk ${name}`);
    return chunk;
  }

  function requireChunk(name: string): unknown {
    const chunk = getChunk(name);
    if (chunk.module) return chunk.module.exports;
    // Chunks have no import cycles. If the factory throws, nothing is cached, so the next import reports the error too.
    const chunkModule = { exports: {} };
    chunk.factory(chunkModule, requireChunk, importChunk);
    return (chunk.module = chunkModule).exports;
  }

  async function importChunk(name: string): Promise<unknown> {
    await loadChunk(name);
    return requireChunk(name);
  }

  function serializeChunks(name: string, sentNames: Set<string>): string {
    if (sentNames.has(name)) return "";
    const { dependencies, factory } = getChunk(name);
    sentNames.add(name);
    const dependencyScripts = dependencies.map((dependency) => serializeChunks(dependency, sentNames));
    return dependencyScripts.join("") + writeChunkDefinition(name, dependencies, factory.toString());
  }

  return {
    defineChunk: (name, dependencies, factory) => void chunks.set(name, { dependencies, factory }),
    importChunk,
    serializeChunks,
  };
}

/** The parentheses make V8 compile the factory with its script, which is off the main thread, and not when it is called. */
export function writeChunkDefinition(name: string, dependencies: string[], factorySource: string): string {
  return `defineChunk(${JSON.stringify(name)},${JSON.stringify(dependencies)},(${factorySource}));\n`;
}

export const createScriptUrl = (source: BlobPart): string =>
  URL.createObjectURL(new Blob([source], { type: "text/javascript;charset=utf-8" }));
