import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

// Unlike eslint-plugin-import's `no-cycle`, these rules count type-only imports.

const ROOT = join(import.meta.dirname, "..");
const IMPORT_PATTERN = /(?:\bfrom |\bimport[ (])"((?:\.\.?|@)\/[^"]+)"/g;

/** The path, relative to the root, of the source file that `specifier` names in the file `importer`. */
function resolveImport(importer, specifier) {
  const base = specifier.startsWith("@/") ? specifier.slice(2) : join(dirname(importer), specifier);
  return [`${base}.ts`, `${base}.tsx`].find((path) => existsSync(join(ROOT, path)));
}

const importCache = new Map();

function listImports(path) {
  if (!importCache.has(path)) {
    const matches = [...readFileSync(join(ROOT, path), "utf8").matchAll(IMPORT_PATTERN)];
    importCache.set(
      path,
      matches.flatMap(([, specifier]) => resolveImport(path, specifier) ?? []),
    );
  }
  return importCache.get(path);
}

/** The shortest chain of imports from `start` to `end`, or undefined. */
function findImportChain(start, end) {
  const chains = new Map([[start, [start]]]);
  for (const [path, chain] of chains) {
    if (path === end) return chain;
    for (const next of listImports(path)) if (!chains.has(next)) chains.set(next, [...chain, next]);
  }
}

/** Creates a rule that reports the message that `check(importer, imported, options)` returns for an import. */
function createImportRule(check) {
  function create(context) {
    const importer = relative(ROOT, context.filename);
    function checkNode({ source }) {
      const imported = typeof source?.value === "string" && resolveImport(importer, source.value);
      const message = imported && check(importer, imported, context.options);
      if (message) context.report({ node: source, message });
    }
    return { "ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration": checkNode };
  }
  return { meta: { schema: false }, create };
}

export const rules = {
  "no-cycle": createImportRule((importer, imported) => {
    const chain = findImportChain(imported, importer);
    return chain && `Import cycle: ${[importer, ...chain].join(" -> ")}.`;
  }),
  /** The options are path prefixes. A file may import only from its own prefix and those before it. */
  order: createImportRule((importer, imported, prefixes) => {
    const [from, to] = [importer, imported].map((path) => prefixes.findIndex((prefix) => path.startsWith(prefix)));
    if (from < 0 || to < 0)
      return `Add the directory of ${from < 0 ? importer : imported} to ORDER in eslint.config.mjs.`;
    return to > from && `${prefixes[to]} comes after ${prefixes[from]} in the import order (docs/architecture.md).`;
  }),
};
