import { parseJson, type TextError } from "@/lib/core/json/parse-json";
import { applySplices } from "@/lib/core/json/rewrites";
import type { JsonValue } from "@/lib/core/json/value";
import { analyzeRequest } from "@/lib/core/prompt/request-analysis";
import { createTarget, type TargetMetadata } from "@/lib/core/providers/target";
import { readRequest } from "@/lib/core/surfaces/read-request";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { ok, type Result } from "@/lib/core/util/result";
import { type Problem } from "./problem";
import { findRequestProblems } from "./request-problems";
import type { CheckContext } from "./rules";

export interface RequestCheckOptions extends Pick<CheckContext, "catalog" | "previous" | "counter"> {
  metadata: TargetMetadata;
  /** Checks the request as if it named this model. */
  model?: string;
  /** The search tool's name, where the caller knows it. */
  searchName?: string;
}

/** A fix can uncover another problem, and fixes that overlap wait for the next round. */
const MAX_FIX_ROUNDS = 50;

/** Analyzes a request that belongs to no run. */
export function createCheckContext(surface: SurfaceId, body: JsonValue, options: RequestCheckOptions): CheckContext {
  const { metadata, model, searchName, catalog, previous, counter } = options;
  const parsedView = readRequest(surface, body);
  const view = { ...parsedView, model: model ?? parsedView.model };
  return {
    ...analyzeRequest(body, view, createTarget(view.model ?? "", surface, metadata), searchName),
    catalog,
    previous,
    counter,
  };
}

/** The problems of a request's full text. */
export function checkRequest(
  surface: SurfaceId,
  text: string,
  options: RequestCheckOptions,
): Result<Problem[], TextError> {
  const body = parseJson(text);
  return body.ok ? ok(findRequestProblems(createCheckContext(surface, body.value, options))) : body;
}

/** Applies the fixes of the problems that `shouldFix` selects until none is left. */
export function fixRequest(
  surface: SurfaceId,
  text: string,
  shouldFix: (problem: Problem) => boolean,
  options: RequestCheckOptions,
): string {
  let current = text;
  for (let round = 0; round < MAX_FIX_ROUNDS; round++) {
    const problems = checkRequest(surface, current, options);
    const splices = problems.ok ? problems.value.filter(shouldFix).flatMap(({ splices }) => splices ?? []) : [];
    const fixed = applySplices(current, splices);
    if (fixed === current) break;
    current = fixed;
  }
  return current;
}
