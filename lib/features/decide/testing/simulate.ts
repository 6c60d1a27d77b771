import { readCatalogText, writeCatalogText } from "@/lib/core/catalog/catalog-text";
import { EXAMPLE_CATALOGS } from "@/lib/core/catalog/examples/example-catalogs";
import { createSimulatorSend } from "@/lib/core/document/testing/simulate-playground";
import { loadCounter } from "@/lib/core/prompt/counter";
import { DEFAULT_PROVIDER, getModelFamily } from "@/lib/core/providers/providers";
import { ContentStore } from "@/lib/core/run/content-store";
import { playRun } from "@/lib/core/run/play-run";
import { createRun } from "@/lib/core/run/run";
import { createSetup } from "@/lib/core/run/setup";
import { DEFAULT_SEARCH } from "@/lib/core/search/settings";
import { SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import { hashText } from "@/lib/core/util/ids";
import { readScenario } from "@/lib/features/decide/read-scenario";
import { getRunTotals } from "@/lib/features/decide/run-totals";
import { analyzeFirstTurn } from "@/lib/features/decide/token-profile";

export const COMPANY = readCatalogText(await EXAMPLE_CATALOGS.company.load());
export const WEATHER = readCatalogText(await EXAMPLE_CATALOGS.weather.load());
export const REFUND = "Refund the duplicate charge on order 4812.";
export const TOKYO = "What's the weather in Tokyo?";

/** Sends to the simulator. `alter` may change each reply's body, as a live endpoint would differ from the estimate. */
export function createTransformingSend(alter = (body) => body) {
  const send = createSimulatorSend();
  return async (sendOptions) => {
    const response = await send(sendOptions);
    return { ...response, from: "endpoint", body: JSON.stringify(alter(JSON.parse(response.body))) };
  };
}

/** One store per catalog text, as in the worker, so that each catalog is parsed, indexed and counted once. */
const contentStores = new Map();

export async function prepareSimulation(
  tools,
  changes,
  { alter = undefined, endpoint = SIMULATOR_ID, known = {}, results = [] } = {},
) {
  const text = writeCatalogText(tools);
  const contentStore = contentStores.getOrInsertComputed(text, () => new ContentStore({ [hashText(text)]: text }));
  const setup = createSetup(hashText(text), { stream: "off", ...changes });
  const counter = await loadCounter(getModelFamily(setup.model));
  const endpointMetadata = { id: endpoint, name: endpoint, provider: DEFAULT_PROVIDER, ...known };
  const playing = { search: DEFAULT_SEARCH, results, endpoint: endpointMetadata, send: createTransformingSend(alter) };
  return { contentStore, setup, counter, playing };
}

/** Runs a prompt to its end, and returns the data that the Tokens pane renders. */
export async function simulateRun(tools, changes, options = undefined) {
  const prepared = await prepareSimulation(tools, changes, options);
  const { contentStore, setup, playing } = prepared;
  const { run, view, texts } = await playRun(contentStore, createRun(setup), playing);
  contentStore.storeTexts(texts);
  const first = await analyzeFirstTurn(contentStore, setup, run.turns[0], playing);
  return { ...prepared, run, view, first, totals: getRunTotals(view), prices: view.target.prices };
}

/** Builds the `Scenario` for the result of `prepareSimulation` or `simulateRun`. */
export async function buildScenario({ contentStore, setup, playing, run = createRun(setup) }, overrides = {}) {
  return (await readScenario(contentStore, { run, runs: [run], queries: [], ...overrides }, playing)).value;
}

export const withEveryToolUpFront = (tools) => ({ upFront: tools.map(({ name }) => name) });

export const computeRelativeError = (estimate, actual) => Math.abs(estimate / actual - 1);
