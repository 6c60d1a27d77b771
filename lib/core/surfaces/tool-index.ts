import type { Tool } from "@/lib/core/catalog/tool";
import { formatPlural } from "@/lib/core/util/numbers";
import { getLeadingSystemItems, type RequestView } from "./request-view";

/** From most to least detailed. */
export const INDEX_LEVELS = ["descriptions", "names", "servers", "none"] as const;
export type IndexLevel = (typeof INDEX_LEVELS)[number];

export const INDEX_LABELS: Record<IndexLevel, string> = {
  descriptions: "Names and descriptions",
  names: "Names",
  servers: "Servers",
  none: "None",
};

/** The default level is the most detailed one that fits this many tokens. */
export const INDEX_BUDGET = 5000;

/** Approximates a token. */
const INDEX_TOKEN_PATTERN = /[_-]?[A-Z]?[a-z]{1,10}|[A-Z]{1,3}|[0-9]{1,3}|[^ \n]/gu;

/** Needs no vocabulary, so that the default level is the same for every model and in the runtime. */
export function estimateIndexTokens(text: string): number {
  return text.match(INDEX_TOKEN_PATTERN)?.length ?? 0;
}

const HEADING = "Deferred tools";
const MAX_SUMMARY_LENGTH = 100;

const collapseWhitespace = (text: string): string => text.replace(/\s+/g, " ");

function summarizeDescription(description: string): string {
  const sentence =
    /^[^\n]*?(?:[.!?](?=\s+[^a-z]|$)|[。！？]|(?=\n)|$)/.exec(description.trim().slice(0, 400))?.[0] ?? "";
  const text = collapseWhitespace(sentence).trim();
  if (text.length <= MAX_SUMMARY_LENGTH) return text;
  const truncated = [...text].slice(0, MAX_SUMMARY_LENGTH).join("");
  return `${truncated.replace(/ \S{0,20}$/, "")}…`;
}

function listServers(tools: readonly Tool[]): string {
  const counts = new Map<string, number>();
  for (const { server = "" } of tools) counts.set(server, (counts.get(server) ?? 0) + 1);
  return Array.from(counts, ([server, count]) => formatPlural(count, "tool") + (server && ` from ${server}`)).join(
    ", ",
  );
}

function formatToolList(tools: readonly Tool[], level: IndexLevel): string {
  if (level === "servers") return collapseWhitespace(listServers(tools));
  if (level === "names") return collapseWhitespace(tools.map(({ name }) => name).join(", "));
  const lines = tools.map(({ name, description }) =>
    [collapseWhitespace(name), summarizeDescription(description)].filter(Boolean).join(": "),
  );
  return `- ${lines.join("\n- ")}`;
}

/** The paragraph of the system prompt that tells the model what it can search for. */
export function writeToolIndex(deferred: readonly Tool[], level: IndexLevel, searchName: string): string {
  if (level === "none" || deferred.length === 0) return "";
  return `${HEADING} (call ${searchName} to load one before you use it):\n${formatToolList(deferred, level)}`;
}

/**
 * Splits `system` into the text before its tool index, the index (the paragraph that begins "Deferred tools"), and the
 * text after.
 */
export function splitToolIndex(system: string): [before: string, index: string, after: string] {
  const start = system.startsWith(HEADING) ? 0 : system.indexOf(`\n${HEADING}`) + 1;
  if (!system.startsWith(HEADING, start)) return [system, "", ""];
  const blankLineOffset = system.indexOf("\n\n", start);
  const end = blankLineOffset < 0 ? system.length : blankLineOffset;
  return [system.slice(0, start), system.slice(start, end), system.slice(end)];
}

export function removeToolIndex(system: string): string {
  const [before, , after] = splitToolIndex(system);
  return (before.trimEnd() + after).trim();
}

/** The system prompt at the start of a request, without its tool index. */
export function getInitialSystemPrompt(view: RequestView): string {
  const texts = getLeadingSystemItems(view).map(({ text }) => text);
  return removeToolIndex(texts.join("\n\n"));
}
