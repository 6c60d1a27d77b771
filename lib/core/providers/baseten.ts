import type { Model, Provider } from "./provider";
import type { Behavior } from "./support";

export const DEFAULT_MODEL = "zai-org/GLM-5.3";

const PUBLISHERS = { glm: "zai-org", kimi: "moonshotai", deepseek: "deepseek-ai" };

function createModel(
  name: string,
  family: keyof typeof PUBLISHERS,
  [input, cached, output]: [number, number, number],
  [chat, messages, responses]: [Behavior, Behavior, Behavior],
): Model {
  const slug = `${PUBLISHERS[family]}/${name.replaceAll(" ", "-")}`;
  return {
    name,
    slug,
    family,
    prices: { input, cached, output },
    pricesFrom: "models.dev, October 2026",
    contextTokens: 1_048_576,
    behavior: { chat, messages, responses },
  };
}

export const GUIDE_MODELS: readonly Model[] = [
  createModel("GLM 5.3", "glm", [1.4, 0.14, 4.4], ["works", "works", "works"]),
  createModel("GLM 5.3 Fast", "glm", [2.1, 0.21, 6.6], ["works", "never-restores", "never-searches"]),
  createModel("GLM 5.3 Flash", "glm", [0.15, 0.03, 0.5], ["works", "works", "works"]),
  createModel("Kimi K3", "kimi", [3, 0.3, 15], ["works", "works", "not-callable"]),
  createModel("DeepSeek V4.1 Flash", "deepseek", [0.3, 0.007, 1.2], ["works", "works", "not-callable"]),
  createModel("DeepSeek V4.1 Flash Fast", "deepseek", [0.6, 0.014, 2.4], ["works", "works", "not-callable"]),
  createModel("DeepSeek V4.1 Flash 1017", "deepseek", [0.3, 0.007, 1.2], ["works", "works", "not-callable"]),
  createModel("DeepSeek V4.1 Flash 1017 Fast", "deepseek", [0.6, 0.014, 2.4], ["works", "works", "not-callable"]),
  createModel("GLM 5.2", "glm", [1.4, 0.14, 4.4], ["ignores", "ignores", "works"]),
  createModel("Kimi K3.1 Pro", "kimi", [2, 0.2, 10], ["ignores", "ignores", "works"]),
  createModel("DeepSeek V4 Pro 0813", "deepseek", [1.32, 0.132, 3.96], ["ignores", "ignores", "works"]),
  createModel("DeepSeek V4 Flash 0731", "deepseek", [0.13, 0.028, 0.26], ["ignores", "ignores", "never-searches"]),
];

export const baseten: Provider = {
  name: "Baseten",
  models: GUIDE_MODELS,
  priceListId: "baseten",
  urls: /^([^/]+\.)?baseten\.co\//,
  getSupport: (slug, surface) =>
    GUIDE_MODELS.find((candidate) => candidate.slug === slug)?.behavior[surface] ?? "unverified",
  getCachePolicy: (slug) => ({ marked: false, minTokens: 0, block: /deepseek/i.test(slug) ? 256 : 64, write: 1 }),
  flagOn: ["chat", "messages"],
};
