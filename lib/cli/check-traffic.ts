import {
  formatTrafficJson,
  formatTrafficText,
  listOmissions,
  withTrafficBudget,
  type BaselineResult,
} from "@/lib/cli/output/format-traffic-report";
import type { CatalogSource } from "@/lib/core/catalog/import/read-source";
import type { Problem } from "@/lib/core/diagnostics/problem";
import { compareTraffic, exceedsIncrease } from "@/lib/core/traffic/compare-traffic";
import { isIncomplete } from "@/lib/core/traffic/omissions";
import type { ExchangeOverrides } from "@/lib/core/traffic/read-exchange";
import { analyzeLog } from "@/lib/core/traffic/traffic-analysis";
import { readTraffic } from "./read-traffic";

interface TrafficCheckOptions extends ExchangeOverrides {
  budget?: number;
  baselinePaths?: string[];
  maxIncreasePercent: number;
  json?: boolean;
}

/** `sources` holds the contents of `paths`, if already read. `exitCode` does not account for `problems`. */
export async function checkTraffic(
  paths: string[],
  sources: CatalogSource[] | undefined,
  options: TrafficCheckOptions,
): Promise<{ output: string; problems: Problem[]; exitCode: number }> {
  const { budget, baselinePaths, maxIncreasePercent, json } = options;
  const { report } = await analyzeLog(await readTraffic(paths, sources), options);
  let baseline: BaselineResult | undefined;
  if (baselinePaths) {
    const before = (await analyzeLog(await readTraffic(baselinePaths), options)).report;
    const comparison = compareTraffic(before, report);
    baseline = {
      report: before,
      comparison,
      maxIncreasePercent,
      exceeded: exceedsIncrease(comparison, maxIncreasePercent),
    };
  }
  const checked = withTrafficBudget(report, budget);
  return {
    output: (json ? formatTrafficJson : formatTrafficText)(checked, baseline),
    problems: checked.findings,
    exitCode: isIncomplete(listOmissions(report, baseline)) ? 2 : Number(baseline?.exceeded ?? false),
  };
}
