import { execFile } from "node:child_process";
import { mkdirSync, mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { DEFERLAB_COMMAND } from "@/e2e/start-app";
import {
  createClaudeReply,
  createClaudeRow,
  createCodexMessage,
  createCodexRow,
  createCodexUsage,
  createToolSchema,
  toJsonLines,
} from "@/lib/core/traffic/testing/transcript-rows";
import { formatBytes, formatCount, formatDuration } from "@/lib/core/util/numbers";
import { computePercentile, measureTime, ROUNDS, type Benchmark } from "./benchmark";

const TOTAL_BYTES = Number(process.env.BENCH_TRANSCRIPT_MB ?? 1000) * 1e6;
/** The path of a ccusage executable, to report its time too. */
const CCUSAGE = process.env.BENCH_CCUSAGE;
const TURNS_PER_SESSION = 80;
const MAX_MEMORY_BYTES = 500e6;

const BARE_PARSE = `
import { createReadStream, globSync } from "node:fs";
import { createInterface } from "node:readline";
for (const path of globSync(process.argv[1] + "/**/*.jsonl"))
  for await (const line of createInterface({ input: createReadStream(path) })) JSON.parse(line);`;
const PRINT_MEMORY = 'data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS))';

const TOOL_NAMES = Array.from({ length: 30 }, (_, index) => `mcp__shop__operation_${index}`);
const getToolName = (seed: number): string => TOOL_NAMES[seed % 7] as string;
/** From 0.4 to 8 kB of source code. Every tenth has a character outside Latin-1, which makes decoding slower. */
const createOutput = (seed: number): string =>
  `${seed % 10 ? "" : "→ "}${`const record${seed} = find("order", ${seed});\n`.repeat(10 + ((seed * 37) % 170))}`;
/** Every 25th request misses the cache. */
const createUsage = (turn: number): { cached: number; written: number; seconds: number } => {
  const cached = turn % 25 ? 20_000 + 900 * (turn - 1) : 0;
  return { cached, written: 20_000 + 900 * turn - cached, seconds: 10 * turn };
};

function* generateClaudeSession(session: number): Generator<object> {
  const tools = TOOL_NAMES.map((name) => ({ name, schema: createToolSchema(name) }));
  yield createClaudeRow("user", { message: { role: "user", content: `Check order ${session}.` } });
  yield createClaudeRow("attachment", { attachment: { type: "prompt_snapshot", tools } });
  for (let turn = 0; turn < TURNS_PER_SESSION; turn++) {
    const [id, content] = [`${session}_${turn}`, createOutput(session + turn)];
    yield createClaudeReply(id, { type: "text", text: "I will read the record. ".repeat(20) }, createUsage(turn));
    yield createClaudeReply(id, { type: "tool_use", id, name: getToolName(turn), input: { id } }, createUsage(turn));
    const message = { role: "user", content: [{ type: "tool_result", tool_use_id: id, content }] };
    yield createClaudeRow("user", { message, toolUseResult: { stdout: content } }, 10 * turn);
  }
}

function* generateCodexSession(session: number): Generator<object> {
  yield createCodexRow("session_meta", { id: `session_${session}` });
  yield createCodexRow("turn_context", { model: "gpt-5.5" });
  yield createCodexMessage("user", `Check order ${session}.`);
  for (let turn = 0, total = 0; turn < TURNS_PER_SESSION; turn++) {
    const [id, usage] = [`${session}_${turn}`, createUsage(turn)];
    yield createCodexRow("response_item", { type: "function_call", call_id: id, name: getToolName(turn) });
    yield createCodexRow("response_item", { type: "function_call_output", output: createOutput(session + turn) });
    yield* createCodexUsage(id, (total += usage.cached + usage.written), usage);
  }
}

/** A quarter of the sessions are Codex's. Returns the number of requests. */
function writeTranscripts(directory: string): number {
  let session = 0;
  for (let bytes = 0; bytes < TOTAL_BYTES; session++) {
    const [name, rows] =
      session % 4
        ? [`claude/projects/project-${session % 20}/${session}.jsonl`, generateClaudeSession(session)]
        : [`codex/sessions/2026/01/01/rollout-${session}.jsonl`, generateCodexSession(session)];
    const content = Buffer.from(toJsonLines([...rows]));
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content);
    bytes += content.length;
  }
  return session * TURNS_PER_SESSION;
}

export const benchmark: Benchmark = async ({ reportResult }) => {
  using scratch = mkdtempDisposableSync(join(tmpdir(), "deferlab-"));
  const directory = scratch.path;
  const requestCount = writeTranscripts(directory);
  // The peer finds transcripts through these variables, so it sees only the generated files.
  const variables = {
    HOME: directory,
    CLAUDE_CONFIG_DIR: join(directory, "claude"),
    CODEX_HOME: join(directory, "codex"),
  };
  const options = {
    env: { ...variables, PATH: dirname(process.execPath) } as unknown as NodeJS.ProcessEnv,
    cwd: directory,
  };
  const runProgram = (program: string, ...args: string[]): Promise<{ stdout: string; stderr: string }> =>
    promisify(execFile)(program, args, options);

  const times: Record<"bare" | "check" | "peer", number[]> = { bare: [], check: [], peer: [] };
  let memoryBytes = 0;
  async function runCheck(): Promise<void> {
    const { stdout, stderr } = await runProgram(
      process.execPath,
      "--import",
      PRINT_MEMORY,
      DEFERLAB_COMMAND[1] as string,
      "check",
      directory,
    );
    if (!stdout.includes(`${formatCount(requestCount)} requests`))
      throw new Error(`Expected ${requestCount} requests: ${stdout}`);
    memoryBytes = Math.max(memoryBytes, Number(stderr) * 1024);
  }
  for (let round = 0; round < ROUNDS; round++) {
    times.bare.push(await measureTime(() => runProgram(process.execPath, "--eval", BARE_PARSE, directory)));
    times.check.push(await measureTime(runCheck));
    if (CCUSAGE) times.peer.push(await measureTime(() => runProgram(CCUSAGE, "daily", "--offline", "--json")));
  }
  const [bare = NaN, check = NaN, peer = NaN] = Object.values(times).map((each) => computePercentile(each, 0.5));
  reportResult({
    what: `\`deferlab check\` on ${formatBytes(TOTAL_BYTES)} of transcripts, ${formatCount(requestCount)} requests`,
    value: `${formatDuration(check)}, ${(check / bare).toFixed(2)} × a bare JSON.parse (${formatDuration(bare)})`,
    peer: CCUSAGE && `ccusage: ${formatDuration(peer)}`,
    target: "at most 2 ×",
    met: check <= 2 * bare,
  });
  reportResult({
    what: "Its peak memory",
    value: formatBytes(memoryBytes),
    target: "under 500 MB",
    met: memoryBytes < MAX_MEMORY_BYTES,
  });
};
