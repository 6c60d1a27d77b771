import { createReadStream } from "node:fs";
import { decodeFile } from "@/lib/core/catalog/import/decode-file";
import { readCatalog, type CatalogSource, type ParsedCatalog } from "@/lib/core/catalog/import/read-catalog";
import { LIMITS, SIZE_LIMIT_LABEL } from "@/lib/core/util/limits";
import { getErrorMessage } from "@/lib/core/util/result";
import { annotateTools, describeUnknownNames, findUnknownNames, type DeferralConfig } from "@/lib/core/runtime/config";

const ERROR_DESCRIPTIONS: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
};

/** Reads the file at `path`, or standard input for "-". Throws a one-line error that names the cause. */
export async function readInput(path: string): Promise<string> {
  const name = path === "-" ? "Standard input" : path;
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path, { highWaterMark: 1 << 20 })) {
      chunks.push(chunk as Buffer);
      size += (chunk as Buffer).length;
      if (size > LIMITS.textBytes) throw new Error(`it is larger than ${SIZE_LIMIT_LABEL}`);
    }
  } catch (error) {
    throw new Error(
      `${name} cannot be read: ${ERROR_DESCRIPTIONS[(error as NodeJS.ErrnoException).code ?? ""] ?? getErrorMessage(error)}.`,
    );
  }
  const text = decodeFile(Buffer.concat(chunks), name);
  if (!text.ok) throw new Error(text.error);
  return text.value;
}

export async function readSources(paths: string[]): Promise<CatalogSource[]> {
  return Promise.all(
    paths.map(async (path) => ({ text: await readInput(path), name: path === "-" ? undefined : path })),
  );
}

/** Parses `sources` as one catalog. Throws on failure, including the suggested command if there is one. */
export async function parseCatalogSources(sources: CatalogSource[]): Promise<ParsedCatalog> {
  const result = await readCatalog(sources);
  if (result.ok) return result.value;
  const { message, command } = result.error;
  throw new Error(command ? `${message} Run: ${command}` : message);
}

export async function readCatalogFiles(paths: string[]): Promise<ParsedCatalog> {
  return parseCatalogSources(await readSources(paths));
}

/** Reads the file that `--config` names. Throws a one-line error that names the cause. */
export async function readConfig(path: string): Promise<DeferralConfig> {
  const { parseConfigText } = await import("@/lib/core/runtime/config-schema");
  const result = parseConfigText(await readInput(path));
  if (!result.ok) throw new Error(`${path}: ${result.error}`);
  return result.value;
}

/** `catalog` with the up-front tools, hints and servers of `config`, and a warning if it names a missing tool. */
export function applyConfig(catalog: ParsedCatalog, config: DeferralConfig | undefined): ParsedCatalog {
  if (!config) return catalog;
  const names = new Set(catalog.tools.map(({ name }) => name));
  const unknownNames = findUnknownNames(config, (name) => names.has(name));
  const warning = { rule: "config-name", severity: "warning" as const, message: describeUnknownNames(unknownNames) };
  return {
    ...catalog,
    tools: annotateTools(catalog.tools, config),
    upFront: [...new Set(config.upFront)].filter((name) => names.has(name)),
    notices: unknownNames.length > 0 ? [warning, ...catalog.notices] : catalog.notices,
  };
}
