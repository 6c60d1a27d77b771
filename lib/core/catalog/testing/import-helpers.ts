import { readCatalog } from "@/lib/core/catalog/import/read-catalog";

const toSources = (inputs) =>
  inputs.map((input) => ({ text: typeof input === "string" ? input : JSON.stringify(input) }));

/** Parses `inputs` (texts, or values to serialize as JSON) into a catalog. Throws on failure. */
export async function readValidCatalog(...inputs) {
  const result = await readCatalog(toSources(inputs));
  if (!result.ok) throw new Error(result.error.message);
  return result.value;
}

export async function readCatalogError(...inputs) {
  const result = await readCatalog(toSources(inputs));
  if (result.ok) throw new Error(`Expected readCatalog to fail; it returned ${result.value.tools.length} tools.`);
  return result.error;
}

export const getToolNames = ({ tools }) => tools.map(({ name }) => name);
export const getRuleIds = (problems) => problems.map(({ rule }) => rule);
