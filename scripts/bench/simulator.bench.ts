import { toCompactJson } from "@/lib/core/json/write-json";
import { loadCounter } from "@/lib/core/prompt/counter";
import { DEFAULT_MODEL } from "@/lib/core/providers/baseten";
import { createSimulator } from "@/lib/core/simulator/create-simulator";
import { readReply } from "@/lib/core/surfaces/read-reply";
import { DEFAULT_SEARCH_TOOL } from "@/lib/core/surfaces/search-tool";
import { SURFACE_PATHS } from "@/lib/core/surfaces/surface-ids";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import { buildInitialRequest } from "@/lib/core/surfaces/write-request";
import { formatBytes, formatCount, formatDuration } from "@/lib/core/util/numbers";
import { measureMedianTime, measureTime, type Benchmark } from "./benchmark";

const WARM_TARGET_MILLISECONDS = 100;
const INITIAL_REQUEST_OPTIONS = { model: DEFAULT_MODEL, system: "", outputCap: 4096, stream: false, searches: true };

export const benchmark: Benchmark = async ({ sizes, createTools, reportResult }) => {
  const { declareTool, declareSearch } = SURFACES.chat;
  await loadCounter("glm");
  for (const size of sizes) {
    const catalog = createTools(size);
    // Thousands of complete schemas do not fit the context, so the scripted model's ranking is timed on tools without
    // schemas.
    const toolsWithoutSchemas = catalog.map((tool) => ({
      ...tool,
      description: tool.description.slice(0, 160),
      parameters: {},
    }));
    const cases = {
      deferred: [declareSearch(DEFAULT_SEARCH_TOOL), ...catalog.map((tool) => declareTool(tool, true))],
      "up front": catalog.map((tool) => declareTool(tool, false)),
      "up front, without schemas": toolsWithoutSchemas.map((tool) => declareTool(tool, false)),
    };
    for (const [name, declared] of Object.entries(cases)) {
      const simulator = createSimulator();
      const bodies = Array.from({ length: 6 }, (_, round) =>
        Buffer.from(
          buildInitialRequest(
            "chat",
            { ...INITIAL_REQUEST_OPTIONS, prompt: `Merge pull request ${round} in octo/app` },
            toCompactJson(declared),
          ),
        ),
      );
      let outcome = "";
      const sendRequest = async (round: number): Promise<void> => {
        const response = await simulator(`http://simulator.invalid${SURFACE_PATHS.chat}`, {
          method: "POST",
          body: bodies[round],
        });
        const { calls, error } = readReply("chat", { status: response.status, body: await response.text() });
        outcome = calls[0] ? "a call" : error?.includes("context") ? "a 400 for the context" : "";
        if (!outcome) throw new Error(`The simulator called no tool: ${error}`);
      };
      const coldMilliseconds = await measureTime(() => sendRequest(5));
      const warmMilliseconds = await measureMedianTime(5, sendRequest);
      reportResult({
        what: `Simulator, ${formatCount(size)} tools ${name} (${formatBytes(bodies[0]?.length ?? 0)}, ${outcome})`,
        value: `${formatDuration(coldMilliseconds)} first, ${formatDuration(warmMilliseconds)} later`,
        target: `later requests within ${WARM_TARGET_MILLISECONDS} ms`,
        met: warmMilliseconds <= WARM_TARGET_MILLISECONDS,
      });
    }
  }
};
