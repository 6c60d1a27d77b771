import { ASSUMPTION_RANGES } from "@/lib/core/cost/cost-settings";
import { LIMITS } from "@/lib/core/util/limits";
import { withLength } from "./conversation";
import type { DeferralChoice } from "./predict";
import { computePlanMetrics, isDeferralBeneficial, type PlanMetrics, type Scenario } from "./scenario";

/** The x-axis: catalog size in tools, or conversation length in non-search requests. */
export type CurveDimension = "size" | "length";

export interface CurvePoint {
  xValue: number;
  deferred: PlanMetrics;
  everyTool: PlanMetrics;
  isBeneficial: boolean;
}

export interface Curve {
  points: CurvePoint[];
  current: CurvePoint;
  /** The break-even point nearest to `current`: the first point after `isBeneficial` changes. */
  crossing?: CurvePoint;
}

const SIZES = [1, 10, 100, 1000, 10_000].flatMap((power) =>
  [1, 1.5, 2, 3, 5, 7].map((step) => Math.round(step * power)),
);
const LENGTH_SAMPLE_COUNT = 30;

/** Returns the x values to plot, and larger values at which to look for a crossing. */
function getSampleValues(
  plan: DeferralChoice,
  dimension: CurveDimension,
  current: number,
): [drawn: number[], beyond: number[]] {
  if (dimension === "length") {
    const step = Math.ceil((2 * current) / LENGTH_SAMPLE_COUNT);
    const drawn = Array.from({ length: LENGTH_SAMPLE_COUNT }, (_, index) => (index + 1) * step);
    return [
      [1, ...drawn],
      SIZES.filter(
        (requestCount) => requestCount > step * LENGTH_SAMPLE_COUNT && requestCount <= ASSUMPTION_RANGES.requests[1],
      ),
    ];
  }
  const minSize = plan.upFront.length + 1;
  const maxSize = Math.max(1000, 10 ** Math.ceil(Math.log10(2 * current)));
  const sizes = SIZES.filter((size) => size > minSize && size <= LIMITS.tools);
  return [[minSize, ...sizes.filter((size) => size <= maxSize)], sizes.filter((size) => size > maxSize)];
}

export function computeCurve(scenario: Scenario, plan: DeferralChoice, dimension: CurveDimension): Curve {
  const { profile, conversation, assumptions } = scenario;
  function computePoint(xValue: number): CurvePoint {
    const [varied, size] =
      dimension === "size"
        ? [scenario, xValue]
        : [{ ...scenario, conversation: withLength(conversation, xValue, assumptions.turnTokens) }, undefined];
    const deferred = computePlanMetrics(varied, plan, size);
    const everyTool = computePlanMetrics(varied, undefined, size);
    return { xValue, deferred, everyTool, isBeneficial: isDeferralBeneficial(deferred, everyTool) };
  }
  function bisectCrossing(low: CurvePoint, high: CurvePoint): CurvePoint {
    if (high.xValue - low.xValue <= 1) return high;
    const middle = computePoint(Math.floor((low.xValue + high.xValue) / 2));
    return middle.isBeneficial === low.isBeneficial ? bisectCrossing(middle, high) : bisectCrossing(low, middle);
  }
  const sortUniquePoints = (points: CurvePoint[]): CurvePoint[] =>
    [...new Map(points.map((point) => [point.xValue, point])).values()].sort((a, b) => a.xValue - b.xValue);

  const current = computePoint(dimension === "size" ? profile.tools.size : conversation.turns.length);
  const [drawn, beyond] = getSampleValues(plan, dimension, current.xValue);
  const points = sortUniquePoints([...drawn.map(computePoint), current]);
  if (!current.deferred.fits && !current.everyTool.fits) return { points, current };
  if (!points.some((point) => point.xValue >= current.xValue && point.isBeneficial)) {
    const further = beyond.map(computePoint);
    points.push(...further.slice(0, further.findIndex((point) => point.isBeneficial) + 1));
  }
  // A tool index that steps down as the catalog grows can make the lines cross more than once.
  const crossings = points.flatMap((point, index) => {
    const before = points[index - 1];
    return before && before.isBeneficial !== point.isBeneficial ? bisectCrossing(before, point) : [];
  });
  const below = crossings.findLast(({ xValue }) => xValue <= current.xValue);
  const above = crossings.find(({ xValue }) => xValue > current.xValue);
  const crossing = current.isBeneficial ? (below ?? above) : (above ?? below);
  return { points: sortUniquePoints(crossing ? [...points, crossing] : points), current, crossing };
}
