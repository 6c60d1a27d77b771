import { createSimulator } from "@/lib/core/simulator/create-simulator";

const simulator = createSimulator();

/** Posts `body` to the simulator at `path`. Returns the parts of the `Response`, which cannot be cloned. */
export async function postToSimulator(
  path: string,
  headers: Record<string, string>,
  body: string | Blob,
): Promise<{ status: number; headers: [string, string][]; body: string }> {
  const response = await simulator(`http://simulator.invalid${path}`, { method: "POST", headers, body });
  return { status: response.status, headers: [...response.headers], body: await response.text() };
}
