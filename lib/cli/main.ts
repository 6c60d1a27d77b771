import { getErrorMessage } from "@/lib/core/util/result";
import { escapeConsoleOutput } from "./output/terminal-output";
import { splitAtCommand } from "./read-arguments";

interface Command {
  help: string;
  /** Resolves to the exit code. A thrown error is printed as one line, with exit code 2. */
  executeCommand(args: string[]): Promise<number>;
}

/** Commands are imported lazily, so that none loads another's tokenizer vocabulary or client. */
const COMMANDS = new Map<string, () => Promise<Command>>([
  ["check", () => import("./commands/check-command")],
  ["import", () => import("./commands/import-command")],
  ["probe", () => import("./commands/probe-command")],
  ["record", () => import("./commands/record-command")],
  ["search", () => import("./commands/search-command")],
  ["site", () => import("./commands/site-command")],
]);

async function main(args: string[]): Promise<number> {
  if (args[0] === "help") return main([...args.slice(1), "--help"]);
  const loadCommand = COMMANDS.get(args[0] ?? "");
  const command = await (loadCommand ? loadCommand() : import("./commands/serve-command"));
  const rest = loadCommand ? args.slice(1) : args;
  if (!splitAtCommand(rest).cliArgs.some((arg) => arg === "--help" || arg === "-h"))
    return command.executeCommand(rest);
  console.log(command.help.trim());
  return 0;
}

escapeConsoleOutput(console);

// `deferlab search … | head` closes the pipe early, which is not an error.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  process.exitCode = await main(process.argv.slice(2));
} catch (error) {
  console.error(`deferlab: ${getErrorMessage(error).replace(/\s*\n\s*/g, " ")}`);
  process.exitCode = 2;
}
