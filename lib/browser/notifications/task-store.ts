import { create } from "zustand";

/** The progress of a task that sends requests, which cost money on a live endpoint. */
export interface TaskProgress {
  /** Such as "Probing". Only one task of each name runs at a time. */
  name: string;
  /** The endpoint's id, if the task sends to one. */
  endpoint?: string;
  /** The singular noun for what `done` counts, and the expected `total` if it is known. */
  unit?: string;
  total?: number;
  done: number;
  /** When the wait for the endpoint's rate limit ends. */
  waitUntil?: number;
  stop(): void;
}

export interface TaskContext {
  signal: AbortSignal;
  /** Adds one to `done`. */
  incrementDone(): void;
  setDone(done: number): void;
  onWait(until: number): void;
}

export const useTasks = create<{ all: TaskProgress[] }>(() => ({ all: [] }));

export function useTaskProgress(name: string): TaskProgress | undefined {
  return useTasks(({ all }) => all.find((task) => task.name === name));
}

/** Runs `work`, with its progress and a Stop button on every page. An abort is not treated as a failure. */
export async function runTask(
  plan: Pick<TaskProgress, "name" | "endpoint" | "unit" | "total">,
  work: (context: TaskContext) => Promise<void>,
  controller = new AbortController(),
): Promise<void> {
  const isThisTask = ({ name }: TaskProgress): boolean => name === plan.name;
  if (useTasks.getState().all.some(isThisTask)) return;
  const updateProgress = (changes: (current: TaskProgress) => Partial<TaskProgress>): void =>
    useTasks.setState(({ all }) => ({
      all: all.map((task) => (isThisTask(task) ? { ...task, ...changes(task) } : task)),
    }));
  useTasks.setState(({ all }) => ({ all: [...all, { ...plan, done: 0, stop: () => controller.abort() }] }));
  try {
    await work({
      signal: controller.signal,
      incrementDone: () => updateProgress(({ done }) => ({ done: done + 1 })),
      setDone: (done) => updateProgress(() => ({ done })),
      onWait: (waitUntil) => updateProgress(() => ({ waitUntil })),
    });
  } catch (error) {
    if (!controller.signal.aborted) throw error;
  } finally {
    useTasks.setState(({ all }) => ({ all: all.filter((task) => !isThisTask(task)) }));
  }
}
