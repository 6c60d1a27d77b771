import { expect, it } from "vitest";
import { formatReportJson, formatReportText, withBudget, type CheckReport } from "./check-report";

const report: CheckReport = { kind: "request", model: "m", surface: "chat", tools: [], problems: [], promptTokens: 20 };

it("never passes a budget on a token count that is known to be incomplete", () => {
  expect(withBudget({ ...report, uncounted: [] }, 500).problems).toEqual([]);
  const incompleteReport = withBudget({ ...report, uncounted: ["2 images"] }, 500);
  expect(incompleteReport.problems).toMatchObject([{ rule: "budget", severity: "error" }]);
  expect(formatReportText(incompleteReport)).toContain("estimated. Not counted: 2 images.");
  expect(JSON.parse(formatReportJson(incompleteReport)).uncounted).toEqual(["2 images"]);
});
