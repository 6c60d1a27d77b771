import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { formatBytes, formatDuration, formatPlural } from "@/lib/core/util/numbers";
import { measureTime, type Benchmark } from "./benchmark";
import { writeLongRecording } from "./long-recording";
import { createTabUsage } from "./tab-usage";
import { withBrowser } from "./with-browser";

/** Measures the time from choosing a long recording on the Record page until its problems are listed. */
export const benchmark: Benchmark = async ({ createTools, reportResult }) => {
  const { text, requests, sent } = writeLongRecording(createTools(150));
  const directory = mkdtempSync(join(tmpdir(), "deferlab-bench-"));
  const file = join(directory, "recording.jsonl");
  writeFileSync(file, text);
  await withBrowser((withPage, url) =>
    withPage(async (page) => {
      await page.goto(`${url}/record`);
      const usage = await createTabUsage(page);
      const before = await usage.getCpuTimeWhenIdle();
      const elapsed = await measureTime(async () => {
        await page.locator("input[type=file]").setInputFiles(file);
        await page.locator("section[aria-label=Findings] h3").first().waitFor();
      });
      await page.locator(`p:has-text("${formatPlural(requests, "request")} in 50 conversations")`).waitFor();
      const what = `${formatPlural(requests, "request")}, ${(sent / 1e9).toFixed(1)} GB sent`;
      const cpuMilliseconds = (await usage.getCpuTimeWhenIdle()) - before;
      reportResult({
        what: `List ${what}`,
        value: `${formatDuration(elapsed)} (${formatDuration(cpuMilliseconds)} of processor time)`,
        target: "3 s",
        met: elapsed <= 3000,
      });
      const peak = usage.getPeakBytes();
      if (peak)
        reportResult({ what: "The tab's peak memory", value: formatBytes(peak), target: "600 MB", met: peak < 600e6 });
    }, true),
  ).finally(() => rmSync(directory, { recursive: true }));
};
