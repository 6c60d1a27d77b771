import type { ProviderId } from "@/lib/core/providers/providers";
import { hasErrorMarker } from "@/lib/core/surfaces/reply";
import { appliesToProvider, type Problem } from "./problem";
import { RULES, type CheckContext, type DetectedProblem, type RequestRule } from "./rules";

interface Explanation {
  problem: Problem;
  /** Whether the endpoint's error message identifies the problem. Otherwise it is only the likeliest cause. */
  named: boolean;
}

const TOOL_ERROR_PATTERN = /schema|pattern|propert(y|ies)|\$ref|tools\W+\d+/i;

/** The problem that best explains an endpoint's 400, if any does. */
export function explainRejection(
  problems: readonly Problem[],
  error: string,
  provider: ProviderId,
): Explanation | undefined {
  const words = new Set(error.match(/[\w-]+/g));
  // Endpoints write a path as `tools.3`, `tools[3]` or `/tools/3`.
  const mentionedPaths = new Set(
    Array.from(error.matchAll(/(\w+)[.[/](\d+)/g), ([, list, index]) => `${list}.${index}`),
  );
  let best: (Explanation & { score: number }) | undefined;
  for (const problem of problems) {
    const errorPattern = problem.inCatalog
      ? TOOL_ERROR_PATTERN
      : (RULES as Record<string, RequestRule>)[problem.rule]?.errorPattern;
    const mentionCount =
      Number(words.has(problem.tool ?? "")) + Number(mentionedPaths.has(problem.path.slice(0, 2).join(".")));
    // Otherwise any schema error would be attributed to the first tool that has any problem.
    const named =
      Boolean(errorPattern?.test(error)) &&
      (!problem.inCatalog || (mentionCount > 0 && problem.rule !== "no-description"));
    const causesRejection = problem.refused ?? (problem.inCatalog && problem.severity === "error");
    const expected = Boolean(causesRejection) && appliesToProvider(provider, problem);
    // An endpoint may be a gateway to another provider, so its error message scores higher than the expected behavior.
    const score = named || expected ? Number(named) * 4 + Number(expected) * 2 + mentionCount : 0;
    if (score > (best?.score ?? 0)) best = { problem, named, score };
  }
  return best && { problem: best.problem, named: best.named };
}

const MAX_ERROR_LENGTH = 300;
/** SGLang returns 500, and servers built on FastAPI return 422, where others return 400. */
const REJECTION_STATUSES = [400, 404, 422, 500];

/** The problem among `problems` that made the endpoint reject the request, if one is named or likely. */
export function findRejectionProblem(
  { response, target }: CheckContext,
  problems: readonly Problem[],
): Explanation | undefined {
  if (!response || !REJECTION_STATUSES.includes(response.status)) return undefined;
  const cause = explainRejection(problems, response.body, target.provider);
  return cause?.named || response.status === 400 ? cause : undefined;
}

/** A request that was rejected, or whose reply never arrived or was truncated. `problems` are the request's. */
export function findFailureProblems(checked: CheckContext, problems: readonly Problem[]): DetectedProblem[] {
  const { reply, response } = checked;
  if (!response || (reply?.stop !== "failed" && reply?.stop !== "cut")) return [];
  const { status } = response;
  const error = reply.error?.slice(0, MAX_ERROR_LENGTH);
  if (status >= 400) {
    const cause = findRejectionProblem(checked, problems);
    const explanation = cause
      ? ` The ${cause.named ? "" : "likely "}cause is ${cause.problem.rule}: ${cause.problem.message}`
      : "";
    const message = `HTTP ${status}: “${error}”${explanation}`;
    return [{ rule: "refused", path: [], message }];
  }
  if (status > 0 && reply.stop === "failed" && hasErrorMarker(response.body)) {
    const message = `The endpoint returned HTTP ${status}, and then an error: “${error}”`;
    const advice = "Retry an overload or a server error after a delay, with exponential backoff.";
    return [{ rule: "failed-request", path: [], message, advice }];
  }
  const truncationMessage = reply.stopReason
    ? `The endpoint stopped the reply: ${reply.stopReason}.`
    : "The stream ended before the reply did.";
  const message =
    status === 0
      ? "No reply arrived: the connection failed, was reset or timed out."
      : reply.stop === "cut"
        ? truncationMessage
        : `HTTP ${status} without a complete reply: ${error}`;
  return [{ rule: "failed-request", path: [], message }];
}
