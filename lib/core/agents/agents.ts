import type { RequestView } from "@/lib/core/surfaces/request-view";
import { createWeakMemo } from "@/lib/core/util/memo";
import type { Agent } from "./agent";
import { claudeCode } from "./claude-code";
import { codex } from "./codex";
import { opencode } from "./opencode";
import { qwenCode } from "./qwen-code";

/** By the name of the agent's program. */
export const AGENTS = { claude: claudeCode, codex, opencode, qwen: qwenCode } satisfies Record<string, Agent>;

export type AgentId = keyof typeof AGENTS;
export const AGENT_IDS = Object.keys(AGENTS) as AgentId[];

/** Removes the notes that agents add to a user's message. */
export function stripReminders(text: string): string {
  return text.replace(/<(system-reminder|environment_context)>[^]*?(<\/\1>\s*|$)/g, "");
}

const OPENING_ITEM_COUNT = 3;
const OPENING_LENGTH = 200;

const agentIdMemo = createWeakMemo<AgentId | undefined>();

/** Identifies the agent by the body alone, since logs and pasted requests often lack headers. */
export function detectAgentId({ items, tools }: RequestView): AgentId | undefined {
  const opening = items
    .slice(0, OPENING_ITEM_COUNT)
    .flatMap((item) => (item.kind === "system" ? item.text.slice(0, OPENING_LENGTH) : []))
    .join("\n");
  return agentIdMemo(tools, [opening], () => {
    const toolNames = new Set(tools.map(({ name }) => name));
    return AGENT_IDS.find((id) => AGENTS[id].matchesRequest(opening, toolNames));
  });
}

const getUserTexts = ({ items }: RequestView): string[] =>
  items.filter((item): item is typeof item & { text: string } => item.kind === "user").map(({ text }) => text);

/** "request": `view` asks for a summary of the history. "result": it is the first to have that summary. */
export function detectCompactionStep(view: RequestView, previous?: RequestView): "request" | "result" | undefined {
  const agentId = detectAgentId(view);
  const markers = agentId && AGENTS[agentId].compactionMarkers;
  if (!markers) return undefined;
  const isSummaryRequest = (texts: string[]): boolean | undefined => texts.at(-1)?.includes(markers.request);
  const findSummary = (texts: string[]): string | undefined => texts.findLast((text) => text.includes(markers.summary));
  const texts = getUserTexts(view);
  if (isSummaryRequest(texts)) return "request";
  const summary = findSummary(texts);
  if (!summary || !previous) return undefined;
  const previousTexts = getUserTexts(previous);
  return isSummaryRequest(previousTexts) || summary !== findSummary(previousTexts) ? "result" : undefined;
}
