import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { DEFERLAB_COMMAND, getCleanEnvironment, startApp } from "@/e2e/start-app";
import { writeCatalogText } from "@/lib/core/catalog/catalog-text";
import { formatCount, formatDuration } from "@/lib/core/util/numbers";
import { computePercentile, measureMedianTime, measureTime, type Benchmark } from "./benchmark";
import { writeLongRecording } from "./long-recording";

const REPEATS = 5;

/** An MCP server that lists the tools in a file and has negligible startup time. */
const MCP_SERVER = `
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const send = (rest) => console.log('{"jsonrpc":"2.0","id":' + JSON.stringify(id) + "," + rest + "}");
  const hello = { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "bench", version: "1" } };
  if (method === "initialize") send('"result":' + JSON.stringify(hello));
  else if (method === "tools/list") send('"result":{"tools":' + readFileSync(process.argv[2], "utf8").replaceAll("\\n", "") + "}");
  else if (id !== undefined) send('"error":{"code":-32601,"message":"Method not found"}');
}`;

export const benchmark: Benchmark = async ({ sizes, createTools, reportResult }) => {
  const directory = mkdtempSync(join(tmpdir(), "deferlab-"));
  const writeTemporaryFile = (name: string, text: string): string => {
    writeFileSync(join(directory, name), text);
    return join(directory, name);
  };
  async function measureCommand(what: string, [program = "", ...args]: string[]): Promise<void> {
    const options = { env: { ...getCleanEnvironment(), DEFERLAB_DATA_DIR: directory }, maxBuffer: 1 << 28 };
    const milliseconds = await measureMedianTime(REPEATS, () => promisify(execFile)(program, args, options));
    reportResult({ what, value: formatDuration(milliseconds) });
  }

  await measureCommand("Node, doing nothing", [process.execPath, "--eval", ""]);
  await measureCommand("`deferlab --help`", [...DEFERLAB_COMMAND, "--help"]);
  await measureCommand("`deferlab probe`, every cell of the simulator", [
    ...DEFERLAB_COMMAND,
    "probe",
    "--endpoint",
    "simulator",
    "--all",
  ]);
  const recordArguments = ["record", "--endpoint", "simulator", "--port", "0", "--out", join(directory, "run"), "--"];
  await measureCommand("`deferlab record`, around Node doing nothing", [
    ...DEFERLAB_COMMAND,
    ...recordArguments,
    process.execPath,
    "--eval",
    "",
  ]);
  const { text, requests } = writeLongRecording(createTools(150));
  const recording = writeTemporaryFile("recording.jsonl", text);
  await measureCommand(`\`deferlab check\`, a recording of ${formatCount(requests)} requests`, [
    ...DEFERLAB_COMMAND,
    "check",
    recording,
    "--json",
  ]);
  const queries = writeTemporaryFile("queries.jsonl", '{"query": "merge a pull request"}\n'.repeat(100));
  const server = writeTemporaryFile("server.mjs", MCP_SERVER);
  for (const size of sizes) {
    const catalog = writeTemporaryFile("catalog.json", writeCatalogText(createTools(size)));
    const label = `${formatCount(size)} tools`;
    await measureCommand(`\`deferlab check\`, ${label}`, [...DEFERLAB_COMMAND, "check", catalog, "--json"]);
    await measureCommand(`\`deferlab search\`, 100 queries, ${label}`, [
      ...DEFERLAB_COMMAND,
      "search",
      catalog,
      "--queries",
      queries,
    ]);
    await measureCommand(`\`deferlab import\`, ${label}`, [
      ...DEFERLAB_COMMAND,
      "import",
      "--",
      process.execPath,
      server,
      catalog,
    ]);

    const launches: number[] = [];
    for (let round = 0; round < REPEATS; round++) {
      const appPromise = startApp({}, [catalog]);
      launches.push(await measureTime(async () => (await fetch((await appPromise).url)).text()));
      await (await appPromise).stop();
    }
    const launch = computePercentile(launches, 0.5);
    const what = `\`deferlab FILE\` to its first page, ${label}`;
    reportResult({ what, value: formatDuration(launch), target: "2 s", met: launch <= 2000 });
  }
  rmSync(directory, { recursive: true });
};
