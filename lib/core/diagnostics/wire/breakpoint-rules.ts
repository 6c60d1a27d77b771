import type { CheckContext, DetectedProblem } from "@/lib/core/diagnostics/rules";
import { createSplice } from "@/lib/core/json/rewrites";
import { removeValue, setValue } from "@/lib/core/json/splice";
import type { JsonPath } from "@/lib/core/json/value";
import { readBodyBreakpoints, type Breakpoint } from "@/lib/core/surfaces/messages/messages-options";

const MAX_BREAKPOINTS = 4;

const toControlPath = ({ path }: Breakpoint): JsonPath => [...path, "cache_control"];

function* findCountProblem(marked: Breakpoint[], count: number): Generator<DetectedProblem> {
  const surplus = marked.slice(0, Math.max(0, count - MAX_BREAKPOINTS)).map(toControlPath);
  if (!surplus[0]) return;
  yield {
    rule: "too-many-breakpoints",
    path: surplus[0],
    message: `There are ${count} cache breakpoints, and Anthropic takes ${MAX_BREAKPOINTS}.`,
    fix: {
      label: `Keep the last ${MAX_BREAKPOINTS}`,
      splice: createSplice([], (text) => surplus.reduce(removeValue, text)),
    },
  };
}

function* findOrderProblem(breakpoints: Breakpoint[]): Generator<DetectedProblem> {
  const lastHourIndex = breakpoints.findLastIndex(({ hour }) => hour);
  const earlyPaths = breakpoints.filter(({ hour }, index) => !hour && index < lastHourIndex).map(toControlPath);
  if (!earlyPaths[0]) return;
  const setHourTtl = (text: string, path: JsonPath): string => setValue(text, path, { type: "ephemeral", ttl: "1h" });
  yield {
    rule: "ttl-order",
    path: earlyPaths[0],
    message: "A five-minute cache breakpoint comes before a one-hour one. The longer TTL must come first.",
    fix: { label: 'Set its ttl to "1h"', splice: createSplice([], (text) => earlyPaths.reduce(setHourTtl, text)) },
  };
}

export function* findBreakpointProblems({ body, view }: CheckContext): Generator<DetectedProblem> {
  const breakpoints = [
    ...view.tools
      .filter(({ cacheControl, deferred }) => cacheControl && !deferred)
      .map(({ path, cachesForHour = false }) => ({ path, hour: cachesForHour })),
    ...readBodyBreakpoints(body),
  ];
  const marked = breakpoints.filter(({ path }) => path.length > 0);
  // A top-level cache_control marks the last block, so it counts as a breakpoint unless that block is already marked.
  const isLastMarked = marked.at(-1)?.path.join() === view.items.at(-1)?.path.join();
  yield* findCountProblem(marked, (isLastMarked ? marked : breakpoints).length);
  yield* findOrderProblem(breakpoints);
}
