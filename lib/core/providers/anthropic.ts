import { CLAUDE_MODELS, findClaudeModel } from "./claude-models";
import type { Provider } from "./provider";

export const anthropic: Provider = {
  name: "Anthropic",
  models: CLAUDE_MODELS.filter(({ offered }) => offered),
  // Microsoft Foundry serves Claude through Anthropic's own API, at Anthropic's prices.
  urls: /^([^/]+\.)?anthropic\.com\/|^[^/]+\.azure\.com\/anthropic\//,
  slugs: /^claude-/i,
  findModel: findClaudeModel,
  getSupport(slug, surface) {
    const model = findClaudeModel(slug);
    if (!model) return "unverified";
    if (surface !== "messages") return "not-served";
    return model.defers ? "works" : "ignores";
  },
  getCachePolicy: (slug) => ({
    marked: true,
    minTokens: findClaudeModel(slug)?.minCacheTokens ?? 1024,
    block: 1,
    write: 1.25,
    writeForHour: 2,
    defaultEffort: findClaudeModel(slug)?.defaultEffort,
  }),
  getPreambleTokens: (slug, _surface, forcesCall) => findClaudeModel(slug)?.preambleTokens[forcesCall ? 1 : 0] ?? 0,
  estimateImageTokens(slug, { width, height }) {
    const [maxEdgeLength, maxTokens] = findClaudeModel(slug)?.family === "claude" ? [1568, 1568] : [2576, 4784];
    const scale = Math.min(1, maxEdgeLength / Math.max(width, height));
    return Math.min(maxTokens, Math.ceil((width * scale) / 28) * Math.ceil((height * scale) / 28));
  },
  builtInTokens: new Map(
    Object.entries({ bash: 245, text_editor: 700, memory: 1070, web_search: 1710, web_fetch: 525, advisor: 740 }),
  ),
  quirks: { marksCache: true },
  surfaces: ["messages"],
  countsOn: "messages",
  searchesOn: "messages",
  apiKeyHeader: true,
  readsBetas: true,
  writesOptionalFields: true,
  acceptsZeroCap: true,
  flagOn: ["messages"],
};
