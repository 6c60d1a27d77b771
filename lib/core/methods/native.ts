import { SUPPORT } from "@/lib/core/providers/support";
import { getLoaders } from "@/lib/core/surfaces/request-view";
import { LOADS_BY, SURFACE_IDS } from "@/lib/core/surfaces/surface-ids";
import { INDEX_LEVELS } from "@/lib/core/surfaces/tool-index";
import type { FlaggedTokens, Method } from "./method";

type DeferredPrediction = ReturnType<Method["predictDeferredTools"]>;

export const WITHHELD_PREDICTION: DeferredPrediction = { tokens: 0, needsSearch: true };

export function predictFlaggedTools({ isFlagRead, schemas, listing }: FlaggedTokens): DeferredPrediction {
  return { tokens: isFlagRead ? listing : schemas, needsSearch: isFlagRead };
}

/**
 * The client searches, and the endpoint loads what the result names: by reference, or on Responses by definition. The
 * other methods override what they do differently.
 */
export const native: Method = {
  name: "Native",
  summary: "Your code searches, and the endpoint loads the matches at the end of the prompt, so the cache is kept.",
  surfaces: SURFACE_IDS,
  getUnsupportedReason: ({ support }) =>
    support === "works" ? undefined : { ...SUPPORT[support], unverified: support === "unverified", fromSupport: true },
  needsEndpointSupport: true,
  getWithheldTools: (deferred, { loadsBy }) => (loadsBy === "reference" ? undefined : deferred),
  selectAddedTools: () => [],
  declareSearch: (surface, search) => [surface.declareSearch(search)],
  answerSearch(call, tools, found) {
    // On Responses, a plain function used as the search tool can be answered only with text.
    if (tools.length > 0) return { call, tools, text: `Matching tools: ${tools.map(({ name }) => name).join(", ")}.` };
    return {
      call,
      tools,
      text: found.length > 0 ? `Already loaded: ${found.join(", ")}.` : "No matching tools were found.",
    };
  },
  getIndexLevels: () => INDEX_LEVELS,
  searcher: "client",
  predictDeferredTools: (flagged, { loadsBy }) =>
    loadsBy === "reference" ? predictFlaggedTools(flagged) : WITHHELD_PREDICTION,
  billSearch: ({ addRequest }, output) => addRequest(output),
  countResultTokens: ({ schema }, frame) => ({ history: schema > 0 ? schema + frame : 0, tools: 0 }),
  callOverheadTokens: 0,
  getMatchNoun: (surface) => LOADS_BY[surface],
  describeSearch: (_target, hasSearchTool) => (hasSearchTool ? ["a search tool"] : []),
  noSearchReason: "the model has no search tool to find them with",
  matchesRequest: (view) =>
    view.tools.some(({ kind, deferred, nestedFlag }) => deferred || nestedFlag || kind === "search") ||
    getLoaders(view).some(({ kind }) => kind === "result"),
};
