import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { createSimulator } from "@/lib/core/simulator/create-simulator";
import { createServices } from "../services";

export const TOKEN = "an-access-token-for-tests";
export const AUTH_HEADERS = { "x-deferlab-token": TOKEN };

export function createTemporaryDirectory() {
  const directory = mkdtempSync(join(tmpdir(), "deferlab-"));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

/** Creates services with the test token and a temporary data directory, and suppresses their log output. */
export function createTestServices(environment = {}) {
  vi.spyOn(console, "log").mockImplementation(() => undefined);
  return createServices(
    { DEFERLAB_ACCESS_TOKEN: TOKEN, DEFERLAB_DATA_DIR: createTemporaryDirectory(), ...environment },
    createSimulator(),
  );
}

export async function readRejection(response) {
  const { error } = await response.json();
  return { status: response.status, origin: response.headers.get("x-deferlab-origin"), ...error };
}
