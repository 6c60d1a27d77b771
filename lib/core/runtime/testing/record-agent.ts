import { toCatalogEntry } from "@/lib/core/catalog/catalog-text";
import { setupToConfig } from "@/lib/core/run/setup-config";
import { createDeferral } from "@/lib/core/runtime";
import { DEFAULT_SEARCH } from "@/lib/core/search/settings";
import { createSimulator } from "@/lib/core/simulator/create-simulator";
import { createExchangeConverter } from "@/lib/core/traffic/logged-exchange";
import { analyzeTraffic } from "@/lib/core/traffic/traffic-analysis";
import { AGENTS } from "./sdk-agent";

const CLIENT_METHODS = ["native", "dispatcher", "growing-list"];

export const AGENT_CASES = [
  ["zai-org/GLM-5.3", "chat", CLIENT_METHODS],
  ["zai-org/GLM-5.3", "responses", CLIENT_METHODS],
  ["claude-sonnet-4-6", "messages", [...CLIENT_METHODS, "hosted"]],
  ["gpt-5.4", "responses", [...CLIENT_METHODS, "hosted"]],
].flatMap(([model, surface, methods]) => methods.map((method) => ({ model, surface, method })));

/** Runs an agent on the official SDK against the simulator, with the config of `setup`, and analyzes its traffic. */
export async function recordAgent(
  tools,
  setup,
  { stream, runTool, editRequest = (request) => request, prompts = [setup.prompt] },
) {
  const [simulator, convertExchange, exchanges, bodies] = [createSimulator(), createExchangeConverter(), [], []];
  async function recordFetch(url, init) {
    bodies.push(editRequest(JSON.parse(init.body)));
    const body = JSON.stringify(bodies.at(-1));
    const response = await simulator(url, { ...init, body });
    const logged = { url: String(url), headers: {}, request: body, status: response.status };
    exchanges.push(convertExchange({ ...logged, response: await response.clone().text() }));
    return response;
  }
  // An agent's live list has no servers or hints: the config supplies them.
  const liveTools = tools.map((tool) => toCatalogEntry({ ...tool, server: undefined, hints: undefined }));
  const deferral = await createDeferral(liveTools, setupToConfig(setup, DEFAULT_SEARCH, tools));
  for (const prompt of prompts)
    await AGENTS[setup.surface]({
      ...setup,
      prompt,
      stream,
      deferral,
      origin: "http://127.0.0.1",
      fetch: recordFetch,
      runTool,
    });
  return { bodies, traffic: await analyzeTraffic(exchanges, {}) };
}
