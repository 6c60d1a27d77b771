import { COMMON_WORDS } from "./vocabulary/common-words";
import { TRANSLATIONS } from "./vocabulary/languages";
import { COMMANDS, SHORTHAND } from "./vocabulary/shorthand";
import { ACTIONS, SAME_ACTIONS, SYNONYMS } from "./vocabulary/synonyms";
import { TOPICS } from "./vocabulary/topics";
import { extractRuns, extractTerms, toTerm } from "./words";

/** The vocabulary as lookup tables, keyed by term unless noted. */
export interface Lexicon {
  common: Set<string>;
  actions: Set<string>;
  sameActions: Map<string, string[]>;
  synonyms: Map<string, string[]>;
  /** Keyed by word. A topic is named by `#` and its first word, so it cannot collide with a term. */
  topics: Map<string, string[]>;
  /** Maps shorthand and foreign words to English words. Keyed by word, not by stem: "added" is not "ad". */
  meanings: Map<string, string[]>;
  commands: Map<string, string[]>;
  /** Every term above. */
  knownTerms: Set<string>;
}

function indexGroupsByMember(
  groups: string[],
  getKey: (word: string) => string,
  getValues: (group: string) => string[],
): Map<string, string[]> {
  const table = new Map<string, string[]>();
  for (const group of groups) {
    const values = getValues(group);
    for (const term of new Set(extractRuns(group).map(getKey))) {
      table.set(term, [...(table.get(term) ?? []), ...values.filter((value) => value !== term)]);
    }
  }
  return table;
}

function splitEntries(text: string): string[] {
  return text.trim().split(/\s*[;\n]\s*/);
}

function parseGlossary(text: string): Map<string, string[]> {
  return new Map(
    splitEntries(text)
      .map(extractRuns)
      .map(([word = "", ...meaning]) => [word, meaning]),
  );
}

const INFLECTION_SUFFIX = /(?:ies|e?s|e?d|ing)$/;

/** Looks up `word` and its inflections, not its stem, which "productivity" shares with "product". */
export function getTopics(word: string): string[] {
  const { topics } = getLexicon();
  const root = word.replace(INFLECTION_SUFFIX, "");
  const forms = root === word || root.length < 3 ? [word] : [word, root, `${root}e`, `${root}y`, `${root}ie`];
  return forms.map((form) => topics.get(form)).find(Boolean) ?? [];
}

export function expandShorthand(word: string): string[] | undefined {
  const { meanings } = getLexicon();
  return meanings.get(word) ?? (word.endsWith("s") ? meanings.get(word.slice(0, -1)) : undefined);
}

function compileLexicon(): Lexicon {
  const common = new Set(extractTerms(COMMON_WORDS));
  const synonyms = indexGroupsByMember(splitEntries(ACTIONS + SYNONYMS), toTerm, extractTerms);
  const topics = indexGroupsByMember(
    TOPICS.trim().split("\n\n"),
    (word) => word,
    (topic) => [`#${extractRuns(topic)[0]}`],
  );
  const meanings = parseGlossary(SHORTHAND);
  for (const [english = "", ...words] of splitEntries(TRANSLATIONS).map(extractRuns)) {
    for (const word of words) meanings.set(word, [english]);
  }
  const knownTerms = new Set([
    ...common,
    ...synonyms.keys(),
    ...extractTerms(TOPICS),
    ...[...meanings.keys()].map(toTerm),
  ]);
  return {
    common,
    actions: new Set(extractTerms(ACTIONS)),
    sameActions: indexGroupsByMember(splitEntries(SAME_ACTIONS), toTerm, extractTerms),
    synonyms,
    topics,
    meanings,
    commands: parseGlossary(COMMANDS),
    knownTerms,
  };
}

let cachedLexicon: Lexicon | undefined;

/** Compiled on first use, so that importing the search costs nothing. */
export function getLexicon(): Lexicon {
  return (cachedLexicon ??= compileLexicon());
}
