import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const { arch } = process;
const CODEX_TARGET = `${arch === "arm64" ? "aarch64" : "x86_64"}-unknown-linux-musl`;

/** The packages that hold the binaries, so that no install script has to run. docs/agents.md names these versions. */
const AGENT_PACKAGES = {
  claude: { name: `@anthropic-ai/claude-code-linux-${arch}`, version: "2.1.361", program: "claude" },
  codex: { name: "@openai/codex", version: `0.182.0-linux-${arch}`, program: `vendor/${CODEX_TARGET}/bin/codex` },
  opencode: { name: `opencode-linux-${arch}`, version: "1.19.6", program: "bin/opencode" },
  qwen: { name: "@qwen-code/qwen-code", version: "0.35.1", program: "cli-entry.js" },
};

/** The agents are test tools, not dependencies. Their programs are linked from `bin`. */
export const AGENTS_DIRECTORY = fileURLToPath(new URL("../node_modules/.cache/deferlab-agents", import.meta.url));

/** Installs the pinned agents into AGENTS_DIRECTORY, unless a previous run did. */
export function installAgents(): void {
  const specifiers = Object.values(AGENT_PACKAGES).map(({ name, version }) => `${name}@${version}`);
  const stamp = join(AGENTS_DIRECTORY, "installed");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === specifiers.join()) return;
  rmSync(AGENTS_DIRECTORY, { recursive: true, force: true });
  mkdirSync(join(AGENTS_DIRECTORY, "bin"), { recursive: true });
  const flags = ["--ignore-scripts", "--omit=optional", "--no-audit", "--no-fund", `--prefix=${AGENTS_DIRECTORY}`];
  execFileSync("npm", ["install", ...flags, ...specifiers], { cwd: AGENTS_DIRECTORY, stdio: "inherit" });
  for (const [command, { name, program }] of Object.entries(AGENT_PACKAGES)) {
    const link = join(AGENTS_DIRECTORY, "bin", command);
    symlinkSync(join("..", "node_modules", name, program), link);
    chmodSync(link, 0o755);
  }
  writeFileSync(stamp, specifiers.join());
}
