import type { Tool } from "@/lib/core/catalog/tool";
import { getNameKey } from "./tool-aliases";

const SELECT = /^\s*select\s*:/i;
/** A letter must follow, since +44 begins a telephone number. */
const REQUIRED = /(?<=^|\s)\+(\p{L}\S*)/gu;

/** The names in `select:A,B`, or undefined for any other query. */
export function parseSelectedNames(query: string): string[] | undefined {
  if (!SELECT.test(query)) return undefined;
  const parts = query.split(/[,;\n]/).map((part) => part.replace(SELECT, "").trim());
  return parts.filter(Boolean);
}

/**
 * Returns the names in `query` if all are tools of servers that the catalog lacks; no approximate match should load for
 * those. `servers` are name keys, and a tool with no server matches any.
 */
export function findUnknownServerNames(query: string, servers: string[]): string[] | undefined {
  const names = query.split(/[\s,]+/).filter(Boolean);
  const hasUnknownServer = (name: string): boolean => {
    const requestedServer = getNameKey(/^mcp__(.+?)__/.exec(name)?.[1] ?? "");
    return !servers.some((server) => server.includes(requestedServer) || requestedServer.includes(server));
  };
  return names.length > 0 && names.every(hasUnknownServer) ? names : undefined;
}

/**
 * Returns `query` without its `+word` operators, and a predicate that a tool's name or server contains all of those
 * words.
 */
export function splitRequired(query: string): { text: string; words: string[]; matchesRequired(tool: Tool): boolean } {
  const words = [...query.matchAll(REQUIRED)].map(([, word = ""]) => getNameKey(word));
  return {
    text: query.replace(REQUIRED, ""),
    words,
    matchesRequired: ({ name, server = "" }) =>
      words.every((word) => [name, server].some((field) => getNameKey(field).includes(word))),
  };
}
