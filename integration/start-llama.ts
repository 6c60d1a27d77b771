import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import envPaths from "env-paths";
import { convertToGguf } from "./convert-to-gguf";

export const MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct";
export const CONTEXT_TOKENS = 2048;

const CACHE_DIRECTORY = join(envPaths("deferlab", { suffix: "" }).cache, "integration-llama");
const PREFIX = join(CACHE_DIRECTORY, "env");
const MODEL_PATH = join(CACHE_DIRECTORY, `${MODEL.replace("/", "-")}.gguf`);
const SERVER_PATH = join(PREFIX, "bin", "llama-server");
const ENVIRONMENT = { NODE_ENV: "test", MKL_NUM_THREADS: "1", OMP_NUM_THREADS: "1" } as const;

const runProgram = promisify(execFile);

async function downloadFile(name: string): Promise<Buffer> {
  const response = await fetch(`https://huggingface.co/${MODEL}/resolve/main/${name}`);
  if (!response.ok) throw new Error(`Downloading ${name} of ${MODEL} failed with status ${response.status}.`);
  return Buffer.from(await response.arrayBuffer());
}

/** Installs llama.cpp and the model in the user's cache directory, unless they are already there. */
async function installLlama(): Promise<void> {
  await mkdir(CACHE_DIRECTORY, { recursive: true });
  const channel = ["--override-channels", "--channel", "conda-forge"];
  if (!existsSync(SERVER_PATH))
    await runProgram("micromamba", ["create", "--yes", "--quiet", "--prefix", PREFIX, ...channel, "llama.cpp=*=cpu*"]);
  if (existsSync(MODEL_PATH)) return;
  const [source, quantized] = [`${MODEL_PATH}.bf16`, `${MODEL_PATH}.partial`];
  const files = await Promise.all([
    downloadFile("config.json"),
    downloadFile("tokenizer.json"),
    downloadFile("model.safetensors"),
  ]);
  await writeFile(source, convertToGguf(...files));
  await runProgram(join(PREFIX, "bin", "llama-quantize"), [source, quantized, "Q8_0", "1"], { env: ENVIRONMENT });
  await Promise.all([rm(source), rename(quantized, MODEL_PATH)]);
}

/** Starts llama.cpp on a free loopback port, with one thread, one slot and greedy sampling. */
export async function startLlama(): Promise<{ url: string; stop(): Promise<unknown> }> {
  await installLlama();
  const options = {
    model: MODEL_PATH,
    alias: MODEL,
    "chat-template-file": join(import.meta.dirname, "tool-template.jinja"),
    host: "127.0.0.1",
    port: 0,
    threads: 1,
    parallel: 1,
    temp: 0,
    "ctx-size": CONTEXT_TOKENS,
    // Without this, the server also restores prompts older than the previous request's.
    "cache-ram": 0,
  };
  const args = Object.entries(options).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const child = spawn(SERVER_PATH, args, { env: ENVIRONMENT, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "close");
  let output = "";
  const url = await new Promise<string>((resolve, reject) => {
    child.stderr.on("data", (chunk: Buffer) => {
      output += String(chunk);
      const address = /listening on (http:\S+)\n/.exec(output)?.[1];
      if (address) resolve(address);
    });
    exited.then(([code]) => reject(new Error(`llama-server exited with ${code}: ${output}`)), reject);
  });
  return { url, stop: () => (child.kill(), exited) };
}
