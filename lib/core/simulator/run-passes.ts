import type { JsonObject } from "@/lib/core/json/value";
import { buildPrompt, type Prompt } from "@/lib/core/prompt/build-prompt";
import type { Counter } from "@/lib/core/prompt/counter";
import type { Target } from "@/lib/core/providers/target";
import type { RequestView } from "@/lib/core/surfaces/request-view";
import { fail, ok, type Result } from "@/lib/core/util/result";
import { buildModelContext } from "./build-model-context";
import { includeSearchableTools, resolveAction } from "./chosen-call";
import {
  appendSearchResult,
  buildSearchArguments,
  findHostedSearch,
  getSearchQuery,
  runSearch,
  type HostedSearchResult,
} from "./hosted-search";
import type { ModelAction } from "./model/model-context";

/** One run of the model over a prompt. A reply takes one more for each search that the server runs. */
export interface ModelPass {
  view: RequestView;
  prompt: Prompt;
}

interface PassResults {
  passes: [ModelPass, ...ModelPass[]];
  last: ModelPass;
  searches: HostedSearchResult[];
  /** The model's final action, which is returned to the client. */
  action: ModelAction;
}

interface PassOptions {
  body: JsonObject;
  target: Target;
  counter: Counter;
  /** The reply's id. */
  id: string;
  chosen: string | null;
}

/** Runs the model until its action is not a hosted search. A failure is the message of a 400 error. */
export function runPasses(first: ModelPass, { body, target, counter, id, chosen }: PassOptions): Result<PassResults> {
  const hosted = findHostedSearch(first.view, target);
  const [passes, searches]: [PassResults["passes"], HostedSearchResult[]] = [[first], []];
  for (let [last, pendingCall] = [first, chosen]; ; passes.push(last)) {
    const { view, prompt } = last;
    const modelContext = buildModelContext(view, body, prompt, hosted);
    const isCallable = (name: string): boolean => prompt.callable.some((tool) => tool.name === name);
    const forced = typeof modelContext.choice === "object" ? modelContext.choice.name : undefined;
    if (forced && forced !== modelContext.search?.name && !isCallable(forced)) {
      return fail(`tool_choice names ${forced}, which is neither up front nor loaded`);
    }
    const actionResult = resolveAction(
      pendingCall === null ? modelContext : includeSearchableTools(modelContext, prompt, hosted),
      pendingCall,
    );
    if (!actionResult.ok) return actionResult;
    const [call] = actionResult.value.calls;
    const isSearchCall = call?.name === hosted?.name && modelContext.search === hosted;
    if (!hosted || !call || (!isSearchCall && (pendingCall === null || isCallable(call.name)))) {
      return ok({ passes, last, searches, action: actionResult.value });
    }

    // The user's call to a tool that is still deferred follows a search for it.
    const words = isSearchCall ? getSearchQuery(call.arguments, hosted) : call.name;
    const values = isSearchCall && pendingCall !== null ? call.arguments : buildSearchArguments(words, hosted);
    const searchResult = {
      ...runSearch(view, hosted, values, isSearchCall ? undefined : words),
      id: `${id}s${searches.length}`,
    };
    searches.push(searchResult);
    if (isSearchCall || searchResult.found.length === 0) pendingCall = null;
    // The search call satisfied `tool_choice`.
    const next: RequestView = { ...appendSearchResult(view, searchResult), toolChoice: "auto" };
    last = { view: next, prompt: buildPrompt(next, counter, target) };
  }
}
