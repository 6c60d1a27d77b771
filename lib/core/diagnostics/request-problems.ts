import { createSetSplice, createSplice } from "@/lib/core/json/rewrites";
import { asObject, getValueAtPath, isObject, toPointer } from "@/lib/core/json/value";
import { omitFollowers, PROVIDER_IDS } from "@/lib/core/providers/providers";
import type { ShapeProblem } from "@/lib/core/surfaces/request-view";
import { formatPlural, sumBy } from "@/lib/core/util/numbers";
import { findCacheProblems } from "./cache-rules";
import { runChecks } from "./checked-history";
import { findDeclarationProblems } from "./declaration-rules";
import { findFailureProblems } from "./failure-rules";
import { findLoadingProblems, findUnloadedCalls } from "./loading-rules";
import { findModelProblems } from "./model-rules";
import { findPairingProblems } from "./pairing-rules";
import { appliesToProvider, compareSeverity, type Problem } from "./problem";
import { getConsequence, RULES, type Check, type CheckContext, type DetectedProblem, type RequestRule } from "./rules";
import {
  findEmptySearchProblems,
  findHostedSearchProblems,
  findMangledReplyProblems,
  findSearchResultProblems,
} from "./search-rules";
import { findThinkingProblems } from "./thinking-rules";
import { findRequestCatalogProblems } from "./tool-problems";
import { findForeignFields } from "./wire/foreign-fields";
import { findRequestShapeProblems } from "./wire/shape-problems";
import { SURFACE_CHECKS } from "./wire/surface-checks";
import { createMoveFieldFix } from "./wire/tool-entries";

const findWireProblems: Check = (checked) => SURFACE_CHECKS[checked.view.surface].findWireProblems(checked);
const OBJECT_BODY_CHECKS: Check[] = [
  findUnknownEntries,
  findStoredStateProblems,
  findWireProblems,
  findDeclarationProblems,
  findPairingProblems,
  findModelProblems,
  findForeignFields,
  findLoadingProblems,
  findEmptySearchProblems,
];
/** These run only if `reply` is set. */
const REPLY_CHECKS: Check[] = [
  findUnloadedCalls,
  findHostedSearchProblems,
  findSearchResultProblems,
  findMangledReplyProblems,
];

function convertShapeProblem(problem: ShapeProblem, { body, view }: CheckContext): DetectedProblem {
  const { path, expectedValue, expectedKey } = problem;
  const malformed: DetectedProblem = { rule: "malformed", path, message: `${problem.message}.` };
  const value = getValueAtPath(body, path);
  if (expectedValue)
    return {
      ...malformed,
      fix: { label: `Set it to "${expectedValue}"`, splice: createSetSplice(path, expectedValue) },
    };
  if (expectedKey) return { ...malformed, fix: createMoveFieldFix(body, path.join(), expectedKey) };
  if (view.surface === "messages" && path[0] === "max_tokens" && value === 0)
    return { ...malformed, rule: "zero-cap", fix: { label: "Set it to 1", splice: createSetSplice(path, 1) } };
  if (asObject(value)?.type !== "tool_reference" || typeof path.at(-1) !== "string" || path.length < 2)
    return malformed;
  const fix = { label: "Put it in an array", splice: createSplice(path, (text) => text.replace(/\S[^]*/, "[$&]")) };
  return { ...malformed, message: `${path.join(".")} is a single reference, and must be an array of references.`, fix };
}

function* findFormatProblems(checked: CheckContext): Generator<DetectedProblem> {
  const { body, view } = checked;
  const shapeProblems = view.unreadable.concat(isObject(body) ? findRequestShapeProblems(view, body) : []);
  for (const problem of shapeProblems) yield convertShapeProblem(problem, checked);
  for (const item of view.items) {
    if (item.kind !== "call" || item.call.kind === "hosted" || (item.call.id && item.call.name)) continue;
    yield { rule: "malformed", path: item.path, message: "A tool call needs an id and a name." };
  }
}

function* findUnknownEntries({ view }: CheckContext): Generator<DetectedProblem> {
  const unreadablePaths = new Set(view.unreadable.map(({ path }) => path.join(".")));
  for (const item of view.items) {
    if (item.kind !== "unknown" || unreadablePaths.has(item.path.join("."))) continue;
    yield { rule: "unknown-entry", path: item.path, message: `Deferlab does not read ${item.name}.` };
  }
}

