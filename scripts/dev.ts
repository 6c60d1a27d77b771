import { spawn } from "node:child_process";
import { parseArgs } from "node:util";
import { checkAddressAvailable, prepareLaunch } from "@/lib/cli/prepare-launch";
import { getErrorMessage } from "@/lib/core/util/result";

try {
  const launch = prepareLaunch(parseArgs({ options: { port: { type: "string" }, host: { type: "string" } } }).values);
  const { host, port } = await checkAddressAvailable(launch);
  const args = ["node_modules/next/dist/bin/next", "dev", "--hostname", host, "--port", String(port)];
  const next = spawn(process.execPath, args, { stdio: ["inherit", "pipe", "inherit"] });
  let hasPrintedBanner = false;
  next.stdout.on("data", (chunk: Buffer) => {
    process.stdout.write(chunk);
    if (hasPrintedBanner || !chunk.includes("Ready in")) return;
    hasPrintedBanner = true;
    console.log(launch.formatStartupMessage(port));
  });
  for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => next.kill(signal));
  next.on("exit", (code) => process.exit(code ?? 0));
} catch (error) {
  console.error(`deferlab: ${getErrorMessage(error)}`);
  process.exitCode = 2;
}
