import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { formatTable, stripControlCharacters } from "@/lib/cli/output/terminal-output";
import { parseChoice } from "@/lib/cli/read-arguments";
import { withListPrices } from "@/lib/core/providers/list-prices";
import { findModel, getServingProvider, MODELS } from "@/lib/core/providers/providers";
import { readModelList, type ListedModel } from "@/lib/core/providers/read-model-list";
import { SUPPORT, type Support } from "@/lib/core/providers/support";
import { createSimulator } from "@/lib/core/simulator/create-simulator";
import { SURFACE_IDS, SURFACE_NAMES, type SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { HEADERS, SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import { getProbeStatusLabel, isBehavior, type ProbeResult } from "@/lib/core/transport/probe-result";
import { createRateLimiter, NEW_ACCOUNT_LIMITS } from "@/lib/core/transport/rate-limiter";
import { createSend, type Send } from "@/lib/core/transport/send-request";
import { formatCount, formatWait } from "@/lib/core/util/numbers";
import { estimateProbes } from "@/lib/features/probe/estimate-probes";
import { createCells, probeCells } from "@/lib/features/probe/probe-cell";
import { DEFAULT_ENDPOINT_ID, readSettings } from "@/lib/server/read-settings";
import { callEndpoint } from "@/lib/server/upstream/call-endpoint";
import type { EndpointCall } from "@/lib/server/upstream/send-through-sdk";
import { callSimulator } from "@/lib/server/upstream/simulator";

export const help = `
Usage: deferlab probe (--model SLUG... | --all) [options]

Finds out whether an endpoint supports deferred tools, with up to three small requests for each model and surface.

  --model SLUG      A model to probe; may be repeated
  --all             Every model in the endpoint's list or, if it has none, in Baseten's table
  --surface NAME    ${SURFACE_IDS.join(", ")}; may be repeated; all three by default
  --endpoint ID     ${DEFAULT_ENDPOINT_ID} by default; ${SIMULATOR_ID}, or an id from DEFERLAB_ENDPOINTS
  --dry-run         Show the request count and the estimated cost, and probe nothing
  --yes             Do not ask first. It asks only in a terminal, and only for a live endpoint
  --json            One line for each verdict, with its requests and responses

Exit 0; 1 if a verdict is rejected or inconclusive; 2 if the probe could not run; 130 if it was cancelled.
`;

type EndpointCaller = (call: EndpointCall) => Promise<Response>;

function parseProbeOptions(args: string[]) {
  const { values } = parseArgs({
    args,
    options: {
      model: { type: "string", multiple: true, default: [] },
      all: { type: "boolean" },
      surface: { type: "string", multiple: true, default: [...SURFACE_IDS] },
      endpoint: { type: "string", default: DEFAULT_ENDPOINT_ID },
      "dry-run": { type: "boolean" },
      yes: { type: "boolean" },
      json: { type: "boolean" },
    },
  });
  if (!values.all && values.model.length === 0) throw new Error("Give --model SLUG or --all.");
  const surfaces = values.surface.map((name) => parseChoice("surface", name, SURFACE_IDS));
  return { ...values, surfaces: SURFACE_IDS.filter((id) => surfaces.includes(id)) };
}

function createEndpointCaller(id: string): EndpointCaller {
  if (id === SIMULATOR_ID) return callSimulator.bind(undefined, createSimulator());
  const settings = readSettings(process.env);
  if (!settings.ok) throw new Error(settings.error);
  const { endpoints } = settings.value;
  const endpoint = endpoints.find((candidate) => candidate.id === id);
  const ids = [SIMULATOR_ID, ...endpoints.map((candidate) => candidate.id)].join(", ");
  if (!endpoint) throw new Error(`--endpoint is one of ${ids}, not "${id}". DEFERLAB_ENDPOINTS adds more.`);
  if (endpoint.keyVariable && !endpoint.key) {
    throw new Error(`${endpoint.name} has no key. Set ${endpoint.keyVariable}, or try --endpoint ${SIMULATOR_ID}.`);
  }
  return (call) => callEndpoint(endpoint, call);
}

function createProbeSend(call: EndpointCaller): Send {
  return createSend(async ({ surface, body, affinity, signal }) => {
    const response = await call({ route: surface, body, affinity, signal });
    // There is no intermediate server here, so every response originates from the endpoint.
    response.headers.set(HEADERS.origin, "endpoint");
    return response;
  });
}

async function listModels(call: EndpointCaller): Promise<ListedModel[]> {
  const response = await call({ route: "models", signal: AbortSignal.timeout(10_000) }).catch(() => undefined);
  return response?.ok ? readModelList(await response.text()) : [];
}

async function confirmProbe(): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    terminal.once("close", () => resolve(""));
    terminal.question("Probe? [y/N] ", resolve);
  });
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

