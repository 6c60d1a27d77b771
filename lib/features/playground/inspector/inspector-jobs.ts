import { contentStore } from "@/lib/browser/worker/shared-content-store";
import type { ContentStore } from "@/lib/core/run/content-store";
import type { OpenedRuns } from "@/lib/core/traffic/open-request";
import type { PastedRequest } from "@/lib/core/traffic/pasted-requests";
import { ok, type Result } from "@/lib/core/util/result";
import type { ExportedCode } from "@/lib/features/playground/code/code-file";
import type { ExportCodeOptions } from "@/lib/features/playground/code/export-code";
import { compareRequests } from "./compare-requests";
import { findToolEntries, getToolEntryText, replaceToolEntry } from "./edit-tool";
import { findRejectionCause, fixProblems, inspectRequest } from "./inspect-request";
import { buildModelView, getBlockText } from "./model-view";

function bindContentStore<Args extends unknown[], Value>(
  job: (store: ContentStore, ...args: Args) => Value,
): (...args: Args) => Value {
  return (...args) => job(contentStore, ...args);
}

export const getInspection = bindContentStore(inspectRequest);
export const applyRequestFixes = bindContentStore(fixProblems);
export const getRejectionCause = bindContentStore(findRejectionCause);
export const getRequestComparison = bindContentStore(compareRequests);
export const loadModelView = bindContentStore(buildModelView);
export const readBlock = bindContentStore(getBlockText);
export const listEntries = bindContentStore(findToolEntries);
export const readEntry = bindContentStore(getToolEntryText);
export const writeEntry = bindContentStore(replaceToolEntry);

export async function generateCode(request: ExportCodeOptions): Promise<Result<ExportedCode>> {
  return (await import("@/lib/features/playground/code/export-code")).exportCode(contentStore, request);
}

/**
 * `previous` is a request that was opened before. It is prepended to the requests in `text` if `pairing` is true or,
 * when `pairing` is undefined, if it belongs to the same conversation.
 */
export async function openPastedText(
  text: string,
  previous?: PastedRequest,
  pairing?: boolean,
): Promise<Result<OpenedRuns & { last?: PastedRequest; paired: boolean }>> {
  const [{ parsePastedRequests }, { areRelated, openRequests }, { openLog }] = await Promise.all([
    import("@/lib/core/traffic/pasted-requests"),
    import("@/lib/core/traffic/open-request"),
    import("@/lib/core/traffic/open-log"),
  ]);
  const log = await openLog(text);
  if (log) return log.ok ? ok({ ...log.value, paired: false }) : log;
  const pasted = await parsePastedRequests(text);
  if (!pasted.ok) return pasted;
  const [first] = pasted.value;
  const paired = previous && first && (pairing ?? areRelated(contentStore, previous, first));
  const opened = await openRequests(
    contentStore,
    paired ? [{ ...previous, dropped: [] }, ...pasted.value] : pasted.value,
  );
  return opened.ok ? ok({ ...opened.value, last: pasted.value.at(-1), paired: Boolean(paired) }) : opened;
}
