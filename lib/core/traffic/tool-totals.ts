import { getSchemaScales, type ToolUse } from "@/lib/core/diagnostics/unused-tools";
import { formatCount, sumValues } from "@/lib/core/util/numbers";

interface ToolTotal {
  name: string;
  server?: string;
  /** Whether it belongs to a coding agent, whose user cannot choose how it is sent. */
  builtIn?: boolean;
  /** The estimated size of its schema; 0 if the traffic does not hold the schema. */
  schemaTokens: number;
  /** The tokens of its schema, summed over the requests whose prompt held it. */
  promptTokens: number;
  callCount: number;
  /** The number of conversations that called it. */
  conversationCount: number;
  /** Whether its schema in every request takes fewer tokens than one search in each conversation that called it. */
  keepUpFront: boolean;
}

interface ServerTotal extends Pick<ToolTotal, "name" | "promptTokens" | "callCount"> {
  toolCount: number;
}

/** Both lists are sorted by `promptTokens`, descending. */
export interface ToolTotals {
  tools: ToolTotal[];
  servers: ServerTotal[];
}

const MAX_NAMED_TOOLS = 10;

const compareTotals = (a: ServerTotal | ToolTotal, b: ServerTotal | ToolTotal): number =>
  b.promptTokens - a.promptTokens || b.callCount - a.callCount;

/** Coding agents name an MCP tool `mcp__SERVER__TOOL`, or put it in the namespace `mcp__SERVER`. */
const getServerName = (name: string, namespace?: string): string | undefined =>
  /^mcp__(.+?)(?:__|$)/.exec(namespace ?? name)?.[1] ?? namespace;

/** Sums each tool's tokens and calls across conversations. */
export class ToolTally {
  private readonly tools = new Map<string, ToolTotal>();
  private requestCount = 0;
  private promptTokens = 0;

  private getTotal(name: string): ToolTotal {
    let total = this.tools.get(name);
    if (!total) {
      const counts = { schemaTokens: 0, promptTokens: 0, callCount: 0, conversationCount: 0 };
      this.tools.set(name, (total = { name, server: getServerName(name), ...counts, keepUpFront: false }));
    }
    return total;
  }

  /** `uses` has an entry per request, which is undefined if the request was not billed. */
  addConversation(uses: readonly (ToolUse | undefined)[]): void {
    const scales = getSchemaScales(uses);
    const schemaLists = new Map<ToolUse["schemas"], { requestCount: number; scale: number }>();
    const calledTools = new Set<ToolTotal>();
    for (const [turnIndex, use] of uses.entries()) {
      if (!use) continue;
      this.requestCount++;
      this.promptTokens += use.usage.prompt;
      schemaLists.getOrInsert(use.schemas, { requestCount: 0, scale: scales[turnIndex] ?? 1 }).requestCount++;
      for (const name of use.replyCalls) {
        const total = this.getTotal(name);
        total.callCount++;
        calledTools.add(total);
      }
    }
    for (const total of calledTools) total.conversationCount++;
    for (const [schemas, { requestCount, scale }] of schemaLists) {
      for (const { name, namespace, tokens, builtIn } of schemas) {
        const total = this.getTotal(name);
        if (!builtIn) total.server ??= getServerName(name, namespace);
        total.builtIn ||= builtIn;
        total.schemaTokens = Math.round(tokens * scale);
        total.promptTokens += total.schemaTokens * requestCount;
      }
    }
  }

  getTotals(): ToolTotals {
    // A search adds one request, which rereads the conversation.
    const searchTokens = this.promptTokens / this.requestCount;
    const tools = [...this.tools.values()].sort(compareTotals).map((tool) => {
      const { builtIn, schemaTokens, conversationCount } = tool;
      const isCheaperUpFront = schemaTokens * this.requestCount < conversationCount * searchTokens;
      return { ...tool, keepUpFront: !builtIn && schemaTokens > 0 && isCheaperUpFront };
    });
    const servers = [...Map.groupBy(tools, ({ server }) => server)].flatMap(([name, members]) => {
      const sumField = (field: "promptTokens" | "callCount"): number => sumValues(members.map((tool) => tool[field]));
      if (name === undefined) return [];
      return {
        name,
        toolCount: members.length,
        promptTokens: sumField("promptTokens"),
        callCount: sumField("callCount"),
      };
    });
    return { tools, servers: servers.sort(compareTotals) };
  }
}

/** Both tables start with their header row. Built-in tools come last, since the user cannot change them. */
export function buildToolTables({ tools, servers }: ToolTotals): Record<keyof ToolTotals, string[][]> {
  const formatUsage = ({ promptTokens, callCount }: ServerTotal | ToolTotal): string[] => [
    promptTokens > 0 ? formatCount(promptTokens) : "",
    formatCount(callCount),
  ];
  return {
    servers: [
      ["Server", "Tools", "Tokens", "Calls"],
      ...servers.map((server) => [server.name, formatCount(server.toolCount), ...formatUsage(server)]),
    ],
    tools: [
      ["Tool", "Tokens", "Calls"],
      ...tools
        .toSorted((a, b) => Number(a.builtIn ?? false) - Number(b.builtIn ?? false))
        .map((tool) => [`${tool.name}${tool.builtIn ? " (built in)" : ""}`, ...formatUsage(tool)]),
    ],
  };
}

/** Names the tools that are worth keeping up front. Undefined if there are none. */
export function describeUpFrontTools({ tools }: ToolTotals): string | undefined {
  const names = tools
    .filter(({ keepUpFront }) => keepUpFront)
    .sort((a, b) => b.conversationCount - a.conversationCount)
    .map(({ name }) => name);
  if (names.length === 0) return undefined;
  const remainder = names.length > MAX_NAMED_TOOLS ? ` and ${formatCount(names.length - MAX_NAMED_TOOLS)} more` : "";
  return `Worth keeping up front: ${names.slice(0, MAX_NAMED_TOOLS).join(", ")}${remainder}. On this traffic, sending ${names.length > 1 ? "each" : "it"} in every request takes fewer tokens than searching for it.`;
}
