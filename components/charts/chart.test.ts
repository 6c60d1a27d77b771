import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { createTokenAxis } from "./chart-data";
import { Chart } from "./chart-frame";

test("many turns become columns, and as many named bars keep their labels", () => {
  const bars = Array.from({ length: 13 }, (_, index) => ({
    label: `Model ${index}`,
    parts: [index],
    text: `${index}`,
  }));
  const renderChart = (named) => {
    const [series, table] = [[{ label: "All", color: "red" }], { columns: [], rows: [] }];
    const data = {
      kind: "bars" as const,
      title: "",
      source: "",
      axis: createTokenAxis("Tokens"),
      series,
      table,
      bars,
      named,
    };
    return renderToStaticMarkup(createElement(Chart, { data, width: 600 }));
  };
  expect(renderChart(false)).toContain(">Turn<");
  expect(renderChart(true)).not.toContain(">Turn<");
  expect(renderChart(true)).toContain(">Model 3<");
});
