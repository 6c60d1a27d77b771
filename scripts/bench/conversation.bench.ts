import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { DEFERLAB_COMMAND, getCleanEnvironment } from "@/e2e/start-app";
import { formatCount, formatDuration, formatPlural } from "@/lib/core/util/numbers";
import { measureMedianTime, measureTime, ROUNDS, type Benchmark } from "./benchmark";
import { writeLongRecording } from "./long-recording";
import { withBrowser } from "./with-browser";

const TURN_COUNTS = [185, 1850] as const;
const MAX_MILLISECONDS = 3000;
const MAX_GROWTH = 12;

/** Measures how the time to check and to list one conversation grows with its length. */
export const benchmark: Benchmark = async ({ createTools, reportResult }) => {
  const directory = mkdtempSync(join(tmpdir(), "deferlab-bench-"));
  const getPath = (turnCount: number): string => join(directory, `${turnCount}.jsonl`);
  for (const turnCount of TURN_COUNTS) {
    const { text } = writeLongRecording(createTools(6), { conversationCount: 1, turnCount, wordCount: 5 });
    writeFileSync(getPath(turnCount), text);
  }

  async function reportGrowth(what: string, measure: (turnCount: number) => Promise<number>): Promise<void> {
    const [shortTime, longTime] = [await measure(TURN_COUNTS[0]), await measure(TURN_COUNTS[1])];
    reportResult({
      what: `${what} one conversation of ${formatCount(TURN_COUNTS[1])} turns`,
      value: formatDuration(longTime),
      target: formatDuration(MAX_MILLISECONDS),
      met: longTime <= MAX_MILLISECONDS,
    });
    reportResult({
      what: `${what} it, against ${TURN_COUNTS[0]} turns`,
      value: `${(longTime / shortTime).toFixed(1)} times`,
      target: `${MAX_GROWTH} times`,
      met: longTime <= MAX_GROWTH * shortTime,
    });
  }

  try {
    const [program = "", ...args] = DEFERLAB_COMMAND;
    await reportGrowth("Check", (turnCount) =>
      measureMedianTime(ROUNDS, () =>
        promisify(execFile)(program, [...args, "check", getPath(turnCount)], { env: getCleanEnvironment() }),
      ),
    );
    await withBrowser((withPage, url) =>
      reportGrowth("List", async (turnCount) => {
        let elapsed = NaN;
        await withPage(async (page) => {
          await page.goto(`${url}/record`, { waitUntil: "networkidle" });
          elapsed = await measureTime(async () => {
            await page.locator("input[type=file]").first().setInputFiles(getPath(turnCount));
            await page.locator(`p:has-text("${formatPlural(turnCount, "request")} in 1 conversation")`).waitFor();
          });
        });
        return elapsed;
      }),
    );
  } finally {
    rmSync(directory, { recursive: true });
  }
};
