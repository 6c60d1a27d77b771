import { expose } from "comlink";
import { vi } from "vitest";
import { engine } from "@/lib/features/job-groups";

/**
 * Stubs `Worker` with one that runs the real jobs in this process, behind a message channel. Returns the list of
 * started workers.
 */
export function installWorker() {
  const workers = [];
  vi.stubGlobal("Worker", function () {
    const { port1, port2 } = new MessageChannel();
    expose(engine, port2);
    for (const port of [port1, port2]) port.unref();
    const crash = () => (port1.dispatchEvent(new Event("error")), port2.close());
    workers.push(Object.assign(port1, { crash, terminate: () => port1.close() }));
    return port1;
  });
  return workers;
}
