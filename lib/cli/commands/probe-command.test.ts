import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { runCommand } from "@/lib/cli/testing/run-command";
import { startGateway, stripDeferLoading } from "@/lib/features/probe/testing/start-gateway";
import { executeCommand } from "./probe-command";

const GLM = ["--model", "zai-org/GLM-5.3"];
const parseJsonLines = (stdout: string) => stdout.split("\n").map((line) => JSON.parse(line));

async function useGateway(rewrite: Parameters<typeof startGateway>[0]) {
  const gateway = await startGateway(rewrite);
  onTestFinished(gateway.stop);
  vi.stubEnv(
    "DEFERLAB_ENDPOINTS",
    JSON.stringify([{ id: "gate", url: gateway.url, keyVariable: "GATE_KEY", provider: "gateway" }]),
  );
  vi.stubEnv("GATE_KEY", "marker-key-1234");
  const runProbe = (...args: string[]) => runCommand(executeCommand, "--endpoint", "gate", "--yes", ...GLM, ...args);
  return { probe: runProbe, posts: () => gateway.requests.filter(({ method }) => method === "POST") };
}

afterEach(() => vi.unstubAllEnvs());

test("a model on the simulator", async () => {
  const { code, stdout, stderr } = await runCommand(
    executeCommand,
    "--endpoint",
    "simulator",
    "--model",
    "zai-org/GLM-5.3-Fast",
  );
  expect(code).toBe(0);
  expect(stderr).toContain("up to 9 requests");
  expect(stdout).toMatch(/Chat Completions +Works.*\n.*Messages +Never restores.*\n.*Responses +Never searches/);
});

test("a gateway that strips the flag ignores it", async () => {
  const { probe: runProbe, posts: getPosts } = await useGateway(stripDeferLoading);
  const { code, stdout, stderr } = await runProbe("--json");
  expect([code, ...parseJsonLines(stdout).map(({ verdict }) => verdict)]).toEqual([0, "ignores", "ignores", "works"]);
  expect(parseJsonLines(stdout)[0].evidence[1].difference).toBe(0);
  expect(stderr).toMatch(/^3 cells.*\nEstimated cost: \$/);
  expect(getPosts()[0]?.headers.authorization).toBe("Bearer marker-key-1234");
});

test("a model that never calls a tool is inconclusive", async () => {
  const { probe: runProbe } = await useGateway(() =>
    Response.json({ choices: [{ message: { content: "No." }, finish_reason: "stop" }] }),
  );
  const { code, stdout } = await runProbe("--surface", "chat");
  expect([code, stdout]).toEqual([1, expect.stringContaining("Inconclusive")]);
});

test("an error response gives the status rejected, and never shows the key", async () => {
  const { probe: runProbe } = await useGateway(() =>
    Response.json({ error: "No such model for marker-key-1234" }, { status: 404 }),
  );
  const { code, stdout } = await runProbe("--surface", "chat", "--json");
  expect([code, parseJsonLines(stdout)[0].verdict]).toEqual([1, "rejected"]);
  expect(stdout).not.toContain("marker-key-1234");
});

test("a dry run probes nothing", async () => {
  const { probe: runProbe, posts: getPosts } = await useGateway(stripDeferLoading);
  const { code, stderr } = await runProbe("--all", "--dry-run");
  expect([code, getPosts().length, stderr]).toEqual([0, 0, expect.stringContaining("36 cells: up to 108 requests")]);
});

test.each([
  [[], "Give --model"],
  [[...GLM, "--surface", "chats"], "--surface is one of"],
  [[...GLM, "--endpoint", "http://127.0.0.1:1"], "--endpoint is one of simulator, baseten"],
  [GLM, "Set BASETEN_API_KEY"],
])("%j says what is wrong", async (args, message) => {
  vi.stubEnv("BASETEN_API_KEY", "");
  vi.stubEnv("DEFERLAB_ENDPOINTS", "");
  await expect(runCommand(executeCommand, ...args)).rejects.toThrow(message);
});
