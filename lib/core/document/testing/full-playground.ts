import { EXAMPLE_CATALOGS } from "@/lib/core/catalog/examples/example-catalogs";
import {
  createPlayground,
  getCurrentRun,
  withRun,
  withTexts,
  type PlaygroundDocument,
} from "@/lib/core/document/playground";
import { buildRunView } from "@/lib/core/run/build-run-view";
import { withSavedResult } from "@/lib/core/run/saved-results";
import { getRequestTexts, withDraftText } from "./requests";
import { getRunArguments, simulatePlayground } from "./simulate-playground";

/** A playground with every field in use. Whatever comes from its turns holds the word SECRET. */
export async function createFullPlayground(): Promise<PlaygroundDocument> {
  const { title, prompts, upFront, load } = EXAMPLE_CATALOGS.company;
  const start = createPlayground(title, await load(), { prompt: prompts[0], upFront, stream: "on" });
  const { steps } = await buildRunView(...getRunArguments(await simulatePlayground(start)), false);
  const calls = steps.flatMap((step) => step.calls).filter(({ kind }) => kind === "tool");
  const results = calls.flatMap(({ call }) => withSavedResult([], call, "SECRET refund 退款 😀"));
  const company = await simulatePlayground({ ...start, results });
  const catalog = '[\n{"name":"count_SECRET","description":"Count to <b>9223372036854775807</b>.","inputSchema":{}}\n]';
  const other = await simulatePlayground(
    createPlayground("", catalog, { prompt: "Count SECRET", surface: "responses" }),
  );

  const edited = withDraftText(
    company,
    getCurrentRun(company).turns[0]?.id ?? null,
    `${getRequestTexts(company)[1]}\r\n SECRET, and not JSON`,
  );
  const run = getCurrentRun(edited);
  const writePrices = { write: 2.5, writeForHour: 4 };
  const prices = {
    input: 1.4,
    cached: 0.14,
    ...writePrices,
    output: 4.4,
    fastFactor: 2,
    serviceTiers: { flex: { input: 0.7, cached: 0.07, output: 2.2 } },
    toolFees: { web_search: 10 },
    long: { above: 200_000, input: 2, cached: 0.2, ...writePrices, output: 6 },
  };
  const probed = run.turns.map((turn) => ({
    ...turn,
    pasted: true as const,
    affinity: "0xbg0001b13ug1",
    chosen: true as const,
    rankings: run.turns[1]?.results?.flatMap((source) => (source.from === "search" ? source.ranking : [])),
    response: { ...turn.response, interrupted: "stopped" as const },
    target: { ...turn.target, prices, probed: "works" as const, localModel: true as const },
  }));
  const baseline = { endpoint: "SECRET", at: 1_800_000_000_000, sent: "0123456789abcd", prompt: 900, estimate: 880 };
  const { setup, turns } = getCurrentRun(other);
  const queries = [
    { query: "give the money back", gold: ["create_refund"], returned: ["get_order"] },
    { query: "anything" },
  ];
  const columns = [{ label: "Deferred", setup, trials: [{ id: "trial", prompt: 0, turns }] }];
  const comparison = {
    id: "comparison",
    at: baseline.at,
    endpoint: "simulator",
    kind: "list" as const,
    repeats: 1,
    columns,
  };
  const playground: PlaygroundDocument = {
    ...withRun(edited, {
      ...run,
      setup: {
        ...run.setup,
        removedTools: ["0123456789abcd"],
        skippedTools: [{ tool: "SECRET", message: "Entry 2 (SECRET) was set aside: it has no name." }],
      },
      turns: probed,
      search: company.search,
      followUp: "And the SECRET one?",
      provider: "baseten",
      headers: { "anthropic-version": "2026-10-21", "anthropic-beta": "inline-tools-2026-09-15" },
      baseline,
    }),
    example: "basic",
    queries,
    costing: {
      prices: [{ model: setup.model, at: baseline.at, input: 1.5, cached: 0.15, ...writePrices, output: 4 }],
      cache: "warm",
      monthlyConversations: 50_000,
      models: ["claude-sonnet-5"],
      tokensPerMinute: 100_000,
      requestsPerMinute: 15,
      assumptions: { requests: 4, cacheHitRate: 0.8 },
      callSources: ["queries"],
      callCounts: [{ tool: "get_order", count: 12 }],
    },
    comparisons: [{ ...comparison, prompts: [{ query: "Count SECRET" }], search: company.search }],
    view: { selected: 1, catalogTab: "problems", inspectorTab: "response", tokensTab: "cost", present: 2 },
  };
  return withTexts({ ...playground, runs: [getCurrentRun(other), ...playground.runs] }, other.texts);
}
