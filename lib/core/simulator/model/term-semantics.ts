import type { ToolDefinition } from "@/lib/core/catalog/tool";
import { getLexicon } from "@/lib/core/search/lexicon";
import { extractTerms, toTerm } from "@/lib/core/search/words";

const createTermSet = (words: string): Set<string> => new Set(words.split(/\s+/).map(toTerm));

const READ_VERBS =
  createTermSet(`get fetch retrieve read show view display see list search find look lookup query check tell give
  count describe inspect browse locate provide`);
/** The verbs of a group are near-synonyms and identify no subject. */
const VERB_GROUPS = [
  READ_VERBS,
  createTermSet("create add make generate insert"),
  createTermSet("update edit modify change set rename patch adjust"),
  createTermSet("delete remove erase destroy purge"),
  createTermSet("send post publish submit"),
];

const COMPUTE_VERBS = createTermSet("analyze calculate compare compute convert estimate summarize track translate");
const OTHER_VERBS =
  createTermSet(`apply approve archive ask assign book buy call cancel click close copy declare deploy disable dismiss
  download drag enable escalate evaluate execute export fill fork forward go hold hover import invite let mark merge
  move navigate notify open pay play press push put refund reject remind reopen reply reserve resize resolve restart
  retry revert roll run save schedule select share star stop switch take trigger turn upload use verify visit void
  wait write`);
/** Verbs that are more often nouns. */
const NOUNS = createTermSet(
  "comment email issue label log message order page report request review start tag text type",
);

const findVerbGroup = (term: string): Set<string> | undefined => VERB_GROUPS.find((group) => group.has(term));

/** The terms of `text`, plus the expansions of shorthand and Chinese words: "PR" adds "pull" and "request". */
export function extractExpandedTerms(text: string): string[] {
  return extractTerms(text).flatMap((term) => [term, ...(getLexicon().meanings.get(term) ?? []).map(toTerm)]);
}

/** 1 if `candidates` contains `term`, 0.7 if it contains a synonym, otherwise 0. */
export function computeSimilarity(term: string, candidates: ReadonlySet<string>, groupOnly = false): number {
  if (candidates.has(term)) return 1;
  const synonyms = [...(findVerbGroup(term) ?? []), ...(groupOnly ? [] : (getLexicon().synonyms.get(term) ?? []))];
  return synonyms.some((synonym) => candidates.has(synonym)) ? 0.7 : 0;
}

/** Whether `term` identifies no subject, like "get" and "information". */
export function isGenericTerm(term: string): boolean {
  return getLexicon().common.has(term) || !!findVerbGroup(term);
}

/** Whether `word`, or a term, could begin a command. */
export function isVerb(word: string): boolean {
  const term = toTerm(word.toLowerCase());
  return (
    !/(ed|ing|[^sy]s)$/i.test(word) &&
    [OTHER_VERBS, NOUNS, COMPUTE_VERBS, ...VERB_GROUPS].some((verbs) => verbs.has(term))
  );
}

export const isNoun = (word: string): boolean => NOUNS.has(toTerm(word.toLowerCase()));
export const isReadOnlyVerb = (term: string): boolean => READ_VERBS.has(term) || COMPUTE_VERBS.has(term);

export const QUESTION = /^(what|who|which|when|where|how|why|is|are|does|do(?! not)|did|has|have|will|should)\b/i;
const extractVerbs = (name: string): string[] => extractTerms(name).filter((term) => isVerb(term) && !isNoun(term));
const getFirstDescriptionTerm = ({ description }: ToolDefinition): string =>
  extractTerms(description.slice(0, 40))[0] ?? "";

/** Whether a tool's verbs show that it has no side effects. Any other tool is assumed to have some. */
export function isReadOnlyTool(tool: ToolDefinition): boolean {
  const verbs = extractVerbs(tool.name);
  if (QUESTION.test(tool.name.replace(/_|(?=[A-Z][a-z])\B/, " "))) return true;
  return verbs.length > 0 ? verbs.every(isReadOnlyVerb) : isReadOnlyVerb(getFirstDescriptionTerm(tool));
}

/** Whether a step with the leading `verb`, whose sentences begin with `firstTerms`, requests the action of `tool`. */
export function isActionRequested(tool: ToolDefinition, verb: string | undefined, firstTerms: Set<string>): boolean {
  if (isReadOnlyTool(tool) && (!verb || READ_VERBS.has(verb))) return true;
  const [toolVerb = extractTerms(tool.name)[0] ?? ""] = extractVerbs(tool.name);
  // "Email Bo" requests `send_email`, but "order a pizza" does not request `cancel_order`.
  const nameTerms = /^(create|add|send|post|make)$/.test(toolVerb) ? extractTerms(tool.name) : [toolVerb];
  return [...nameTerms, getFirstDescriptionTerm(tool)].some((term) => computeSimilarity(term, firstTerms, true) > 0);
}
