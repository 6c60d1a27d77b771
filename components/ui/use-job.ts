import { useEffect, useRef, useState } from "react";
import { dismissErrorsByCause, notifyError } from "@/lib/browser/notifications/toast-store";

/**
 * Returns the result of `job`, and reruns it whenever `job` changes. One job runs at a time, and superseded jobs are
 * skipped. Until the new result arrives, the previous `value` is returned with `fresh` false. With
 * `debounceMilliseconds`, a job starts after that delay, whether or not the previous one has ended. A failure shows a
 * toast with Retry, which is dismissed when `job` changes or the component unmounts.
 */
export function useJob<Value>(
  job: (() => Promise<Value>) | undefined,
  debounceMilliseconds?: number,
): { value?: Value; fresh: boolean } {
  const [result, setResult] = useState<{ job: unknown; value: Value }>();
  const running = useRef<Promise<unknown>>(undefined);
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    if (!job) return;
    const retryJob = (): void => setAttempt(attempt + 1);
    let active = true;
    running.current = (async () => {
      await (debounceMilliseconds === undefined
        ? running.current
        : new Promise((resolve) => setTimeout(resolve, debounceMilliseconds)));
      if (!active) return;
      const value = await job();
      if (active) setResult({ job, value });
    })().catch((error) => active && notifyError(error, retryJob));
    return () => {
      active = false;
      dismissErrorsByCause(retryJob);
    };
  }, [job, debounceMilliseconds, attempt]);
  return { value: result?.value, fresh: job !== undefined && result?.job === job };
}
