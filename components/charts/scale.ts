export interface Scale {
  toCoordinate(value: number): number;
  ticks: number[];
}

/** A scale from 0 to `maxValue`, with about `count` ticks at round values. */
export function createLinearScale(maxValue: number, [from, to]: [number, number], count: number): Scale {
  const end = maxValue > 0 ? maxValue : 1;
  const rawStep = end / Math.max(1, count);
  const power = 10 ** Math.floor(Math.log10(rawStep));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rawStep) ?? 10);
  return {
    toCoordinate: (value) => from + (value / end) * (to - from),
    ticks: Array.from({ length: Math.floor(end / step + 1e-9) + 1 }, (_, index) => index * step),
  };
}

/** A scale over the positive `values`, with a tick at each power of ten. */
export function createLogScale(values: number[], [from, to]: [number, number]): Scale {
  const logs = values.filter((value) => value > 0).map(Math.log10);
  const minExponent = logs.length > 0 ? Math.floor(Math.min(...logs)) : 0;
  const maxExponent = Math.max(minExponent + 1, ...logs);
  return {
    toCoordinate: (value) =>
      from + (Math.max(0, Math.log10(value) - minExponent) / (maxExponent - minExponent)) * (to - from),
    ticks: Array.from(
      { length: Math.floor(maxExponent - minExponent + 1e-9) + 1 },
      (_, index) => 10 ** (minExponent + index),
    ),
  };
}

/** An estimate, because charts are also rendered to strings, where text cannot be measured. */
export function estimateTextWidth(text: string, size = 11): number {
  return (text.length - 0.45 * (text.match(/[ .,()iljtfr]/g)?.length ?? 0)) * size * 0.61;
}
