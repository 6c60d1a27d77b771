import { findGptModel, GPT_MODELS } from "./gpt-models";
import type { ImageMetadata, Provider } from "./provider";

function estimateImageTokens(slug: string, { width, height, detail }: ImageMetadata): number | undefined {
  const image = findGptModel(slug)?.image;
  if (!image) return undefined;
  if ("maxPatches" in image) {
    const maxPatches = (detail === "high" && image.maxHighDetailPatches) || image.maxPatches;
    return Math.ceil(1.2 * Math.min(maxPatches, Math.ceil(width / 32) * Math.ceil(height / 32)));
  }
  const scale = Math.min(1, 2048 / Math.max(width, height), 768 / Math.min(width, height));
  const tiles = detail === "low" ? 0 : Math.ceil((width * scale) / 512) * Math.ceil((height * scale) / 512);
  return image.baseTokens * (1 + 2 * tiles);
}

export const openai: Provider = {
  name: "OpenAI",
  models: GPT_MODELS.filter(({ offered }) => offered),
  urls: /^([^/]+\.)?(openai|chatgpt)\.com\//,
  // The open-weight GPT is served by others.
  slugs: /^(ft:)?(gpt-(?!oss)|chatgpt-|codex-|computer-use-|o\d+(-|$))/i,
  findModel: findGptModel,
  getSupport(slug, surface) {
    const model = findGptModel(slug);
    if (!model) return "unverified";
    if (surface === "messages") return "not-served";
    return surface === "responses" && model.defers ? "works" : "ignores";
  },
  getCachePolicy: (slug) => ({
    marked: false,
    minTokens: 1024,
    block: 128,
    write: findGptModel(slug)?.cacheWriteFactor ?? 1,
  }),
  getPreambleTokens: (slug, surface) => (surface === "chat" && findGptModel(slug)?.reasons ? 96 : 14),
  estimateImageTokens,
  builtInTokens: new Map(),
  quirks: { chatCap: "max_completion_tokens", strictByDefault: true },
  surfaces: ["responses", "chat"],
  countsOn: "responses",
  searchesOn: "responses",
  writesOptionalFields: true,
  storesResponses: true,
  flagOn: ["responses"],
};
