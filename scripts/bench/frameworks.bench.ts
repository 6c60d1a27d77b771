import { createReadStream } from "node:fs";
import { join } from "node:path";
import { buildRunView } from "@/lib/core/run/build-run-view";
import { ContentStore } from "@/lib/core/run/content-store";
import type { RunView } from "@/lib/core/run/run-view";
import { DEFAULT_SEARCH } from "@/lib/core/search/settings";
import { convertConversationToRun } from "@/lib/core/traffic/conversation-run";
import type { TrafficConversation } from "@/lib/core/traffic/conversations";
import { readLog } from "@/lib/core/traffic/read-log";
import { analyzeTraffic } from "@/lib/core/traffic/traffic-analysis";
import type { TrafficReport } from "@/lib/core/traffic/traffic-report";
import { SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import type { Benchmark } from "./benchmark";

interface LogAnalysis {
  report: TrafficReport;
  view: RunView;
  /** The comma-separated, 1-based numbers of the turns that have a problem with `rule`. */
  listTurns(rule: string): string;
}

const hasMethod = ({ report }: LogAnalysis, method: string): boolean => report.conversations[0]?.method === method;
const isCacheIntact = ({ report }: LogAnalysis): boolean =>
  report.findings.every(({ rule }) => !/-changed$|cache/.test(rule));

/** The expected analysis of each framework's traffic. */
const EXPECTED_ANALYSES: Record<string, [description: string, isExpected: (analysis: LogAnalysis) => boolean]> = {
  "ai-sdk-references": [
    "Native; the cache holds",
    (analysis) => hasMethod(analysis, "native") && isCacheIntact(analysis) && !analysis.view.partialCatalog,
  ],
  "ai-sdk-growing-list": [
    "A growing list that breaks the cache at each search; 246 tokens at first",
    (analysis) =>
      hasMethod(analysis, "growing-list") &&
      analysis.listTurns("tools-changed") === "2,4,7" &&
      analysis.view.steps[0]?.tokens?.prompt === 246,
  ],
  "ai-sdk-flags-on-responses": [
    "One finding that nothing is deferred, with its tokens",
    ({ report }) => report.findings.filter(({ rule, tokens }) => rule === "responses-flag" && tokens).length === 1,
  ],
  "langchain-dropped-references": [
    "Two searches lost their matches",
    (analysis) => analysis.listTurns("empty-search").split(",").length === 2,
  ],
  "agents-sdk-growing-list": [
    "Native, with cache breaks on turns 2, 4, 6 and 7, and no verdict",
    (analysis) =>
      hasMethod(analysis, "native") &&
      analysis.listTurns("tools-changed") === "2,4,6,7" &&
      analysis.view.partialCatalog === true,
  ],
  "agents-sdk-hosted": [
    "A hosted search that the model cannot use",
    (analysis) => hasMethod(analysis, "hosted") && analysis.listTurns("search-execution") === "1",
  ],
  "pi-synthetic-searches": [
    "Eight turns, none for a search that the client wrote",
    ({ view }) => view.steps.filter(({ state }) => state === "sent").length === 8,
  ],
  "pi-system-tools": ["Tools added on Chat Completions", (analysis) => hasMethod(analysis, "addition")],
  "pi-tool-addition": ["Tools added on Messages", (analysis) => hasMethod(analysis, "addition")],
  "pi-additional-tools": ["Tools added on Responses", (analysis) => hasMethod(analysis, "addition")],
};

async function analyzeLog(path: string): Promise<LogAnalysis> {
  const log = await readLog([{ name: path, bytes: () => createReadStream(path) }]);
  if (!log.ok) throw new Error(log.error);
  const traffic = await analyzeTraffic(log.value.exchanges);
  const opened = await convertConversationToRun(traffic.conversations[0] as TrafficConversation);
  if (!opened.ok) throw new Error(opened.error);
  const { run, texts } = opened.value;
  const view = await buildRunView(new ContentStore(texts), run, {
    endpoint: { id: SIMULATOR_ID, name: "Simulator", provider: "baseten" },
    search: DEFAULT_SEARCH,
    results: [],
  });
  const listTurns = (rule: string): string =>
    view.steps
      .flatMap(({ problems }, index) => (problems.some((each) => each.rule === rule && !each.lasting) ? index + 1 : []))
      .join();
  return { report: traffic.getReport(), view, listTurns };
}

export const benchmark: Benchmark = async ({ dataDirectory, reportResult }) => {
  for (const [name, [target, isExpected]] of Object.entries(EXPECTED_ANALYSES)) {
    const analysis = await analyzeLog(join(dataDirectory, "traffic/frameworks", `${name}.jsonl`));
    const { conversations, findings: problems } = analysis.report;
    const listed = problems.map(
      ({ rule, turns, tokens = 0 }) =>
        `${rule} at ${turns.map(({ position: turnIndex }) => turnIndex + 1).join()} (${tokens})`,
    );
    reportResult({
      what: name,
      value: [conversations[0]?.method, ...listed].join("; "),
      target,
      met: conversations.length === 1 && isExpected(analysis),
    });
  }
};
