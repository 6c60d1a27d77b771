/**
 * Returns a code such as "ECONNREFUSED" from `error` or its causes. Unlike messages, codes contain no addresses or
 * paths.
 */
export function getErrorCode(error: unknown): string | undefined {
  if (!(error instanceof Object)) return undefined;
  if ("code" in error && typeof error.code === "string") return error.code;
  return "cause" in error ? getErrorCode(error.cause) : undefined;
}

/** Callers pass only what the operator configured and what the server measured: no body, header, key or link id. */
export function logMessage(line: string): void {
  // Writing to stdout blocks, so it is deferred until after the response.
  setImmediate(console.log, `${new Date().toISOString()} ${line}`);
}
