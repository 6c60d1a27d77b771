import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { asArray, asString, isObject, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { findModelVendor } from "@/lib/core/providers/providers";
import { createSimulator } from "@/lib/core/simulator/create-simulator";
import { detectSurface } from "@/lib/core/surfaces/detect-surface";
import { getRequiredBetas } from "@/lib/core/surfaces/messages/messages-headers";
import { SURFACE_PATHS } from "@/lib/core/surfaces/surface-ids";
import type { Benchmark } from "./benchmark";

interface TrafficRecord {
  url?: string;
  request: JsonObject;
  response?: JsonValue;
  verdict?: string;
}

/** Matches the members whose contents are defined by the protocol, not by a user's schema or arguments. */
const PROTOCOL_MEMBER_PATTERN =
  /^(content|output|choices|message|tool_calls|function|tool_references|usage|cache_creation|\w+_details)$/;

/** The keys of each kind of object: `always` is their intersection over all instances, and `ever` is their union. */
type Shapes = Map<string, { always: string[]; ever: Set<string> }>;

function addShapes(shapes: Shapes, memberPath: string, value: JsonValue | undefined): void {
  for (const each of asArray(value)) addShapes(shapes, memberPath, each);
  if (!isObject(value)) return;
  const [kind, keys] = [`${memberPath}:${asString(value.type) ?? ""}`, Object.keys(value)];
  const { always = keys, ever = [] } = shapes.get(kind) ?? {};
  shapes.set(kind, { always: always.filter((key) => keys.includes(key)), ever: new Set([...ever, ...keys]) });
  for (const key of keys) if (PROTOCOL_MEMBER_PATTERN.test(key)) addShapes(shapes, `${kind}.${key}`, value[key]);
}

/** Compares the simulator with real exchanges, documented outcomes and frameworks' requests. */
export const benchmark: Benchmark = async ({ dataDirectory, reportResult }) => {
  const simulator = createSimulator();
  const readTrafficRecords = (file: string): TrafficRecord[] =>
    readFileSync(join(dataDirectory, "traffic", file), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line) as TrafficRecord);
  const [real, simulated]: [Shapes, Shapes] = [new Map(), new Map()];

  async function replayRequests(what: string, lines: TrafficRecord[], compare = false): Promise<void> {
    const mismatches: string[] = [];
    for (const { url, request, response, verdict: expectedOutcome } of lines) {
      const surface = detectSurface(request, url);
      // The recordings have no headers.
      const headers = { "anthropic-beta": getRequiredBetas(request).join() };
      const sent = { method: "POST", headers, body: JSON.stringify(request) };
      const reply = await simulator(`http://simulator.invalid${SURFACE_PATHS[surface]}`, sent);
      const text = await reply.text();
      if (reply.status !== (expectedOutcome === "error" ? 400 : 200))
        mismatches.push(`${request.model} ${text.slice(0, 200)}`);
      if (!compare || !reply.ok || request.stream || !isObject(response)) continue;
      addShapes(real, surface, response);
      addShapes(simulated, surface, JSON.parse(text) as JsonValue);
    }
    const value = [`${lines.length - mismatches.length} of ${lines.length}`, ...new Set(mismatches)].join("\n");
    reportResult({ what, value, target: "all", met: mismatches.length === 0 });
  }

  const supportedRecords = readTrafficRecords("providers.jsonl").filter(({ request }) =>
    findModelVendor(asString(request.model)),
  );
  await replayRequests("Real requests to Claude and GPT that are answered", supportedRecords, true);
  await replayRequests("Verdicts that agree", readTrafficRecords("requests.jsonl"));
  const frameworks = readdirSync(join(dataDirectory, "traffic/frameworks")).flatMap((file) =>
    readTrafficRecords(`frameworks/${file}`),
  );
  await replayRequests("Frameworks' requests that are answered", frameworks);

  const extraFields: string[] = [];
  const missing: string[] = [];
  for (const [kind, { ever }] of simulated) {
    const realShape = real.get(kind);
    extraFields.push(...[...ever].filter((key) => !realShape?.ever.has(key)).map((key) => `${kind}.${key}`));
    missing.push(...(realShape?.always ?? []).filter((key) => !ever.has(key)).map((key) => `${kind}.${key}`));
  }
  const what = `Fields in ${simulated.size} kinds of object that no real reply has`;
  reportResult({ what, value: extraFields.join(" ") || "none", target: "none", met: extraFields.length === 0 });
  reportResult({ what: "Fields of every real reply that are left out", value: missing.join(" ") || "none" });
};
