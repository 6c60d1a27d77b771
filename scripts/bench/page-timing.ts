import type { Page } from "playwright";

/** An element to wait for, matched by `selector` and the prefix `text`. */
export interface WaitStep {
  selector: string;
  text?: string;
  /** An element whose entire text equals this value does not match. */
  unless?: string;
  click?: boolean;
}

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  dur?: number;
  tdur?: number;
  args?: { name?: string };
}

export interface LongestTask {
  milliseconds: number;
  /** The maximum CPU time of any task, which other processes do not inflate. */
  cpuMilliseconds: number;
  /** The tab's process. */
  pid: number;
}

/**
 * Milliseconds from the first `event` that `performAction` causes until the frame after the last of `steps`. The steps
 * are polled inside the page, because Playwright's auto-waiting is slow on a large page and would be included.
 */
export async function measureSteps(
  page: Page,
  event: string,
  performAction: () => Promise<unknown>,
  steps: WaitStep[],
): Promise<number> {
  const timing = await page.evaluateHandle(
    ({ event, steps }) => ({
      milliseconds: (async () => {
        const { timeStamp } = await new Promise<Event>((resolve) =>
          addEventListener(event, resolve, { once: true, capture: true }),
        );
        for (const { selector, text = "", unless, click } of steps) {
          let found: HTMLElement | undefined;
          while (
            !(found = [...document.querySelectorAll<HTMLElement>(selector)].find(
              (element) => element.textContent?.startsWith(text) && element.textContent !== unless,
            ))
          ) {
            if (performance.now() - timeStamp > 180_000) throw new Error(`${selector} ${text} never appeared.`);
            await new Promise((resolve) => setTimeout(resolve, 4));
          }
          if (click) found.click();
        }
        await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
        return performance.now() - timeStamp;
      })(),
    }),
    { event, steps },
  );
  await performAction();
  return timing.evaluate(({ milliseconds }) => milliseconds);
}

/** The longest task on the page's main thread while `work` runs, from Chromium's trace. */
export async function measureLongestTask(page: Page, work: () => Promise<unknown>): Promise<LongestTask> {
  const browser = page.context().browser();
  await browser?.startTracing(page, { categories: ["disabled-by-default-devtools.timeline"] });
  await work();
  const { traceEvents } = JSON.parse(String(await browser?.stopTracing())) as { traceEvents: TraceEvent[] };
  const mainThreads = traceEvents.filter(({ name, args }) => name === "thread_name" && args?.name === "CrRendererMain");
  const threads = mainThreads.map((main) =>
    traceEvents.filter(({ name, pid, tid }) => name === "RunTask" && pid === main.pid && tid === main.tid),
  );
  // The browser's internal pages also have main threads, but those are idle.
  const [tasks = []] = threads.sort((a, b) => b.length - a.length);
  const getMaxMilliseconds = (key: "dur" | "tdur"): number =>
    tasks.reduce((longest, task) => Math.max(longest, task[key] ?? 0), 0) / 1000;
  return {
    milliseconds: getMaxMilliseconds("dur"),
    cpuMilliseconds: getMaxMilliseconds("tdur"),
    pid: tasks[0]?.pid ?? 0,
  };
}

/**
 * Milliseconds from the start of navigation to the frame in which `readySelector` first matches, in a clean profile.
 */
export async function measureLoadTime(page: Page, url: string, readySelector: string): Promise<number> {
  await page.addInitScript(`new MutationObserver((_, observer) => {
    if (!document.querySelector(${JSON.stringify(readySelector)})) return;
    observer.disconnect();
    requestAnimationFrame(() => performance.mark("usable"));
  }).observe(document, { subtree: true, childList: true, attributes: true })`);
  // A new profile's startup would compete for CPU time.
  await page.waitForTimeout(1000);
  await page.goto(url, { waitUntil: "commit" });
  // Polling starts late, so that it does not compete with the load.
  await page.waitForTimeout(2500);
  const mark = await page.waitForFunction(() => performance.getEntriesByName("usable")[0]?.startTime, null, {
    polling: 500,
  });
  return (await mark.jsonValue()) as number;
}
