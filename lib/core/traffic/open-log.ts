import { readCatalogText } from "@/lib/core/catalog/catalog-text";
import { applyChunkDelta, createChunk, type TextsById } from "@/lib/core/json/chunks";
import { PROVIDER_IDS, toProviderId } from "@/lib/core/providers/providers";
import { parseRequest } from "@/lib/core/run/parse-request";
import type { Draft, Run } from "@/lib/core/run/run";
import { ok, type Result } from "@/lib/core/util/result";
import { convertConversationToRun } from "./conversation-run";
import { createGrouper } from "./conversations";
import { splitHistory } from "./history";
import { describeOmission } from "./omissions";
import { buildPastedRun, type OpenedRuns } from "./open-request";
import { lacksReply } from "./read-exchange";
import { createBlobLogFile, type LogFile } from "./log-file";
import { isLog, readLog } from "./read-log";

/**
 * Converts a log's conversations to runs, with the logged replies and token counts. Undefined if `text` has no reply.
 */
export async function openLog(text: string): Promise<Result<OpenedRuns> | undefined> {
  if (!isLog(text)) return undefined;
  return openLogFile(createBlobLogFile("The log", new Blob([text])));
}

/**
 * If a log starts in the middle of a conversation, rebuilds the earlier turns from the history of its first request.
 * Their replies are added to `texts`.
 */
function withPrecedingTurns(run: Run, texts: TextsById): Run {
  const [root, ...otherRoots] = run.turns.filter(({ parentId }) => parentId === null);
  if (!root || otherRoots.length > 0) return run;
  const request = applyChunkDelta([], root.request).map((id) => createChunk(texts[id] ?? ""));
  const parsed = parseRequest(run.setup.surface, request);
  if (!parsed.ok) return run;
  const prefixes = splitHistory(request, parsed.value);
  const { turns, drafts } = buildPastedRun(run.setup, prefixes, toProviderId(root.target.provider), texts).run;
  const { parentId, request: delta } = drafts[0] as Draft;
  return {
    ...run,
    turns: [...turns, ...run.turns.map((turn) => (turn === root ? { ...turn, parentId, request: delta } : turn))],
  };
}

export async function openLogFile(file: LogFile): Promise<Result<OpenedRuns> | undefined> {
  const log = await readLog([file]);
  if (!log.ok || log.value.exchanges.every(lacksReply)) return undefined;
  const { exchanges, omissions } = log.value;
  const { conversations, addExchange } = createGrouper();
  for (const exchange of exchanges) addExchange(exchange);

  const opened: OpenedRuns = { runs: [], texts: {}, toolCount: 0, notes: omissions.map(describeOmission) };
  for (const conversation of conversations) {
    const result = await convertConversationToRun(conversation);
    if (!result.ok) {
      if (conversations.length === 1) return result;
      opened.notes.push(`Conversation ${conversation.number} was left out. ${result.error}`);
      continue;
    }
    const { texts } = result.value;
    const run = withPrecedingTurns(result.value.run, texts);
    opened.runs.push(run);
    Object.assign(opened.texts, texts);
    opened.toolCount = readCatalogText(texts[run.setup.catalog] ?? "[]").length;
    opened.provider = PROVIDER_IDS.find((id) => id === (run.provider ?? run.turns.at(-1)?.target.provider));
  }
  return opened.runs.length > 0 ? ok(opened) : undefined;
}
