import { once } from "node:events";
import { constants as system } from "node:os";
import { isatty } from "node:tty";
import { parseArgs } from "node:util";
import { spawn } from "cross-spawn";
import { checkAddressAvailable } from "@/lib/cli/prepare-launch";
import { splitAtCommand } from "@/lib/cli/read-arguments";
import { deleteRunSettings, planAgentLaunch } from "@/lib/cli/record-agent";
import { buildCommandEnvironment, chooseUpstream } from "@/lib/cli/record-environment";
import { isRecordingEmpty, STANDARD_OUTPUT, validateOutputFile, writeRecordingFile } from "@/lib/cli/record-output";
import { startEncodingThread } from "@/lib/cli/record-thread";
import { startServer, waitForSignal } from "@/lib/cli/serve";
import { getErrorCode } from "@/lib/server/log";
import { readSettings } from "@/lib/server/read-settings";
import { getSharedRecorder } from "@/lib/server/recordings/recorder";

export const help = `
Serve the app, and record an agent's requests on their way to the model.

Usage:
  deferlab record [--endpoint ID | --to URL] [--defer] [--port N] [--out FILE] [-- COMMAND…]

COMMAND gets ANTHROPIC_BASE_URL, OPENAI_BASE_URL and, unless it is set, ENABLE_TOOL_SEARCH=true.
claude, codex, opencode and qwen are recorded whatever their own settings say.
Without a command, the base URLs are printed.

Options:
  --endpoint ID   Relay to the simulator, or to a configured endpoint with Deferlab's key for it
  --to URL        Relay to this address, with the agent's own key
                  With neither, each protocol goes where its base URL pointed, else to its vendor
  --defer         Turn on the coding agent's own deferral for this run, and print how to keep it
  --port N        The port (default: 3030 if it is free; 0 picks any)
  --out FILE      When COMMAND ends, write the recording there and exit with its code
                  With -, it goes to standard output, and COMMAND's output to standard error
`;

/** Not 3000 or PORT, which COMMAND may use. It is fixed because browser storage is scoped by port. */
const DEFAULT_RECORD_PORT = 3030;

const TERMINATION_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

const EMPTY_RECORDING_ADVICE =
  "Check that it called a model, and that it takes its base URL from ANTHROPIC_BASE_URL or OPENAI_BASE_URL and not from its code or settings. Put a coding agent directly after --, not in a script.";

interface AgentExit {
  code: number;
  signal?: NodeJS.Signals;
  /** Deferlab should exit too: it received a termination signal, or the command could not start. */
  shouldExit?: boolean;
}

async function runAgent(
  [program = "", ...args]: string[],
  env: NodeJS.ProcessEnv,
  output: NodeJS.WriteStream,
): Promise<AgentExit> {
  const child = spawn(program, args, { env, stdio: ["inherit", output, "inherit"] });
  const terminal = [0, 1, 2].some(isatty);
  let shouldExit = false;
  const forwardSignal = (signal: NodeJS.Signals): void => {
    // A terminal sends these to the command itself, and a second Ctrl+C often means "quit now".
    if (terminal && (signal === "SIGINT" || signal === "SIGQUIT")) return;
    shouldExit = true;
    child.kill(signal);
  };
  for (const signal of TERMINATION_SIGNALS) process.on(signal, forwardSignal);
  try {
    const [code, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals | null];
    return signal ? { code: 128 + system.signals[signal], signal, shouldExit } : { code: code ?? 0, shouldExit };
  } catch (error) {
    console.error(`deferlab: Cannot start ${program} (${getErrorCode(error)}).`);
    return { code: getErrorCode(error) === "ENOENT" ? 127 : 126, shouldExit: true };
  } finally {
    for (const signal of TERMINATION_SIGNALS) process.off(signal, forwardSignal);
  }
}

