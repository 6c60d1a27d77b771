import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createSetup } from "@/lib/core/run/setup";
import { configToSetup, setupToConfig } from "@/lib/core/run/setup-config";
import { writeConfig } from "@/lib/core/runtime/config";
import { TOOLS } from "@/lib/core/search/testing/tools";
import { createTemporaryDirectory } from "@/lib/server/testing/test-services";
import { executeCommand as check } from "./commands/check-command";
import { executeCommand as search } from "./commands/search-command";
import { readConfig } from "./read-input";
import { runCommand } from "./testing/run-command";

function writeTestFile(content) {
  const path = join(createTemporaryDirectory(), "file.json");
  writeFileSync(path, typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  return path;
}

test.each([
  ["UTF-8", (text) => text],
  ["UTF-8 with a BOM and CRLF", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
])("a setup round-trips through a config saved as %s", async (_, encode) => {
  const searchTool = { name: "find", description: "Find tools. 天气", parameters: '{"type":"object"}' };
  const setup = { surface: "messages", method: "dispatcher", upFront: ["get_weather"], index: "names", searchTool };
  const settings = { strategy: "bm25", limit: 2 };
  const text = writeConfig(setupToConfig(createSetup("", setup), settings, TOOLS));
  expect(configToSetup(await readConfig(writeTestFile(encode(text))))).toEqual({ setup, search: settings });
});

test("a config that is not JSON, or not valid, is rejected with its cause", async () => {
  await expect(readConfig(writeTestFile('{"surface":\n'))).rejects.toThrow(/file\.json: The config is not JSON\. Line/);
  await expect(readConfig(writeTestFile({ surface: "grpc" }))).rejects.toThrow(
    /file\.json: .*surface must be one of .*"chat"/,
  );
});

test("search takes its settings from --config, unless a flag overrides them", async () => {
  const hints = { click: ["kite"], gone: ["kite"] };
  const config = writeTestFile({ surface: "chat", upFront: ["get_weather"], search: { strategy: "regex" }, hints });
  const runSearch = (...args) => runCommand(search, writeTestFile(TOOLS), "--config", config, "--json", ...args);
  const { stdout, stderr } = await runSearch("--query", "k.te", "--query", "get_weather");
  expect(stdout.split("\n").map((line) => JSON.parse(line).tools)).toEqual([["click"], []]);
  expect(stderr).toContain("not in the tool list: gone.");
  expect((await runSearch("--query", "k.te", "--strategy", "substring")).stdout).toContain('"tools":[]');
});

test("check counts the first request of --config, and --strict fails on a name that the tools lack", async () => {
  async function runCheck(config) {
    const args = [writeTestFile(TOOLS), "--config", writeTestFile(config), "--json", "--strict"];
    const { code, stdout } = await runCommand(check, ...args);
    return { code, ...JSON.parse(stdout) };
  }
  const config = { surface: "messages", method: "dispatcher", toolIndex: "none" };
  const [plain, misspelled] = [await runCheck(config), await runCheck({ ...config, upFront: ["get_weather", "gone"] })];
  expect(misspelled.promptTokens).toBeGreaterThan(plain.promptTokens);
  expect(plain.problems).not.toContainEqual(expect.objectContaining({ rule: "config-name" }));
  expect(misspelled.problems).toContainEqual(expect.objectContaining({ rule: "config-name", severity: "warning" }));
  expect(misspelled.code).toBe(1);
});
