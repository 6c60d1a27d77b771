import { useCallback, useEffect, useSyncExternalStore, type ReactNode } from "react";
import { create } from "zustand";
import { Button } from "@/components/ui/button";
import { skipRateLimitWait, useEndpoints } from "@/lib/browser/backend/endpoint-store";
import { useTaskProgress, useTasks, type TaskProgress } from "@/lib/browser/notifications/task-store";
import { formatCount, formatPlural, formatWait } from "@/lib/core/util/numbers";

const useInlineTasks = create<{ names: string[] }>(() => ({ names: [] }));

/**
 * For a component that shows the progress and Stop button of task `name` itself. While it is mounted, `TaskProgressBar`
 * omits that task.
 */
export function useInlineTaskProgress(name: string): TaskProgress | undefined {
  useEffect(() => {
    useInlineTasks.setState(({ names }) => ({ names: [...names, name] }));
    return () => useInlineTasks.setState(({ names }) => ({ names: names.toSpliced(names.indexOf(name), 1) }));
  }, [name]);
  return useTaskProgress(name);
}

export function TaskProgressIndicator({ task, label }: { task: TaskProgress; label: string }): ReactNode {
  const { done, total, unit, waitUntil, endpoint } = task;
  const seconds = useSecondsUntil(waitUntil);
  if (!unit) return null;
  return (
    <>
      {total !== undefined && <progress aria-label={label} value={done} max={total} className="w-20 shrink-0" />}
      <span className="min-w-0 truncate text-muted tabular-nums">
        {total ? `${formatCount(done)} of ${formatPlural(total, unit)}.` : `${formatPlural(done, unit)} so far.`}
        {seconds > 0 && ` Waiting ${formatWait(seconds)} for the rate limit.`}
      </span>
      {seconds > 0 && endpoint && (
        <Button small onClick={() => skipRateLimitWait(endpoint)}>
          Send anyway
        </Button>
      )}
    </>
  );
}

/** Shows every task except those on the simulator, on any page. */
export function TaskProgressBar(): ReactNode {
  const { all } = useTasks();
  const { names } = useInlineTasks();
  const liveEndpoints = useEndpoints(({ status }) => status?.endpoints);
  return all.map((task) => {
    const endpoint = liveEndpoints?.find(({ id }) => id === task.endpoint);
    if ((task.endpoint && !endpoint) || names.includes(task.name)) return null;
    const title = endpoint ? `${task.name} on ${endpoint.name}` : task.name;
    return (
      <div
        key={task.name}
        role="group"
        aria-label={title}
        className="flex shrink-0 items-center gap-2 border-b bg-sunken px-4 py-1.5 text-sm max-lg:px-3"
      >
        <b className="truncate font-medium">{title}</b>
        <TaskProgressIndicator task={task} label="Progress" />
        <Button small once className="ml-auto" onClick={task.stop}>
          Stop
        </Button>
      </div>
    );
  });
}

/** Whole seconds until a time, counting down to 0. */
export function useSecondsUntil(time = 0): number {
  const subscribe = useCallback(
    (notify: () => void) => {
      const timer = setInterval(() => {
        if (Date.now() >= time) clearInterval(timer);
        notify();
      }, 200);
      return () => clearInterval(timer);
    },
    [time],
  );
  const getRemainingSeconds = (): number => Math.max(0, Math.ceil((time - Date.now()) / 1000));
  return useSyncExternalStore(subscribe, getRemainingSeconds, getRemainingSeconds);
}
