import { contentStore } from "@/lib/browser/worker/shared-content-store";
import { decodeFile } from "@/lib/core/catalog/import/decode-file";
import {
  readCatalog,
  type CatalogError,
  type CatalogSource,
  type ParsedCatalog,
} from "@/lib/core/catalog/import/read-catalog";
import { updateCatalog, type CatalogUpdate } from "@/lib/core/catalog/import/update-catalog";
import type { HttpServer } from "@/lib/core/catalog/mcp/connect-http";
import type { ImportWarning } from "@/lib/core/catalog/problems/problem";
import { recordEdits } from "@/lib/core/catalog/tool-edits";
import type { Setup } from "@/lib/core/run/setup";
import { configToSetup } from "@/lib/core/run/setup-config";
import { annotateTools, describeUnknownNames, findUnknownNames } from "@/lib/core/runtime/config";
import { LIMITS, SIZE_LIMIT_LABEL } from "@/lib/core/util/limits";
import { fail, getErrorMessage, ok, type Result } from "@/lib/core/util/result";
import { createCatalogChange, truncateWarnings, type CatalogChange, type TruncatedList } from "./catalog-change";

export type ImportInput = { sources: (CatalogSource | File)[] } | { server: HttpServer } | { generate: number };
export type ImportMode = "replace" | "add";

/** What the dialog shows before anything is applied. */
export interface ImportPreview {
  ticket: number;
  tools: number;
  /** What adding them would do to the current catalog. */
  counts: CatalogUpdate["counts"];
  servers: number;
  /** A name for a playground on these tools. */
  title: string;
  upFront: number;
  recognized: ParsedCatalog["recognized"];
  isRequest: boolean;
  notices: TruncatedList<ImportWarning>;
  /** The further warnings that adding these tools to the current catalog would produce. */
  ifAdded: TruncatedList<ImportWarning>;
}

type CatalogParseResult = Result<ParsedCatalog, CatalogError>;

let lastTicket = 0;
/** Only the latest parse result is cached, since each may be as large as a catalog. */
let pending: { ticket: number; parsed: ParsedCatalog } | undefined;

function readFileText(file: File): Promise<Result<string>> {
  return file.arrayBuffer().then(
    (bytes) => decodeFile(bytes, file.name),
    (error: unknown) => fail(`${file.name} cannot be read as a file: ${getErrorMessage(error)}`),
  );
}

async function readSources(inputs: (CatalogSource | File)[]): Promise<CatalogParseResult> {
  if (inputs.reduce((size, source) => size + (source instanceof File ? source.size : 0), 0) > LIMITS.textBytes) {
    return fail({ message: `This is larger than ${SIZE_LIMIT_LABEL} for a catalog.` });
  }
  const sources: CatalogSource[] = [];
  for (const source of inputs) {
    if (source instanceof File) {
      const text = await readFileText(source);
      if (!text.ok) return fail({ message: text.error });
      sources.push({ text: text.value, name: source.name });
    } else sources.push(source);
  }
  return readCatalog(sources);
}

function loadClient(): Promise<typeof import("@/lib/core/catalog/mcp/read-server-in-page")> {
  return import("@/lib/core/catalog/mcp/read-server-in-page");
}

/** Preloads the MCP client and builds its schemas while the user types the server's URL. */
export async function prepareServer(): Promise<void> {
  (await loadClient()).preloadSchemas();
}

async function readServer(server: HttpServer): Promise<CatalogParseResult> {
  return (await loadClient()).readServerInPage(server);
}

async function generateTools(count: number): Promise<CatalogParseResult> {
  const tools = (await import("@/lib/core/catalog/generate-catalog")).generateCatalog(count);
  const recognized = [{ description: "Synthetic tools of an invented company", tools: tools.length }];
  return ok({ tools, upFront: [], flags: new Map(), recognized, notices: [], requestCount: 0, fileServers: new Set() });
}

function readImportInput(input: ImportInput): Promise<CatalogParseResult> {
  if ("sources" in input) return readSources(input.sources);
  return "server" in input ? readServer(input.server) : generateTools(input.generate);
}

function getCatalogTitle(servers: string[]): string {
  const joinedNames = servers.slice(0, 2).join(", ").slice(0, 80);
  return servers.length > 2 ? `${joinedNames} and ${servers.length - 2} more` : joinedNames || "Imported catalog";
}

export async function previewImport(
  input: ImportInput,
  { catalog, removedTools }: Pick<Setup, "catalog" | "removedTools">,
): Promise<Result<ImportPreview, CatalogError>> {
  const ticket = ++lastTicket;
  const parsed = await readImportInput(input);
  if (!parsed.ok) return parsed;
  if (ticket === lastTicket) pending = { ticket, parsed: parsed.value };
  const { tools, upFront, recognized, notices, request } = parsed.value;
  const servers = [...new Set(tools.flatMap(({ server }) => server ?? []))];
  const update = updateCatalog(contentStore.getCatalog(catalog).tools, parsed.value, removedTools);
  return ok({
    ticket,
    tools: tools.length,
    counts: update.counts,
    servers: servers.length,
    title: getCatalogTitle(servers),
    upFront: upFront.length,
    recognized,
    isRequest: request !== undefined,
    notices: truncateWarnings(notices),
    ifAdded: truncateWarnings(update.notices),
  });
}

export function applyImport(ticket: number, mode: ImportMode, setup: Setup): Result<CatalogChange> {
  if (pending?.ticket !== ticket) return fail("The input has changed since it was read. Try again.");
  const { tools, upFront, notices } = pending.parsed;
  if (mode === "replace") return createCatalogChange(tools, upFront, notices, undefined, { isReplacement: true });
  const update = updateCatalog(contentStore.getCatalog(setup.catalog).tools, pending.parsed, setup.removedTools);
  const upFrontNames = [...setup.upFront.map((name) => update.renames.get(name) ?? name), ...update.upFront];
  return createCatalogChange(update.tools, upFrontNames, [...notices, ...update.notices], update.renames);
}

export function clearPendingImport(): void {
  lastTicket++;
  pending = undefined;
}

export interface ConfigImport extends ReturnType<typeof configToSetup> {
  change: CatalogChange;
  /** Set if the config names tools that the catalog lacks. */
  warning?: string;
}

/** Reads a deferlab.config.json as changes to the catalog `catalogId` and its setup. */
export async function readConfigFile(catalogId: string, file: File): Promise<Result<ConfigImport>> {
  if (file.size > LIMITS.textBytes) return fail(`${file.name} is larger than ${SIZE_LIMIT_LABEL}.`);
  const { tools, byName } = contentStore.getCatalog(catalogId);
  const text = await readFileText(file);
  const config = text.ok ? (await import("@/lib/core/runtime/config-schema")).parseConfigText(text.value) : text;
  if (!config.ok) return config;
  const annotated = annotateTools(tools, config.value).map((tool, index) => recordEdits(tools[index] ?? tool, tool));
  const change = createCatalogChange(annotated, config.value.upFront ?? []);
  if (!change.ok) return change;
  const unknownNames = findUnknownNames(config.value, (name) => byName.has(name));
  const warning = unknownNames.length > 0 ? describeUnknownNames(unknownNames) : undefined;
  return ok({ ...configToSetup(config.value), change: change.value, warning });
}
