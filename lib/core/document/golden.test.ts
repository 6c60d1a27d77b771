import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { hashText } from "@/lib/core/util/ids";
import { readFile, writeFile } from "./file-codec";
import { upgradeStored } from "./format-1/upgrade";
import { loadFrozenText, readLink } from "./link/link-codec";
import { fromStoredForm } from "./stored-form";
import { getRequestTexts } from "./testing/requests";

// Users have links, files and saved work in these formats. If a test here fails, fix the code, not a released file.

const readGoldenFile = (name, version) =>
  readFileSync(new URL(`golden/format-${version}.${name}`, import.meta.url), "utf8");
const computeSha256 = (content) => createHash("sha256").update(content).digest("hex").slice(0, 16);

test.each([
  [1, ["7fe767640f4826b7", "523c1cb8fc7cdd26", "fa9498a16a86aac7", "4b0dfdf7a155fc0f"]],
  [2, ["f25f8085f159c1e7", "eed9e6396f286003", "e2000682357d71ba", "344c446707b02e21"]],
])("format %i's golden files and frozen text are as they were released", async (version, hashes) => {
  const files = ["deferlab.json", "link.txt", "stored.json"].map((name) =>
    readGoldenFile(name, version).replaceAll("\r\n", "\n"),
  );
  expect([...files, await loadFrozenText(version)].map(computeSha256)).toEqual(hashes);
});

describe.each([
  [1, upgradeStored],
  [2, fromStoredForm],
  [3, fromStoredForm],
])("format %i's golden", (version, readStored) => {
  const playground = readFile(readGoldenFile("deferlab.json", version)).value;

  test("link opens as the same playground as its file", async () => {
    expect(await readLink(readGoldenFile("link.txt", version))).toEqual({ ok: true, value: playground });
  });

  test("saved work opens as the same playground as its file", () => {
    const { fields, parts } = JSON.parse(readGoldenFile("stored.json", version));
    expect(readStored({ fields, parts: { ...parts, ...playground.texts } }, playground)).toEqual(playground);
  });
});

test.each([2, 3])("format %i's golden file opens with every field", (version) => {
  const file = readGoldenFile("deferlab.json", version);
  expect(JSON.parse(writeFile(readFile(file).value).value)).toEqual({ ...JSON.parse(file), version: 3 });
});

test("the manual's script prints a request as it was sent", () => {
  const manual = readFileSync(new URL("../../../docs/file-format.md", import.meta.url), "utf8");
  const [, script, path, turn] = /node -e '([^']+)' (\S+) (\d+)/.exec(manual);
  const playground = readFile(readFileSync(path, "utf8")).value;
  const printed = execFileSync(process.execPath, ["-e", script, path, turn], { encoding: "utf8", env: {} });
  expect(printed).toBe(getRequestTexts(playground, playground.runs[0])[turn - 1]);
});

test("a text longer than any in those files keeps its id", () => {
  expect(hashText('{"name":"天气"},\n'.repeat(100_000))).toBe("0syldhx02nya20");
});
