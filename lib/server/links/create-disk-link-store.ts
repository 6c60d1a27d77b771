import { access, constants, mkdir, open, readdir, readFile, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fail, ok } from "@/lib/core/util/result";
import { getErrorCode } from "@/lib/server/log";
import { writeFileAtomically } from "@/lib/server/write-file-atomically";
import {
  createStoreFullResult,
  decodeLink,
  encodeLink,
  LINK_HEADER_BYTES,
  readExpiry,
  type LinkStore,
  type StoredLink,
  type StoreResult,
} from "./link-store";

/** The size and expiry time of each link file, by path. */
type LinkFileIndex = Map<string, { bytes: number; expiresAt: number }>;

/** Returns the error code that writing to `directory`, or creating it, would produce. */
async function getWriteErrorCode(directory: string): Promise<string | undefined> {
  const code = await access(directory, constants.W_OK).then(() => undefined, getErrorCode);
  return code === "ENOENT" && dirname(directory) !== directory ? getWriteErrorCode(dirname(directory)) : code;
}

const TEMPORARY_SUFFIX = ".part";
/** A newer temporary file may still be in use by another process that shares the directory. */
const STALE_MILLISECONDS = 60_000;

async function removeIfStale(path: string): Promise<void> {
  const modifiedAt = (await stat(path).catch(() => undefined))?.mtimeMs ?? Infinity;
  if (modifiedAt < Date.now() - STALE_MILLISECONDS) await rm(path, { force: true });
}

async function buildFileIndex(directory: string): Promise<LinkFileIndex> {
  await mkdir(directory, { recursive: true, mode: 0o700 });
  const fileIndex: LinkFileIndex = new Map();
  for (const name of await readdir(directory)) {
    if (name.endsWith(TEMPORARY_SUFFIX)) await removeIfStale(join(directory, name));
    // The file may have been deleted since `readdir`.
    const file = name.endsWith(".link") && (await open(join(directory, name)).catch(() => undefined));
    if (!file) continue;
    try {
      const { buffer, bytesRead } = await file.read(Buffer.alloc(LINK_HEADER_BYTES));
      const expiresAt = readExpiry(buffer.subarray(0, bytesRead)) ?? Infinity;
      fileIndex.set(join(directory, name), { bytes: (await file.stat()).size, expiresAt });
    } finally {
      await file.close();
    }
  }
  return fileIndex;
}

function toStoreFailure(error: unknown): StoreResult<never> {
  const code = getErrorCode(error);
  if (code === "ENOSPC" || code === "EDQUOT") return createStoreFullResult("free space on its disk");
  return fail({
    type: "store_unavailable",
    message: `The short link store failed (${code}). Ask whoever runs this Deferlab to check its data directory.`,
  });
}

/**
 * Stores one file per link. Reads need no access token, so they never write: expired links are deleted when a link is
 * created.
 */
export function createDiskLinkStore(directory: string, capacityBytes: number): LinkStore {
  const getLinkPath = (id: string): string => join(directory, `${id}.link`);
  let fileIndex: Promise<LinkFileIndex> | undefined;

  async function writeLinkFile(path: string, link: StoredLink): Promise<StoreResult<unknown>> {
    const record = encodeLink(link);
    const files = await (fileIndex ??= buildFileIndex(directory));
    const expired = [...files]
      .filter(([, { expiresAt }]) => expiresAt <= Date.now())
      .map(([expiredPath]) => expiredPath);
    for (const expiredPath of expired) files.delete(expiredPath);
    // Reserve the space before any `await`, so that concurrent writes cannot exceed `capacityBytes`.
    const fits = [...files.values()].reduce((sum, { bytes }) => sum + bytes, record.length) <= capacityBytes;
    if (fits) files.set(path, { bytes: record.length, expiresAt: link.expiresAt });
    for (const expiredPath of expired) await rm(expiredPath, { force: true });
    if (!fits) return createStoreFullResult("raise DEFERLAB_LINK_STORE_MB");
    return writeFileAtomically(path, path + TEMPORARY_SUFFIX, record).then(ok);
  }

  async function removeLinkFile(path: string): Promise<StoreResult<unknown>> {
    await rm(path, { force: true });
    return ok((await fileIndex)?.delete(path));
  }

  return {
    async getUnavailableReason() {
      const code = await getWriteErrorCode(directory);
      const cause = code === "EROFS" ? "is on a read-only disk" : `cannot be written (${code})`;
      return (
        code && `The server's data directory ${cause}. Short links need REDIS_URL, or a writable DEFERLAB_DATA_DIR.`
      );
    },
    async put(id, link) {
      const stored = await writeLinkFile(getLinkPath(id), link).catch(toStoreFailure);
      // The operator may repair the directory manually, so the next write rebuilds the index.
      if (!stored.ok) fileIndex = undefined;
      return stored;
    },
    get: (id) =>
      readFile(getLinkPath(id)).then(
        (record) => ok(decodeLink(record)),
        (error) => (["ENOENT", "ENOTDIR"].includes(getErrorCode(error) ?? "") ? ok(undefined) : toStoreFailure(error)),
      ),
    delete: (id) => removeLinkFile(getLinkPath(id)).catch(toStoreFailure),
  };
}
