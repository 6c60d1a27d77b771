import type { AgentId } from "@/lib/core/agents/agents";
import type { TokenUsage } from "@/lib/core/cache/token-usage";
import type { ToolDefinition } from "@/lib/core/catalog/tool";
import type { JsonObject } from "@/lib/core/json/value";
import type { ObservedMethod } from "@/lib/core/methods/methods";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";

/** The schemas that a transcript shows to be in a prompt. Consecutive turns share one object until they change. */
export interface TranscriptTools {
  upFront: readonly ToolDefinition[];
  loaded: readonly ToolDefinition[];
}

/** One request and its reply. A transcript does not hold the request itself. */
export interface TranscriptTurn {
  /** The same in each copy of the turn: a resumed or forked session repeats its parent's turns. */
  key: string;
  /** In Unix milliseconds; NaN if unknown. */
  at: number;
  model: string;
  /** Absent if the request failed. */
  usage?: TokenUsage;
  error?: string;
  tools: TranscriptTools;
  /** The tool of each call, excluding searches. */
  calls: string[];
  searchCount: number;
  /** The query of a search that returned no tool. */
  missedQuery?: string;
  /** Whether the history was compacted since the previous turn. */
  compacted: boolean;
  /** Whether the request asked for the summary that replaces the history. */
  isSummaryRequest?: boolean;
}

/** One conversation of a coding agent. Every text in it has passed through a `TranscriptSanitizer`. */
export interface Transcript {
  agentId: AgentId;
  surface: SurfaceId;
  /** "side": requests that are independent of each other, such as those for a summary. */
  kind: "main" | "subagent" | "side";
  title: string;
  method: ObservedMethod;
  turns: TranscriptTurn[];
}

/** Masks the secrets in what is retained of transcripts, and shares equal values between them. */
export interface TranscriptSanitizer {
  /** Masks `text` in full, and then truncates it. */
  sanitizeText(text: string): string;
  sanitizeTitle(message: string): string;
  sanitizeName(name: string): string;
  /** Only the name of the result may be displayed; the rest is for counting tokens. */
  internTool(tool: ToolDefinition): ToolDefinition;
}

/** Reads the rows of one file, in order. */
export interface TranscriptReader {
  /** "damaged": the row has a known type, but lacks its usage. */
  readRow(row: JsonObject): "read" | "unknown" | "damaged";
  getTranscripts(): Transcript[];
}

/** A coding agent's JSON Lines file. */
export interface TranscriptFormat {
  /** Identifies a file by any of its first rows. */
  matchesRow(row: JsonObject): boolean;
  /** Identifies a file whose first row is too long to be parsed for that. */
  firstRowPattern: RegExp;
  /** Matches the paths of other files that the agent keeps among its transcripts. */
  auxiliaryPath?: RegExp;
  createReader(sanitizer: TranscriptSanitizer): TranscriptReader;
}

export const NO_TOOLS: TranscriptTools = { upFront: [], loaded: [] };

/** Returns `tools` itself if it holds all of `loaded` already. */
export function withLoadedTools(tools: TranscriptTools, loaded: readonly ToolDefinition[]): TranscriptTools {
  const added = loaded.filter(({ name }) => !tools.loaded.some((tool) => tool.name === name));
  return added.length > 0 ? { ...tools, loaded: [...tools.loaded, ...added] } : tools;
}

/** Removes the notes that coding agents put, in tags, before what the user typed. */
export const stripAgentNotes = (text: string): string => text.replace(/^(\s*<([\w-]+)>[^]*?<\/\2>)+/, "").trim();
