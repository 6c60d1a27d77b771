import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createCheckContext } from "@/lib/core/diagnostics/check-request";
import { appliesToProvider, type Problem } from "@/lib/core/diagnostics/problem";
import { findRequestProblems } from "@/lib/core/diagnostics/request-problems";
import { asArray, isObject, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import { inferProvider } from "@/lib/core/providers/providers";
import { detectSurface } from "@/lib/core/surfaces/detect-surface";
import { parseReplyBody, readReply } from "@/lib/core/surfaces/read-reply";
import { buildNextRequest } from "@/lib/core/surfaces/write-request";
import type { BenchContext, Benchmark } from "./benchmark";

interface TrafficSample {
  url?: string;
  request: JsonObject;
  response?: JsonValue;
  verdict?: "valid" | "error";
  what?: string;
}

function readLines(dataDirectory: string, file: string): TrafficSample[] {
  const text = readFileSync(join(dataDirectory, "traffic", file), "utf8");
  return text.split("\n").flatMap((line) => (line.trim() ? (JSON.parse(line) as TrafficSample) : []));
}

/** Analyzes `request` as `deferlab check` does with no options. */
function findProblems(request: JsonValue, url?: string): Problem[] {
  const provider = inferProvider({ url, body: request });
  const checked = createCheckContext(detectSurface(request), request, { metadata: { provider } });
  return findRequestProblems(checked).filter((problem) => appliesToProvider(provider, problem));
}

const findErrorRules = (request: JsonValue, url?: string): string[] =>
  findProblems(request, url).flatMap(({ severity, rule }) => (severity === "error" ? rule : []));

/**
 * Independent of the request parsers: tool `name` has `defer_loading`, and nothing in the conversation could have
 * loaded a tool.
 */
function isCallToUnloadedTool({ tools, messages, input }: JsonObject, name: string | undefined): boolean {
  const flagged = asArray(tools).some((tool) => isObject(tool) && tool.name === name && tool.defer_loading);
  return flagged && !/tool_reference|tool_search_|tool_addition|"tools"/.test(toCompactJson(messages ?? input ?? null));
}

/** True if the reply parses, and the next request, which replays and answers it, has no errors. */
function canReplay({ url, request, response = null }: TrafficSample): boolean {
  const surface = detectSurface(request, url);
  const streamed = typeof response === "string";
  const received = { status: 200, streamed, body: streamed ? response : toCompactJson(response) };
  const [reply, body] = [readReply(surface, received), parseReplyBody(surface, received)];
  if (!body || reply.stop === "failed") return false;
  const results = reply.calls.map((call) => ({ call, tools: [], text: "Done." }));
  const followUp = results.length > 0 || reply.stop !== "end" ? "" : "Thanks.";
  const { text } = buildNextRequest(surface, toCompactJson(request), body, results, followUp);
  return findErrorRules(JSON.parse(text) as JsonValue, url).length === 0;
}

function reportPassCount(
  { reportResult }: BenchContext,
  what: string,
  lines: TrafficSample[],
  isPassing: (line: TrafficSample) => boolean,
): void {
  const failing = lines.flatMap((line, index) => (isPassing(line) ? [] : index + 1));
  const value = `${lines.length - failing.length} of ${lines.length}`;
  const failingLinesNote = failing.length > 0 ? ` (not lines ${failing.slice(0, 10).join(", ")})` : "";
  reportResult({ what, value: value + failingLinesNote, target: "all", met: failing.length === 0 });
}

export const benchmark: Benchmark = async (context) => {
  const real = readLines(context.dataDirectory, "providers.jsonl");
  reportPassCount(context, "Accepted requests with no error, with or without their URL", real, ({ request, url }) =>
    [url, undefined].every((each) => findErrorRules(request, each).length === 0),
  );
  reportPassCount(context, "Accepted requests with no false unloaded-call", real, ({ request, url }) =>
    findProblems(request, url).every(
      ({ rule, tool }) => rule !== "unloaded-call" || isCallToUnloadedTool(request, tool),
    ),
  );
  reportPassCount(
    context,
    "Surfaces told from the body alone",
    real,
    ({ request, url }) => detectSurface(request) === detectSurface(request, url),
  );
  reportPassCount(context, "Replies that read and replay", real, canReplay);
  reportPassCount(
    context,
    "Written requests that get their verdict",
    readLines(context.dataDirectory, "requests.jsonl"),
    ({ request, verdict: expectedOutcome }) => findErrorRules(request).length > 0 === (expectedOutcome === "error"),
  );
};
