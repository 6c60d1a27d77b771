import { mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "vitest";
import { executeCommand } from "@/lib/cli/commands/check-command";
import { readFiles } from "@/lib/features/record/traffic-jobs";
import { runCommand } from "./run-command";

const listProblems = ({ requests }) =>
  requests.map(({ problems }) =>
    problems.map(({ rule, severity, message, tokens, costUsd }) => [rule, severity, message, tokens, costUsd]),
  );

/** Reads the log `text` with the Record page's job and with `check --strict`, and asserts that they agree. */
export async function checkLog(text) {
  using directory = mkdtempDisposableSync(join(tmpdir(), "deferlab-log-"));
  const path = join(directory.path, "log.jsonl");
  writeFileSync(path, text);
  const { code, stdout } = await runCommand(executeCommand, path, "--json", "--strict");
  const [output, { value: report }] = [JSON.parse(stdout), await readFiles("key", [new File([text], path)])];
  expect(listProblems(output)).toEqual(listProblems(report));
  expect(output.summary).toEqual({ ...report.summary, costUsd: report.summary.costUsd ?? null });
  expect(output.omissions).toMatchObject(JSON.parse(JSON.stringify(report.omissions)));
  return { code, report };
}
