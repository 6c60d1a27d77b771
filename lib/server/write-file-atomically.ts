import { rename, rm, writeFile } from "node:fs/promises";

/**
 * Writes `content` to `temporaryPath`, then renames it to `path`. The temporary file remains only if the process is
 * killed.
 */
export async function writeFileAtomically(
  path: string,
  temporaryPath: string,
  content: string | Uint8Array | AsyncIterable<Uint8Array>,
): Promise<void> {
  try {
    await writeFile(temporaryPath, content, { mode: 0o600, flush: true });
    await rename(temporaryPath, path);
  } finally {
    await rm(temporaryPath, { force: true });
  }
}
