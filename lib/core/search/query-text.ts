import { extractRuns } from "./words";

const MAX_CLAUSES = 12;
const CLAUSE_VERBS =
  "get|find|list|create|add|update|delete|send|check|show|search|retrieve|provide|calculate|tell|give|book";
const CLAUSE_BREAK = new RegExp(
  `[.?!;] |[\\n。？！；]| then |, and | and also | as well as | and (?=(?:${CLAUSE_VERBS}) )`,
  "i",
);
const QUOTED = /(?<!\w)["'“‘`][^"'“”‘’`]{1,200}["'”’`](?!\w)/g;
const DAYS = "tomorrow|(mon|tues|wednes|thurs|fri|satur|sun)day";
const MONTHS = "january|february|march|april|june|july|august|september|october|november|december";

const ADDRESS_SYNTAX = /\bhttps?:\/\/|\bwww\.|(?<=\w)\.(?:com|org|net|io|dev|edu|gov)\b/gi;

const VALUE_PATTERNS = Object.entries({
  url: new RegExp(ADDRESS_SYNTAX.source, "i"),
  email: /\w@\w+\.\w/,
  ip: /\b\d{1,3}(\.\d{1,3}){3}\b/,
  date: new RegExp(String.raw`\b\d{4}-\d\d-\d\d|\b(${DAYS}|${MONTHS})\b`, "i"),
  file: /\w\.(txt|md|json|ya?ml|csv|pdf|docx?|xlsx?|log|py|ts|png|jpe?g)\b|(^| )[~.]?\/\w+\/\w/i,
});

/** The steps of a request, each of which may need its own tool. */
export function splitClauses(query: string): string[] {
  const clauses = query.split(CLAUSE_BREAK).filter((clause) => clause.trim());
  return clauses.length > MAX_CLAUSES
    ? [...clauses.slice(0, MAX_CLAUSES - 1), clauses.slice(MAX_CLAUSES - 1).join(" ")]
    : clauses;
}

export function findQuotedRuns(clause: string): Set<string> {
  return new Set(clause.match(QUOTED)?.flatMap(extractRuns));
}

/** The runs inside a path, repository slug, file name, host or address, such as both of `facebook/react`. */
export function findIdentifierRuns(clause: string): Set<string> {
  return new Set(
    clause
      .split(/\s+/)
      .filter((token) => /\w[/.@]\w/.test(token))
      .flatMap(extractRuns),
  );
}

/** A literal value matches no tool, but its kind may be the name of an argument. */
export function detectValueKinds(clause: string): string[] {
  return VALUE_PATTERNS.filter(([, pattern]) => pattern.test(clause)).map(([kind]) => kind);
}

/** The "org" of example.org is not an organization. */
export function stripUrlSyntax(clause: string): string {
  return clause.replace(ADDRESS_SYNTAX, " ");
}