export async function executeCommand(args: string[]): Promise<number> {
  const { cliArgs, command } = splitAtCommand(args);
  const stringOption = { type: "string" } as const;
  const defer = { type: "boolean", default: false } as const;
  const options = { endpoint: stringOption, to: stringOption, port: stringOption, out: stringOption, defer };
  const { values, positionals } = parseArgs({ args: cliArgs, options, allowPositionals: true });
  if (positionals.length > 0) throw new Error(`Put -- before the command: deferlab record -- ${positionals[0]}`);
  // Copy the environment first: starting the app adds variables such as NODE_ENV.
  const environment = { ...process.env };
  const settings = readSettings(environment);
  if (!settings.ok) throw new Error(settings.error);
  if (values.out !== undefined) validateOutputFile(values.out);
  const launch = planAgentLaunch(command, {
    environment,
    dataDirectory: settings.value.dataDirectory,
    upstreamSource: values.endpoint !== undefined ? "endpoint" : values.to !== undefined ? "url" : "agent",
    defer: values.defer,
  });
  const upstream = chooseUpstream(values, environment, settings.value, launch?.upstream);

  const findDefaultPort = (): Promise<number> =>
    checkAddressAvailable({ host: "127.0.0.1", port: DEFAULT_RECORD_PORT }).then(
      ({ port }) => port,
      () => 0,
    );
  const app = await startServer({ port: values.port ?? String(await findDefaultPort()) });
  if (!app) return 1;
  startEncodingThread();
  const recorder = getSharedRecorder();
  const started = await recorder.start(upstream, (failure) => console.error(`deferlab: ${failure}`));
  if (!started.ok) throw new Error(started.error.message);
  const { id, basePaths } = started.value;
  const origin = `http://127.0.0.1:${app.port}`;
  const baseUrls = { anthropic: origin + basePaths?.anthropic, openai: origin + basePaths?.openai };
  const startupMessage = `${app.formatStartupMessage(`/record?recording=${id}`)}\nRecording what is sent to ${upstream.name}.`;

  const output = values.out === STANDARD_OUTPUT ? process.stderr : process.stdout;
  // With a listener, a repeated signal cannot end the process before the recording is written.
  if (values.out !== undefined) for (const signal of TERMINATION_SIGNALS) process.on(signal, () => undefined);
  // Standard output belongs to the command or the recording, so the server's log is suppressed.
  if (command.length > 0 || output === process.stderr) console.log = () => undefined;

  const reportEmptyRecording = async (): Promise<void> => {
    if (!(await isRecordingEmpty(id, recorder))) return;
    const advice = launch ? "Check its output above for a missing login, key or model." : EMPTY_RECORDING_ADVICE;
    console.error(`deferlab: Nothing was recorded from ${command[0]}. ${advice}`);
  };

  let agentExit: AgentExit = { code: 0 };
  if (command.length === 0) {
    output.write(
      `${startupMessage}\n\nexport ANTHROPIC_BASE_URL=${baseUrls.anthropic}\nexport OPENAI_BASE_URL=${baseUrls.openai}\nexport ENABLE_TOOL_SEARCH=true\n`,
    );
    await waitForSignal();
  } else {
    console.error(startupMessage);
    const redirected = launch?.redirect(baseUrls);
    // An agent's other providers and subprocesses read these variables too, and would send their keys to its upstream.
    const variableUrls = launch && upstream.endpoint === undefined ? undefined : baseUrls;
    const commandEnvironment = buildCommandEnvironment(environment, variableUrls, upstream, settings.value);
    agentExit = await runAgent(
      launch && redirected ? [...launch.program, ...redirected.args] : command,
      { ...commandEnvironment, ...redirected?.environment } as NodeJS.ProcessEnv,
      output,
    ).finally(deleteRunSettings);
    if (values.defer)
      console.error(
        launch?.deferralNote
          ? `To keep deferring after this run: ${launch.deferralNote}`
          : "--defer changed nothing, because the agent already defers with this model.",
      );
    if (values.out === undefined && !agentExit.shouldExit) {
      await reportEmptyRecording();
      console.error(`${command[0]} ended with code ${agentExit.code}. The page stays up until Ctrl+C.`);
      await waitForSignal();
    }
  }

  await app.shutDown();
  if (values.out !== undefined && command.length > 0 && !agentExit.shouldExit) await reportEmptyRecording();
  if (values.out !== undefined && !(await writeRecordingFile(values.out, id, recorder))) agentExit.code ||= 2;
  // If the store is unavailable, the recording counts as stopped once this process has exited.
  await recorder.stop(id).catch(() => undefined);
  if (agentExit.signal && /^SIG(INT|TERM|HUP)$/.test(agentExit.signal))
    process.removeAllListeners(agentExit.signal).kill(process.pid, agentExit.signal);
  process.exit(agentExit.code);
}
