import { expect, test } from "vitest";
import { METHODS } from "@/lib/core/methods/methods";
import { getEndpointSlugs, resolveEndpointTarget } from "@/lib/core/providers/target";
import { resolveServedModel } from "@/lib/core/simulator/served-models";
import { SURFACE_IDS } from "@/lib/core/surfaces/surface-ids";
import { getProbedSupport } from "@/lib/core/transport/probe-result";
import { getCellSupport } from "./cell-support";

const simulator = { id: "simulator", name: "Simulator", provider: "baseten" };
const createProbedEndpoint = (model, verdict) => ({
  id: "live",
  provider: "baseten",
  probed: [{ model, surface: "chat", verdict }],
});

test("a cell is not served, with no method, exactly if the simulator answers 404", async () => {
  for (const model of [...getEndpointSlugs(simulator), "acme/unknown"]) {
    for (const surface of SURFACE_IDS) {
      const { ok } = await resolveServedModel(model, surface);
      const { support, alternativeMethod } = getCellSupport(simulator, { model, surface });
      expect(support === "not-served", `${model} on ${surface}`).toBe(!ok);
      if (ok) continue;
      expect(alternativeMethod).toBeUndefined();
      const target = resolveEndpointTarget(simulator, model, surface);
      for (const method of Object.values(METHODS)) expect(method.getUnsupportedReason(target)).toBeDefined();
    }
  }
});

test("a rejected probe overrides the table, and a client-side method is offered", () => {
  const cell = { model: "zai-org/GLM-5.3", surface: "chat" };
  expect(getCellSupport(createProbedEndpoint(cell.model, "rejected"), cell)).toEqual({
    support: "rejected",
    tableNote: "Baseten’s table: Works",
    workingSurfaces: ["messages", "responses"],
    alternativeMethod: "dispatcher",
  });
});

test("a working probe removes the advice to change the surface", () => {
  const cell = { model: "zai-org/GLM-5.2", surface: "chat" };
  expect(getCellSupport(createProbedEndpoint(cell.model, "works"), cell)).toEqual({
    support: "works",
    tableNote: "Baseten’s table: Ignores the flag",
    workingSurfaces: [],
  });
});

test("a gateway's cell is unverified, whatever the model's own table says", () => {
  expect(getCellSupport({ id: "g", provider: "gateway" }, { model: "claude-opus-5", surface: "messages" })).toEqual({
    support: "unverified",
    tableNote: "Anthropic’s table: Works",
    workingSurfaces: [],
    alternativeMethod: "dispatcher",
  });
});

test.each([
  ["rejected", [404], "not-served"],
  ["rejected", [400], "rejected"],
  ["rejected", [200, 404], "rejected"],
  ["inconclusive", [500], undefined],
])("a probe that is %s after the statuses %j gives %s", (verdict, statuses, expected) => {
  expect(getProbedSupport({ verdict, evidence: statuses.map((status) => ({ response: { status } })) })).toBe(expected);
});
