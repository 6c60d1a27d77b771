import type { ExcessUsage, TokenUsage } from "@/lib/core/cache/token-usage";
import type { Problem as CatalogProblem, Severity } from "@/lib/core/catalog/problems/problem";
import type { Splice } from "@/lib/core/json/rewrites";
import { includesProvider, type ProviderId } from "@/lib/core/providers/providers";

/** A problem of a catalog, a request, a reply or a conversation. Every screen and `check` render this type. */
export interface Problem extends CatalogProblem {
  /** A headline for a list of problems. */
  title?: string;
  /** The next thing to try. `fix` is the label of a one-click fix. */
  advice?: string;
  /** Whether it is in a tool's own name, description or schema, rather than in the protocol. */
  inCatalog?: boolean;
  /** The tools that a problem of unused tools is about. */
  toolNames?: string[];
  /** Whether the providers that it applies to respond with a 400. */
  refused?: boolean;
  /** What it cost, to be priced for the turn's model. */
  excessCost?: ExcessUsage;
  /** The price of `excessCost`. Absent until it is priced, and if the model has no prices. */
  costUsd?: number;
  /** Whether it happened at this turn, as a failure or a cache miss does, rather than being a state of the request. */
  event?: boolean;
  /** Whether the previous turn had it too, for the same cause. */
  lasting?: boolean;
  /** What `fix` does. Being a function, it cannot leave the worker. */
  splice?: Splice;
  /** The splices that fix all of its occurrences. */
  splices?: Splice[];
}

export const SEVERITIES: Severity[] = ["error", "warning", "info"];

export const compareSeverity = (a: Pick<Problem, "severity">, b: Pick<Problem, "severity">): number =>
  SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);

/** A problem that applies only to another provider is hidden by default. */
export const appliesToProvider = (provider: ProviderId, { providers }: Problem): boolean =>
  !providers || includesProvider(providers, provider);

const MIN_NOTEWORTHY_USD = 0.01;

/** Whether `problem` is shown on a turn's card. Nearly every search loads a tool that is not called. */
export const isNoteworthy = ({ severity, costUsd = 0 }: Problem): boolean =>
  severity !== "info" || costUsd >= MIN_NOTEWORTHY_USD;

/** `usage` without `tokens` of tool schemas. They lead the prompt, so a cache serves `cacheableTokens` of them first. */
export function removeSchemaTokens(usage: TokenUsage, tokens: number, cacheableTokens = tokens): TokenUsage {
  const prompt = Math.max(0, usage.prompt - tokens);
  const cached = Math.min(prompt, Math.max(0, usage.cached - cacheableTokens));
  const written = usage.written && Math.max(0, usage.written - (usage.prompt - prompt) + (usage.cached - cached));
  return { ...usage, prompt, cached, written, writtenForHour: Math.min(usage.writtenForHour ?? 0, written ?? 0) };
}

/** The problem among a turn's `problems` whose `tokens` are those that the request did not read from the cache. */
export const findCacheLossProblem = (problems: readonly Problem[]): Problem | undefined =>
  problems.find(({ rule, tokens }) => tokens && /-changed$|cache|^breakpoint/.test(rule));

const IGNORED_FLAG_RULES = ["nested-flag", "mistaken-flag", "flag-in-schema", "responses-flag"];

/** The problem among a turn's `problems` whose `tokens` are those of flagged schemas that stay in the prompt. */
export const findIgnoredFlagProblem = (problems: readonly Problem[]): Problem | undefined =>
  problems.find(({ rule, tokens }) => tokens && IGNORED_FLAG_RULES.includes(rule));
