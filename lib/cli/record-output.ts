import { accessSync, constants, lstatSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { createRecordingReader } from "@/lib/core/traffic/recording-reader";
import { formatBytes } from "@/lib/core/util/numbers";
import { getErrorCode } from "@/lib/server/log";
import type { Recorder } from "@/lib/server/recordings/recorder";
import { writeFileAtomically } from "@/lib/server/write-file-atomically";

export const STANDARD_OUTPUT = "-";

/** A symbolic link, pipe or device is written through. A regular file is replaced atomically. */
const isReplaceable = (file: string): boolean => lstatSync(file, { throwIfNoEntry: false })?.isFile() ?? true;

export function validateOutputFile(file: string): void {
  if (file === STANDARD_OUTPUT) return;
  if (file === "" || statSync(file, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`--out takes a file, and ${file || "."} is a directory.`);
  try {
    if (isReplaceable(file)) accessSync(dirname(resolve(file)), constants.W_OK);
  } catch (error) {
    throw new Error(`Cannot write in the directory of ${file} (${getErrorCode(error)}).`);
  }
}

/** Whether the recording `id` holds no model request. False if the store cannot tell. */
export async function isRecordingEmpty(id: string, recorder: Recorder): Promise<boolean> {
  try {
    await recorder.flush(true);
    const info = await recorder.describe(id);
    if (!info || info.failure) return false;
    return (await createRecordingReader().read(recorder.read(info, 0)).next()).done === true;
  } catch {
    return false;
  }
}

/** Moves the recording `id` from the store to `file`. On failure, says where the recording is and returns false. */
export async function writeRecordingFile(file: string, id: string, recorder: Recorder): Promise<boolean> {
  const destination = file === STANDARD_OUTPUT ? "standard output" : file;
  try {
    const info = await recorder.describe(id);
    if (!info) {
      console.error(`deferlab: The recording was deleted, so nothing was written to ${destination}.`);
      return false;
    }
    const content = recorder.read(info, 0);
    if (file === STANDARD_OUTPUT) await pipeline(content, process.stdout);
    else if (isReplaceable(file)) await writeFileAtomically(file, `${file}.${process.pid}`, content);
    else await writeFile(file, content, { mode: 0o600 });
    console.error(`Wrote the recording to ${destination} (${formatBytes(info.bytes)}).`);
    // Exchanges that an unavailable store holds are not in the file.
    if (info.bytes > 0) await recorder.delete(id).catch(() => undefined);
    return true;
  } catch (error) {
    console.error(
      `deferlab: The recording could not be written to ${destination} (${getErrorCode(error) ?? "the store is unavailable"}). It is still stored: run deferlab, and download it from /record?recording=${id}`,
    );
    return false;
  }
}
