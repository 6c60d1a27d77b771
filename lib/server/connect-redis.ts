import { once } from "node:events";
import { Redis } from "ioredis";
import { getErrorCode, logMessage } from "./log";

const TIMEOUT_MILLISECONDS = 2000;

/** Resolves after the first attempt, whether or not it worked, and keeps reconnecting for as long as the process runs. */
export async function connectRedis(url: string): Promise<Redis> {
  const redis = new Redis(url, {
    // While Redis is disconnected, a command fails immediately and is not replayed on reconnection.
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    retryStrategy: () => 500,
    connectTimeout: TIMEOUT_MILLISECONDS,
    // An unresponsive Redis is treated as disconnected, so only the requests already in progress wait for it.
    socketTimeout: TIMEOUT_MILLISECONDS,
  });
  let state = "";
  const logStateChange = (next: string): void => {
    if (state !== next) logMessage(`redis ${(state = next)}`);
  };
  redis.on("ready", () => logStateChange("connected"));
  redis.on("error", (error) =>
    logStateChange(`unreachable (${getErrorCode(error) ?? error.message.split(/[ .]/)[0]})`),
  );
  await once(redis, "ready", { signal: AbortSignal.timeout(2 * TIMEOUT_MILLISECONDS) }).catch(() => undefined);
  return redis;
}
