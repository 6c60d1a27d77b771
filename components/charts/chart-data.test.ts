import * as fc from "fast-check";
import { expect, test } from "vitest";
import { computeExtent, groupIntoColumns } from "./chart-data";

const bar = fc.record({
  parts: fc.array(fc.integer({ min: -50, max: 1000 }), { maxLength: 4 }),
  baseline: fc.option(fc.record({ value: fc.nat(5000) }), { nil: undefined }),
});

test("columns cover every bar once, respect maxColumns, and preserve the maximum values", async () => {
  const property = fc.property(
    fc.array(bar, { minLength: 1, size: "large" }),
    fc.integer({ min: 1, max: 60 }),
    (bars, maxColumns) => {
      const columns = groupIntoColumns(bars, maxColumns);
      expect(columns).toHaveLength(Math.min(bars.length, maxColumns));
      expect(columns.flatMap(({ from, to }) => bars.slice(from, to))).toEqual(bars);
      const getMaxExtent = (all) => Math.max(...all.map(({ parts }) => computeExtent(parts)));
      expect(getMaxExtent(columns)).toBe(getMaxExtent(bars));
      expect(Math.max(...columns.map(({ baseline }) => baseline ?? 0))).toBe(
        Math.max(...bars.map(({ baseline }) => baseline?.value ?? 0)),
      );
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 40 });
});