function printRateLimitWait(until: number): void {
  console.error(`Waiting ${formatWait(Math.ceil((until - Date.now()) / 1000))} for the rate limit.`);
}

function formatProbeReport(results: ProbeResult[], endpoint: string): string {
  const name = [...new Set(results.map(({ model }) => getServingProvider(model).name))].join(" or ");
  const getDocumentedSupport = (model: string, surface: SurfaceId): Support =>
    getServingProvider(model).getSupport(model, surface);
  const rows = results.map(({ model, surface, verdict, evidence }) => [
    model,
    SURFACE_NAMES[surface],
    getProbeStatusLabel(verdict),
    SUPPORT[getDocumentedSupport(model, surface)].label,
    evidence.map(({ promptTokens }) => (promptTokens === undefined ? "?" : formatCount(promptTokens))).join(" → "),
  ]);
  // A long report explains only the results that differ from the provider's support table.
  const notes = results
    .filter(
      ({ model, surface, verdict }) =>
        results.length <= SURFACE_IDS.length || verdict !== getDocumentedSupport(model, surface),
    )
    .map(
      ({ model, surface, reason }) => `${stripControlCharacters(`${model}, ${SURFACE_NAMES[surface]}: ${reason}`)}\n`,
    );
  return [
    formatTable([["Model", "Surface", "Verdict", `${name}'s table`, "Prompt tokens"], ...rows]),
    notes.join(""),
    `Probed ${endpoint} on ${results[0]?.date.slice(0, 10)}. Prompt tokens: the canary up front → deferred → referenced.`,
  ]
    .filter(Boolean)
    .join("\n");
}

export async function executeCommand(args: string[]): Promise<number> {
  const options = parseProbeOptions(args);
  const { endpoint, json } = options;
  const call = createEndpointCaller(endpoint);
  const live = endpoint !== SIMULATOR_ID;
  const listed = await listModels(call);
  const all = options.all ? (listed.length > 0 ? listed : MODELS).map(({ slug }) => slug) : [];
  const cells = createCells([...new Set([...options.model, ...all])], options.surfaces);

  const models = [...new Set(cells.map(({ model }) => model))].map(
    (slug): ListedModel => listed.find((each) => each.slug === slug) ?? { slug },
  );
  const priced = await Promise.all(models.map((model) => withListPrices(model, model.slug, "gateway")));
  const getModelPrices = (model: string) =>
    priced.find(({ slug }) => slug === model)?.prices ?? findModel(model)?.prices;
  console.error(estimateProbes(cells, live ? getModelPrices : undefined).join("\n"));
  if (options["dry-run"]) return 0;
  if (live && !options.yes && process.stdin.isTTY && !(await confirmProbe())) return 130;

  const controller = new AbortController();
  const cancelProbe = (): void => controller.abort();
  const results: ProbeResult[] = [];
  process.once("SIGINT", cancelProbe);
  const stopMessage = await probeCells(cells, {
    send: live
      ? createRateLimiter().limit(createProbeSend(call), { batch: NEW_ACCOUNT_LIMITS, onWait: printRateLimitWait })
      : createProbeSend(call),
    signal: controller.signal,
    onResult(result) {
      const { model, surface, verdict } = result;
      results.push(result);
      if (json) console.log(JSON.stringify({ endpoint, ...result }));
      if (live)
        console.error(stripControlCharacters(`${results.length}/${cells.length} ${model}, ${surface}: ${verdict}`));
    },
  }).finally(() => process.off("SIGINT", cancelProbe));

  if (!json && results.length > 0) console.log(formatProbeReport(results, endpoint));
  if (stopMessage) throw new Error(stripControlCharacters(stopMessage));
  if (controller.signal.aborted) return 130;
  return results.every(({ verdict }) => isBehavior(verdict)) ? 0 : 1;
}
