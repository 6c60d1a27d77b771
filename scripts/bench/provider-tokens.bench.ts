import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createCheckContext } from "@/lib/core/diagnostics/check-request";
import type { JsonObject, JsonValue } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import { loadCounter } from "@/lib/core/prompt/counter";
import { getPrompt } from "@/lib/core/prompt/request-analysis";
import type { Family } from "@/lib/core/providers/provider";
import { inferProvider } from "@/lib/core/providers/providers";
import { detectSurface } from "@/lib/core/surfaces/detect-surface";
import { readReply } from "@/lib/core/surfaces/read-reply";
import { computePercentile, type Benchmark } from "./benchmark";

interface ProviderExchange {
  url: string;
  request: JsonObject;
  response: JsonValue;
}

const MAX_MEDIAN_ERRORS: Partial<Record<Family, number>> = { claude: 0.1, "claude-4.7": 0.1, gpt: 0.05 };
const MAX_P90_ERROR = 0.25;

/** Undefined unless the request has tools, holds only text, and was answered in one pass. */
async function computeEstimateError({
  url,
  request,
  response,
}: ProviderExchange): Promise<{ family: Family; error: number } | undefined> {
  const surface = detectSurface(request, url);
  const analysis = createCheckContext(surface, request, {
    metadata: { provider: inferProvider({ url, body: request }) },
  });
  const { view, target } = analysis;
  const streamed = typeof response === "string";
  const { usage, hosted } = readReply(surface, {
    status: 200,
    streamed,
    body: streamed ? response : toCompactJson(response),
  });
  const textOnly = view.items.every((item) => item.kind !== "attachment" || item.text);
  if (!usage.prompt || hosted?.length || view.tools.length === 0 || !textOnly) return undefined;
  const { total } = getPrompt(analysis, await loadCounter(target.family));
  return { family: target.family, error: Math.abs(total / usage.prompt - 1) };
}

/** Compares the token estimate with the usage that Anthropic and OpenAI reported. */
export const benchmark: Benchmark = async ({ dataDirectory, reportResult }) => {
  const lines = readFileSync(join(dataDirectory, "traffic/providers.jsonl"), "utf8").trim().split("\n");
  const results = await Promise.all(lines.map((line) => computeEstimateError(JSON.parse(line) as ProviderExchange)));
  for (const [family, median] of Object.entries(MAX_MEDIAN_ERRORS)) {
    const errors = results.flatMap((result) => (result?.family === family ? result.error : []));
    for (const [name, quantile, maxError] of [
      ["Median", 0.5, median],
      ["90th percentile", 0.9, MAX_P90_ERROR],
    ] as const) {
      const error = computePercentile(errors, quantile);
      reportResult({
        what: `${name} error on ${errors.length} real requests with tools, ${family}`,
        value: `${(error * 100).toFixed(1)}%`,
        target: `${maxError * 100}%`,
        met: error <= maxError,
      });
    }
  }
};
