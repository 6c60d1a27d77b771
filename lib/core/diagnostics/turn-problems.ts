import { toPointer } from "@/lib/core/json/value";
import { isBilled } from "@/lib/core/surfaces/reply";
import { sumValues } from "@/lib/core/util/numbers";
import { appliesToProvider, findIgnoredFlagProblem, removeSchemaTokens, type Problem } from "./problem";
import { findRequestProblems, resolveProblems } from "./request-problems";
import { RULES, type CheckContext } from "./rules";
import { findSearchResultProblems } from "./search-rules";

/** Attributes the flagged schemas that stay in the prompt to the rule that causes it, or else to the model. */
function addUndeferredCost(problems: Problem[], { visibility, returned, counter, usage }: CheckContext): void {
  const cause = findIgnoredFlagProblem(problems) ?? problems.find(({ rule }) => rule === "model-support");
  if (!cause || !counter) return;
  const undeferred = visibility.upFront.filter(({ deferred, name }) => deferred && !returned.has(name));
  const tokens = cause.tokens ?? sumValues(undeferred.map((tool) => counter.tool(tool).tokens));
  const excessCost = usage && { paid: [usage], needed: [removeSchemaTokens(usage, tokens)] };
  if (tokens > 0) Object.assign(cause, { title: RULES["nested-flag"].title, tokens, excessCost });
}

const getOccurrenceKey = ({ rule, tool, path, count }: Problem): string =>
  `${rule} ${tool} ${toPointer(path)} ${count}`;

/**
 * The problems of a turn on its own provider, as plain data. Those that are in `previousProblems`, the result for the
 * previous turn, are marked as `lasting`.
 */
export function findTurnProblems(checked: CheckContext, previousProblems: readonly Problem[] = []): Problem[] {
  const problems = findRequestProblems(checked).filter((each) => appliesToProvider(checked.target.provider, each));
  addUndeferredCost(problems, checked);
  const isUnbilled = checked.reply !== undefined && !isBilled(checked);
  const previousByKey = new Map(previousProblems.map((problem) => [getOccurrenceKey(problem), problem]));
  // The history of this request repeats what the previous reply did.
  const previousEvents = new Set(previousProblems.flatMap(({ event, rule }) => (event ? rule : [])));
  return problems.map((problem) => {
    const previous = previousByKey.get(getOccurrenceKey(problem));
    // Sharing the object bounds the memory of a long conversation whose tools have many problems.
    if (previous?.lasting && problem.inCatalog && previous.message === problem.message) return previous;
    const lasting = !problem.event && (previous !== undefined || previousEvents.has(problem.rule));
    return {
      ...problem,
      tokens: isUnbilled ? undefined : problem.tokens,
      lasting,
      splice: undefined,
      splices: undefined,
    };
  });
}

/** The subset of a turn's problems that depends on `checked.following`, for a caller that already has the others. */
export function findFollowingProblems(checked: CheckContext): Problem[] {
  return resolveProblems([...findSearchResultProblems(checked)], checked, true);
}
