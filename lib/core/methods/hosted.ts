import { getProvider } from "@/lib/core/providers/providers";
import { isHostedSearch } from "@/lib/core/surfaces/search-tool";
import { INDEX_LEVELS } from "@/lib/core/surfaces/tool-index";
import type { Method, UnsupportedReason } from "./method";
import { native, predictFlaggedTools } from "./native";

const PROVIDER_SUPPORT_NOTE = "Anthropic runs one on Messages, and OpenAI on Responses.";

const NO_SURFACE: UnsupportedReason = {
  label: "No hosted search",
  effect: `The endpoint cannot search on this surface. ${PROVIDER_SUPPORT_NOTE}`,
};
const IGNORED: UnsupportedReason = {
  label: "Ignores hosted search",
  effect: `The endpoint accepts the search tool and never runs it, so no search loads a tool. ${PROVIDER_SUPPORT_NOTE}`,
};
const UNVERIFIED: UnsupportedReason = {
  label: "Unverified",
  effect: `It depends on what is behind this gateway. ${PROVIDER_SUPPORT_NOTE}`,
  unverified: true,
};

/** Every tool is sent with the flag, and one reply holds the endpoint's search, its matches and the call. */
export const hosted: Method = {
  ...native,
  name: "Hosted search",
  summary: "The endpoint searches within its reply, which saves a round trip. You cannot choose the matches.",
  surfaces: ["messages", "responses"],
  getUnsupportedReason(target) {
    const { provider, surface } = target;
    if (target.support === "not-served") return native.getUnsupportedReason(target);
    if (!hosted.surfaces.includes(surface)) return NO_SURFACE;
    if (getProvider(provider).forwards) return UNVERIFIED;
    return getProvider(provider).searchesOn === surface ? native.getUnsupportedReason(target) : IGNORED;
  },
  getWithheldTools: () => undefined,
  declareSearch: ({ hostedSearch }) => (hostedSearch ? [hostedSearch] : []),
  // On Responses the model sees the deferred tools' names anyway.
  getIndexLevels: ({ id }) => (id === "responses" ? ["none"] : INDEX_LEVELS),
  searcher: "endpoint",
  predictDeferredTools: predictFlaggedTools,
  // Anthropic bills each pass, and OpenAI the prompt once, with what the search added.
  billSearch: ({ addPass, addOutput }, output, { cache }) => (cache.marked ? addPass : addOutput)(output),
  describeSearch(target) {
    const reason = hosted.getUnsupportedReason(target);
    return reason && !reason.unverified ? [] : ["the endpoint's own search"];
  },
  noSearchReason: "this endpoint never runs the hosted search that would find them",
  caveat: "The endpoint does its own ranking, so its recall is not measured here.",
  matchesRequest: ({ tools }) => tools.some(isHostedSearch),
};
