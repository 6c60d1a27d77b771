import { closeSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import type { CatalogSource } from "@/lib/core/catalog/import/read-source";
import { describeOmission } from "@/lib/core/traffic/omissions";
import { FORMAT_DETECTION_BYTES, sortByModifiedTime, type LogFile } from "@/lib/core/traffic/log-file";
import { hasLogFormat, isEmptyLog, readLog, type Log } from "@/lib/core/traffic/read-log";
import { LIMITS } from "@/lib/core/util/limits";

/** Synchronous, because the command has no other work, and a stream costs a thread pool round trip for each chunk. */
function* readFileChunks(path: string): Generator<Buffer> {
  const descriptor = openSync(path, "r");
  try {
    for (;;) {
      const buffer = Buffer.allocUnsafe(FORMAT_DETECTION_BYTES);
      const length = readSync(descriptor, buffer);
      if (length === 0) return;
      yield buffer.subarray(0, length);
    }
  } finally {
    closeSync(descriptor);
  }
}

/** Returns an empty string if the file cannot be opened, which the reader of its content reports. */
function readFileStart(path: string): string {
  try {
    const [start = ""] = readFileChunks(path);
    return start.toString();
  } catch {
    return "";
  }
}

/** True if `path` is a directory, a file that starts as a log does, or one too large to be anything else. */
export function mustStream(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return stats?.isDirectory() ?? false;
  return stats.size > LIMITS.textBytes || hasLogFormat(readFileStart(path));
}

function listLogFiles(path: string): LogFile[] {
  if (path === "-") return [{ name: "Standard input", bytes: () => process.stdin }];
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory())
    return [{ name: path, bytes: () => readFileChunks(path) }];
  const names = readdirSync(path, { withFileTypes: true, recursive: true }).flatMap((entry) => {
    const name = join(entry.parentPath, entry.name);
    return entry.isFile() && !/(^|[/\\])\./.test(relative(path, name)) ? name : [];
  });
  return sortByModifiedTime(names.map((name) => ({ name, lastModified: statSync(name).mtimeMs }))).flatMap(({ name }) =>
    listLogFiles(name),
  );
}

/** `sources` holds the contents of `paths`, if already read. Throws if no request can be read. */
export async function readTraffic(paths: string[], sources?: CatalogSource[]): Promise<Log> {
  const files = sources?.map(({ name = "Standard input", text }) => ({ name, bytes: () => [Buffer.from(text)] }));
  const log = await readLog(files ?? paths.flatMap(listLogFiles));
  if (!log.ok) throw new Error(log.error);
  const { omissions } = log.value;
  if (!isEmptyLog(log.value)) return log.value;
  throw new Error(
    [`No request to a model was found in ${paths.join(", ")}.`, ...omissions.map(describeOmission)].join(" "),
  );
}
