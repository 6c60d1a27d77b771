import { getTokenHeader } from "@/lib/browser/backend/endpoint-store";
import { readPreference, writePreference } from "@/lib/browser/persistence/preferences";
import { explainHostReply, HEADERS, type RecordingInfo } from "@/lib/core/transport/endpoints";
import { fail, ok, type Result } from "@/lib/core/util/result";

const MAX_IDS_PER_REQUEST = 100;

async function callRecordingsApi<Value>(
  path: string,
  method: string,
  parseResponse: (response: Response) => Promise<Value>,
): Promise<Result<Value>> {
  try {
    const response = await fetch(`/api/recordings${path}`, { method, headers: getTokenHeader() });
    if (response.ok) return ok(await parseResponse(response));
    if (!response.headers.has(HEADERS.origin)) return fail(explainHostReply(response.status));
    return fail(((await response.json()) as { error: { message: string } }).error.message);
  } catch {
    return fail("Deferlab's server cannot be reached. Check that it is running, then retry.");
  }
}

const parseRecordingInfo = (response: Response): Promise<RecordingInfo> => response.json() as Promise<RecordingInfo>;
const getRecordingPath = (id: string): string => `/${encodeURIComponent(id)}`;

/** The server lists recordings only by id, so this browser stores the ids that it has received. */
const readStoredIds = (): string[] => readPreference("recordings")?.split(" ").filter(Boolean) ?? [];

export function storeRecordingId(id: string): void {
  if (/^\w+$/.test(id)) writePreference("recordings", [...new Set([id, ...readStoredIds()])].join(" "));
}

export async function startRecording(endpoint: string): Promise<Result<RecordingInfo>> {
  const started = await callRecordingsApi(`?${new URLSearchParams({ endpoint })}`, "POST", parseRecordingInfo);
  if (started.ok) storeRecordingId(started.value.id);
  return started;
}

/** The recordings whose ids this browser has stored, newest first. */
export async function listRecordings(): Promise<Result<RecordingInfo[]>> {
  const all: RecordingInfo[] = [];
  for (const ids = readStoredIds(); ids.length > 0;) {
    const query = new URLSearchParams(ids.splice(0, MAX_IDS_PER_REQUEST).map((id) => ["id", id]));
    const listed = await callRecordingsApi(
      `?${query}`,
      "GET",
      (response) => response.json() as Promise<RecordingInfo[]>,
    );
    if (!listed.ok) return listed;
    all.push(...listed.value);
  }
  return ok(all.toSorted((a, b) => b.startedAt.localeCompare(a.startedAt)));
}

export function fetchRecordingInfo(id: string): Promise<Result<RecordingInfo>> {
  return callRecordingsApi(getRecordingPath(id), "GET", parseRecordingInfo);
}

export function stopRecording(id: string): Promise<Result<RecordingInfo>> {
  return callRecordingsApi(`${getRecordingPath(id)}/stop`, "POST", parseRecordingInfo);
}

export function deleteRecording(id: string): Promise<Result<void>> {
  const removeStoredId = async (): Promise<void> =>
    writePreference(
      "recordings",
      readStoredIds()
        .filter((storedId) => storedId !== id)
        .join(" "),
    );
  return callRecordingsApi(getRecordingPath(id), "DELETE", removeStoredId);
}

/** Fetches the file from byte offset `from`. A blob is passed to the worker without being copied. */
export function fetchRecording(id: string, from = 0): Promise<Result<Blob>> {
  return callRecordingsApi(`${getRecordingPath(id)}/lines?from=${from}`, "GET", (response) => response.blob());
}

export function getBaseUrls({ basePaths }: RecordingInfo): RecordingInfo["basePaths"] {
  return basePaths && { anthropic: location.origin + basePaths.anthropic, openai: location.origin + basePaths.openai };
}
