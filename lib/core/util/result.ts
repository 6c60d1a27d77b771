/** An expected failure, as a value. */
export type Result<Value, Failure = string> = { ok: true; value: Value } | { ok: false; error: Failure };

export function ok<Value>(value: Value): { ok: true; value: Value } {
  return { ok: true, value };
}

export function fail<Failure>(error: Failure): { ok: false; error: Failure } {
  return { ok: false, error };
}

/** Whether `error` is a failure to download one of Deferlab's own scripts. */
export function isLoadFailure(error: unknown): boolean {
  return error instanceof Error && /Failed to load (chunk|the worker)|importScripts/.test(error.message);
}

export function getErrorMessage(error: unknown): string {
  if (isLoadFailure(error)) return "Part of Deferlab could not be downloaded. Check the connection, then retry.";
  return error instanceof Error ? error.message : String(error);
}
