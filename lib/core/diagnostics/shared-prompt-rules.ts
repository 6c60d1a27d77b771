import { computeSharedStartLoss } from "@/lib/core/cache/cache-loss";
import { computeMinimalEdit } from "@/lib/core/json/splice";
import type { RequestAnalysis } from "@/lib/core/prompt/request-analysis";
import { getLeadingSystemItems } from "@/lib/core/surfaces/request-view";
import { addLoss } from "./cache-rules";
import type { Problem } from "./problem";
import { checkSystemChanged, findPromptChanges } from "./prompt-changes";
import { resolveProblems } from "./request-problems";
import type { CheckContext } from "./rules";

/** Two system prompts that differ in a longer span are separate prompts, not one template with a variable. */
const MAX_VARIABLE_LENGTH = 200;
const MAX_COMPARED_REQUESTS = 8;

/** Whether the system prompts of `a` and `b` have the same blocks, apart from one short span in each. */
function hasSameTemplate(a: RequestAnalysis, b: RequestAnalysis): boolean {
  const [before, after] = [getLeadingSystemItems(a.view), getLeadingSystemItems(b.view)];
  return (
    before.length === after.length &&
    before.every(({ text }, index) => {
      const otherText = after[index]?.text ?? "";
      const { start, end } = computeMinimalEdit(text, otherText);
      return end - start + Math.max(0, otherText.length - text.length) <= MAX_VARIABLE_LENGTH;
    })
  );
}

/**
 * Returns a check to call with the first request of each conversation, in the order sent. It finds a variable, such as
 * the time, that prevents conversations from sharing the cache of their system prompt.
 */
export function createSharedPromptCheck(): (checked: CheckContext) => Problem[] {
  let firstRequests: RequestAnalysis[] = [];
  return (checked) => {
    const { counter, delivery, view, target } = checked;
    if (!counter || delivery?.usage.cached === undefined || delivery.failed) return [];
    const candidates = firstRequests
      .filter((each) => each.target.model === target.model && each.view.surface === view.surface)
      .filter((each) => hasSameTemplate(each, checked))
      .map((analysis) => ({ analysis, getText: () => "" }))
      .filter((each) => findPromptChanges(checked, each).every(({ rule }) => /^(system|history|deferred)/.test(rule)));
    firstRequests = [...firstRequests, checked].slice(-MAX_COMPARED_REQUESTS);
    const changes = candidates.map((each) => checkSystemChanged(checked, each, "an earlier conversation"));
    const [previous, change] = [candidates.at(-1), changes.at(-1)];
    // If an earlier conversation had this very system prompt, no change explains a miss.
    if (!previous || !change || changes.includes(undefined)) return [];
    const loss = computeSharedStartLoss(previous.analysis, checked, counter);
    if (!loss) return [];
    const problem = addLoss({ ...change, fix: undefined }, loss, checked);
    return resolveProblems([problem], checked, true);
  };
}
