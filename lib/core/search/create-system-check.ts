import { matchesKeyTerms } from "./compute-fit";
import type { SearchCandidate } from "./create-candidate-scorer";
import type { ParsedQuery } from "./parse-query";
import { findSortedIndex, type TermIndex } from "./term-index";
import { PLATFORMS, SERVICES, TECHNOLOGIES } from "./vocabulary/systems";
import { isArgumentField, SYSTEMS, type Field } from "./weights";
import { extractTerms } from "./words";

interface ExternalSystem {
  names: string[];
  /** Terms that do not name the system but indicate that a tool may support it. */
  relatedTerms: string[];
  service: boolean;
}

function parseSystems(text: string, service: boolean): [string, ExternalSystem][] {
  return text.split(/[;\n]/).flatMap((line) => {
    const [names = [], relatedTerms = []] = line.split(":").map(extractTerms);
    return names.map((name): [string, ExternalSystem] => [name, { names, relatedTerms, service }]);
  });
}

/**
 * Creates a predicate for whether a tool belongs to a system other than the one that a short query names. Notion's
 * tools match the other two words of "postgres query database", so the score cannot detect this. A tool that names no
 * system may support any.
 */
export function createSystemCheck(index: TermIndex): (query: ParsedQuery, candidate: SearchCandidate) => boolean {
  const systems = new Map([...parseSystems(SERVICES, true), ...parseSystems(TECHNOLOGIES, false)]);
  const systemTerms = [...systems.keys(), ...extractTerms(PLATFORMS)];

  function findTermField(text: string, toolIndex: number): Field | undefined {
    const term = index.terms.get(text);
    return term?.fields[findSortedIndex(term.tools, toolIndex)];
  }

  return (query, { toolIndex, termMatches, nameCovered }) => {
    const { queryTerms, sequence, wordCount } = query;
    const requestedSystems =
      wordCount > SYSTEMS.maxQueryWords
        ? []
        : queryTerms.flatMap(({ text, inIdentifier }) => (inIdentifier ? [] : (systems.get(text) ?? [])));
    const isMainTopic = (text: string): boolean => !isArgumentField(findTermField(text, toolIndex) ?? "argumentNames");
    const supportsSystem = ({ names, relatedTerms }: ExternalSystem): boolean =>
      names.some((name) => findTermField(name, toolIndex)) || relatedTerms.some(isMainTopic);
    if (requestedSystems.length === 0 || requestedSystems.some(supportsSystem) || !systemTerms.some(isMainTopic))
      return false;

    // In "create issue slack is down" and "python code search" the system is a value.
    const [first, second] = sequence.map(({ source, inIdentifier }) =>
      inIdentifier ? undefined : systems.get(extractTerms(source)[0] ?? ""),
    );
    if (first?.service || second?.service) return true;
    const coversFullName = nameCovered >= SYSTEMS.fullNameCoverage;
    if (first) return !(coversFullName && sequence.some(({ text }) => text === "search"));
    return !coversFullName && !matchesKeyTerms(query, termMatches);
  };
}
