import { expect, test, vi } from "vitest";
import { unlockEndpoints } from "@/lib/browser/backend/endpoint-store";
import { getProbeKey, useProbeResults } from "@/lib/browser/backend/probe-results";
import { useTasks } from "@/lib/browser/notifications/task-store";
import { useToasts } from "@/lib/browser/notifications/toast-store";
import { HEADERS, SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import { confirmAndProbe } from "./probe-store";

const CELL = { model: "zai-org/GLM-5.3", surface: "chat" as const };

test("a probe during an outage preserves the previous status and its evidence", async () => {
  const previous = { ...CELL, endpoint: SIMULATOR_ID, verdict: "works" as const, reason: "", date: "", evidence: [] };
  useProbeResults.setState({ results: new Map([[getProbeKey(SIMULATOR_ID, CELL), previous]]) });
  const headers = { [HEADERS.origin]: "endpoint" };
  vi.stubGlobal("fetch", async () => Response.json({ error: "Overloaded" }, { status: 500, headers }));
  const probing = confirmAndProbe([CELL]);
  useToasts.getState().confirmation.answer(true);
  await probing;
  expect([...useProbeResults.getState().results.values()]).toEqual([previous]);
  expect(useToasts.getState().toasts.at(-1).text).toMatch(/earlier verdict stays.*Overloaded/);
  expect(useTasks.getState().all).toEqual([]);
});

test("unlocking offline reports a connection error, not an invalid token", async () => {
  vi.stubGlobal("fetch", () => Promise.reject(new TypeError("Failed to fetch")));
  await expect(unlockEndpoints("token")).rejects.toThrow(/offline/);
});
