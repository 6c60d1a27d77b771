import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright";
import { measureLongestTask } from "./page-timing";

const IDLE_THRESHOLD = { overMilliseconds: 1500, usingMilliseconds: 30 };

/** The resource usage of a tab's process, including its workers. */
export interface TabUsage {
  /** Waits until the tab is idle, then resolves to its total CPU time in milliseconds. */
  getCpuTimeWhenIdle(): Promise<number>;
  /** Peak resident memory. Undefined on platforms other than Linux. */
  getPeakBytes(): number | undefined;
}

export async function createTabUsage(page: Page): Promise<TabUsage> {
  const { pid } = await measureLongestTask(page, () => page.mouse.move(400, 400, { steps: 20 }));
  const session = await page.context().browser()?.newBrowserCDPSession();
  async function getCpuTime(): Promise<number> {
    const tab = (await session?.send("SystemInfo.getProcessInfo"))?.processInfo.find(({ id }) => id === pid);
    if (!tab) throw new Error("The tab's process has ended.");
    return 1000 * tab.cpuTime;
  }
  return {
    async getCpuTimeWhenIdle() {
      for (let before = await getCpuTime(), waits = 0; waits < 200; waits++) {
        const now = await sleep(IDLE_THRESHOLD.overMilliseconds).then(getCpuTime);
        if (now - before <= IDLE_THRESHOLD.usingMilliseconds + 1) return now;
        before = now;
      }
      throw new Error("The tab never became idle.");
    },
    getPeakBytes() {
      if (process.platform !== "linux") return undefined;
      return 1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]);
    },
  };
}

/** The total size of the keys and values in the page's IndexedDB, in bytes of UTF-8 or binary data. */
export function getStoredByteCount(page: Page): Promise<number> {
  // Passed as a string, because the compiler would inject a helper call into named functions.
  return page.evaluate(`(async () => {
    const awaitRequest = (request) => new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });
    const getByteSize = (value) => {
      if (typeof value !== "object" || value === null) return new Blob([String(value)]).size;
      if (value instanceof Blob || value instanceof ArrayBuffer || ArrayBuffer.isView(value)) return new Blob([value]).size;
      const parts = value[Symbol.iterator] ? [...value] : Object.entries(value);
      return parts.reduce((sum, part) => sum + getByteSize(part), 0);
    };
    let bytes = 0;
    for (const { name } of await indexedDB.databases()) {
      const database = await awaitRequest(indexedDB.open(name));
      for (const store of database.objectStoreNames) {
        const rows = database.transaction(store).objectStore(store);
        bytes += getByteSize(await Promise.all([awaitRequest(rows.getAllKeys()), awaitRequest(rows.getAll())]));
      }
      database.close();
    }
    return bytes;
  })()`);
}