function findStoredStateProblems({ view }: CheckContext): DetectedProblem[] {
  return view.stored.map((path) => {
    const field = path.length > 1 ? "an item_reference" : `a "${path.join()}" field`;
    return {
      rule: "stored-state",
      path,
      message: `The request has ${field}, so the server adds stored content that Deferlab cannot see.`,
    };
  });
}

/** Malformed fields and unknown entries merge only if their messages are equal apart from array indexes. */
function getMergeKey({ rule, message }: DetectedProblem): string {
  return rule === "malformed" || rule === "unknown-entry" ? message.replace(/\.\d+/g, "") : rule;
}

/** Merges the `occurrences` of one problem into the first, so that 117 repeats do not hide the other problems. */
function mergeOccurrences(occurrences: DetectedProblem[], { counter }: CheckContext): DetectedProblem {
  const merged = { ...(occurrences[0] as DetectedProblem) };
  if (occurrences.length > 1)
    merged.message += ` The same holds in ${formatPlural(occurrences.length - 1, "later place")}.`;
  const undeferredTools = occurrences.flatMap(({ undeferredTool }) => undeferredTool ?? []);
  if (counter && undeferredTools.length > 0) {
    merged.tokens = sumBy(undeferredTools, (tool) => counter.tool(tool).tokens);
    merged.message += ` About ${formatPlural(merged.tokens, "token")} stay in the prompt.`;
  }
  return merged;
}

/** Merges `detected` by rule, and adds each rule's severity and texts. `event` is the value of `Problem.event`. */
export function resolveProblems(detected: DetectedProblem[], checked: CheckContext, event = false): Problem[] {
  const { target } = checked;
  return [...Map.groupBy(detected, getMergeKey).values()].flatMap((occurrences) => {
    const { rule, path, tool, message, tokens, excessCost, fix, advice } = mergeOccurrences(occurrences, checked);
    const providers = PROVIDER_IDS.filter((provider) => getConsequence(rule, { ...target, provider }));
    // A rule that does not apply to the target shows its effect on the first provider that it does apply to.
    const consequence =
      getConsequence(rule, target) ?? (providers[0] && getConsequence(rule, { ...target, provider: providers[0] }));
    if (!consequence) return [];
    const { title, advice: ruleAdvice }: RequestRule = RULES[rule];
    return {
      rule,
      path,
      tool,
      message,
      tokens,
      excessCost,
      splices: occurrences.flatMap((each) => each.fix?.splice ?? []),
      count: occurrences.length > 1 ? occurrences.length : undefined,
      ...consequence,
      title: title ?? (consequence.refused ? "A request is invalid" : "A request may not work as intended"),
      advice:
        advice ?? ruleAdvice ?? (fix ? undefined : `Correct the request at ${toPointer(path) || "its top level"}.`),
      event,
      providers: providers.length < PROVIDER_IDS.length ? omitFollowers(providers) : undefined,
      fix: fix?.label,
      splice: fix?.splice,
    };
  });
}

/** Restoring the previous request's tools is not a fix if they had a problem that the current ones do not. */
function wouldRestoreProblem(problems: Problem[], { previous, target }: CheckContext): boolean {
  const present = new Set(problems.map(({ rule }) => rule));
  return (previous ? findRequestProblems(previous.analysis) : []).some(
    (old) => old.severity !== "info" && appliesToProvider(target.provider, old) && !present.has(old.rule),
  );
}

/** The problems of a request and its reply for every provider, worst first, each with its effect on the target. */
export function findRequestProblems(checked: CheckContext): Problem[] {
  const { body, reply, skipsCatalog } = checked;
  const checks = [findFormatProblems, ...(isObject(body) ? OBJECT_BODY_CHECKS : [])];
  const eventChecks = [
    ...(isObject(body) ? [findCacheProblems, findThinkingProblems] : []),
    ...(reply ? REPLY_CHECKS : []),
  ];
  const problems = [
    ...resolveProblems(runChecks(checks, checked), checked),
    ...(skipsCatalog && reply?.stop !== "failed" ? [] : findRequestCatalogProblems(checked)),
  ];
  const events = [...findFailureProblems(checked, problems), ...eventChecks.flatMap((check) => [...check(checked)])];
  problems.push(...resolveProblems(events, checked, true));
  const restoring = problems.find(({ rule, fix }) => fix && rule.endsWith("tools-changed"));
  if (restoring && wouldRestoreProblem(problems, checked))
    Object.assign(restoring, { fix: undefined, splice: undefined, splices: [] });
  return problems.filter(({ inCatalog }) => !(skipsCatalog && inCatalog)).sort(compareSeverity);
}
