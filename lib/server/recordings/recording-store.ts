import { constants, mkdir, open, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Redis } from "ioredis";
import type { RecordingInfo } from "@/lib/core/transport/endpoints";
import { createRandomId } from "@/lib/core/util/ids";
import { sumValues } from "@/lib/core/util/numbers";
import { getErrorCode } from "@/lib/server/log";
import type { Settings } from "@/lib/server/read-settings";
import { writeFileAtomically } from "@/lib/server/write-file-atomically";

export interface RecordingMetadata extends Pick<
  RecordingInfo,
  "startedAt" | "endpoint" | "upstream" | "failure" | "lostCount"
> {
  stopped?: boolean;
  /** The `deferlab record` process that exclusively relays this recording. */
  command?: { host: string; pid: number };
}

/** Every method rejects when the store cannot be used. */
export interface RecordingStore {
  create(name: string, metadata: RecordingMetadata): Promise<void>;
  /** Merges `changes` into the metadata, adding `lostCount` to the stored count. Ignores a deleted recording. */
  update(name: string, changes: Partial<RecordingMetadata>): Promise<void>;
  get(name: string): Promise<{ metadata: RecordingMetadata; bytes: number } | undefined>;
  /** False if the quota does not allow it. */
  append(name: string, lines: Uint8Array): Promise<boolean>;
  read(name: string, offset: number, length: number): Promise<Uint8Array>;
  delete(name: string): Promise<void>;
}

/** Interval for remeasuring the directory size, because other processes share the directory. */
const SIZE_REFRESH_MILLISECONDS = 5000;

function ignoreMissingFile(error: unknown): undefined {
  if (getErrorCode(error) !== "ENOENT") throw error;
}

function createDiskRecordingStore(directory: string, quota: number): RecordingStore {
  const getFilePath = (name: string, extension: string): string =>
    join(/* turbopackIgnore: true */ directory, `${name}.${extension}`);
  const getFileSize = async (file: string): Promise<number> => (await stat(file).catch(ignoreMissingFile))?.size ?? 0;
  let usage = { bytes: 0, at: -Infinity };

  const writeMetadata = (name: string, metadata: RecordingMetadata): Promise<void> =>
    writeFileAtomically(getFilePath(name, "json"), getFilePath(name, createRandomId()), JSON.stringify(metadata));
  async function readMetadata(name: string): Promise<RecordingMetadata | undefined> {
    const text = await readFile(getFilePath(name, "json"), "utf8").catch(ignoreMissingFile);
    return text ? (JSON.parse(text) as RecordingMetadata) : undefined;
  }
  let lastUpdate = Promise.resolve();

  return {
    async create(name, metadata) {
      await mkdir(directory, { recursive: true, mode: 0o700 });
      await writeFile(getFilePath(name, "jsonl"), "", { mode: 0o600, flag: "a" });
      await writeMetadata(name, metadata);
    },
    update(name, { lostCount = 0, ...changes }) {
      const applyChanges = async (): Promise<void> => {
        const stored = await readMetadata(name);
        if (stored)
          await writeMetadata(name, { ...stored, ...changes, lostCount: (stored.lostCount ?? 0) + lostCount });
        // A missing directory, such as an unmounted volume, is an outage rather than a deletion.
        else await stat(directory);
      };
      return (lastUpdate = lastUpdate.then(applyChanges, applyChanges));
    },
    async get(name) {
      const metadata = await readMetadata(name);
      return metadata && { metadata, bytes: await getFileSize(getFilePath(name, "jsonl")) };
    },
    async append(name, lines) {
      if (usage.bytes + lines.length > quota || Date.now() - usage.at > SIZE_REFRESH_MILLISECONDS) {
        const sizes = await Promise.all(
          (await readdir(directory)).map((file) => getFileSize(join(/* turbopackIgnore: true */ directory, file))),
        );
        usage = { bytes: sumValues(sizes), at: Date.now() };
      }
      if (usage.bytes + lines.length > quota) return false;
      usage.bytes += lines.length;
      // Without O_CREAT, so that a deleted recording stays deleted.
      await writeFile(getFilePath(name, "jsonl"), lines, { flag: constants.O_WRONLY | constants.O_APPEND });
      return true;
    },
    async read(name, offset, length) {
      const file = await open(getFilePath(name, "jsonl"));
      const pendingRead = file.read(Buffer.allocUnsafe(length), 0, length, offset);
      const { buffer, bytesRead } = await pendingRead.finally(() => file.close());
      return buffer.subarray(0, bytesRead);
    },
    async delete(name) {
      await Promise.all(["json", "jsonl"].map((extension) => rm(getFilePath(name, extension), { force: true })));
    },
  };
}

const APPEND_SCRIPT = `
if redis.call("EXISTS", KEYS[1]) == 0 then return redis.error_reply("deleted") end
if (redis.call("GET", KEYS[3]) or 0) + #ARGV[1] > tonumber(ARGV[2]) then return 0 end
redis.call("APPEND", KEYS[2], ARGV[1])
return redis.call("INCRBY", KEYS[3], #ARGV[1])`;

// Atomic, so that a stop on one replica cannot overwrite a failure on another.
const UPDATE_SCRIPT = `
local text = redis.call("GET", KEYS[1])
if not text then return end
local metadata = cjson.decode(text)
for key, value in pairs(cjson.decode(ARGV[1])) do
  metadata[key] = key == "lostCount" and (metadata[key] or 0) + value or value
end
redis.call("SET", KEYS[1], cjson.encode(metadata))`;

const DELETE_SCRIPT = `
local size = redis.call("STRLEN", KEYS[2])
redis.call("DEL", KEYS[1], KEYS[2])
return redis.call("DECRBY", KEYS[3], size)`;

function createRedisRecordingStore(redis: Redis, quota: number): RecordingStore {
  const getMetadataKey = (name: string): string => `deferlab:recording:${name}`;
  const getLinesKey = (name: string): string => `${getMetadataKey(name)}:lines`;
  const getScriptKeys = (name: string): string[] => [
    getMetadataKey(name),
    getLinesKey(name),
    "deferlab:recording-bytes",
  ];
  return {
    create: async (name, metadata) => void (await redis.set(getMetadataKey(name), JSON.stringify(metadata))),
    update: async (name, changes) =>
      void (await redis.eval(UPDATE_SCRIPT, 1, getMetadataKey(name), JSON.stringify(changes))),
    async get(name) {
      const [text, bytes] = await Promise.all([redis.get(getMetadataKey(name)), redis.strlen(getLinesKey(name))]);
      return text ? { metadata: JSON.parse(text) as RecordingMetadata, bytes } : undefined;
    },
    append: async (name, lines) =>
      (await redis.eval(APPEND_SCRIPT, 3, ...getScriptKeys(name), Buffer.from(lines), quota)) !== 0,
    read: (name, offset, length) => redis.getrangeBuffer(getLinesKey(name), offset, offset + length - 1),
    delete: async (name) => void (await redis.eval(DELETE_SCRIPT, 3, ...getScriptKeys(name))),
  };
}

export async function openRecordingStore({
  redisUrl,
  dataDirectory,
  recordingStoreBytes,
}: Settings): Promise<RecordingStore> {
  if (!redisUrl)
    return createDiskRecordingStore(join(/* turbopackIgnore: true */ dataDirectory, "recordings"), recordingStoreBytes);
  const { connectRedis } = await import("@/lib/server/connect-redis");
  return createRedisRecordingStore(await connectRedis(redisUrl), recordingStoreBytes);
}
