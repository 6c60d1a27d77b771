import type { DeferralConfig } from "./config-type";

export type { DeferralConfig };

export const CONFIG_FILE = "deferlab.config.json";
/** In `servers`, the tools that have no other server. */
export const OTHER_TOOLS = "*";

/** The tool names in `config` for which `hasTool` is false. */
export function findUnknownNames(config: DeferralConfig, hasTool: (name: string) => boolean): string[] {
  const { upFront = [], hints = {}, servers = {} } = config;
  const serverTools = Object.values(servers).flatMap((names) => names.filter((name) => name !== OTHER_TOOLS));
  const names = new Set([...upFront, ...Object.keys(hints), ...serverTools]);
  return [...names].filter((name) => !hasTool(name));
}

const MAX_LISTED_NAMES = 10;

export function describeUnknownNames(names: readonly string[]): string {
  const rest = names.length > MAX_LISTED_NAMES ? ` and ${names.length - MAX_LISTED_NAMES} more` : "";
  return `The config names tools that are not in the tool list: ${names.slice(0, MAX_LISTED_NAMES).join(", ")}${rest}.`;
}

/** Returns `tools` with the hints and servers of `config`, which take precedence over a tool's own. */
export function annotateTools<Tool extends { name: string; server?: string; hints?: string[] }>(
  tools: readonly Tool[],
  { hints = {}, servers = {} }: DeferralConfig,
): Tool[] {
  const hintsByName = new Map(Object.entries(hints));
  const serverByName = new Map(
    Object.entries(servers).flatMap(([server, names]) => names.map((name) => [name, server])),
  );
  return tools.map((tool) => ({
    ...tool,
    server: serverByName.get(tool.name) ?? tool.server ?? serverByName.get(OTHER_TOOLS),
    hints: hintsByName.get(tool.name)?.slice() ?? tool.hints,
  }));
}

export function writeConfig(config: DeferralConfig): string {
  return `${JSON.stringify(config, null, 2)}\n`;
}
