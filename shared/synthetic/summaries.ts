import { countUpTo } from '../numeric/order-statistics.ts';
import { present, sum } from '../numeric/vectors.ts';

export const mean = (values: Float64Array): number => sum(values) / values.length;

export const missingShare = (values: Float64Array): number => 1 - present(values).length / values.length;

/** The mean and standard deviation of the values present. The deviation of a constant is exactly 0. */
export function moments(values: Float64Array): { centre: number; spread: number } {
  const known = present(values);
  if (known.every((value) => value === known[0])) return { centre: known[0] ?? 0, spread: 0 };
  const centre = mean(known);
  let squares = 0;
  for (let i = 0; i < known.length; i++) squares += (known[i] - centre) ** 2;
  return { centre, spread: Math.sqrt(squares / known.length) };
}

/** The distinct values present, ascending, and how often each occurs. */
export function tally(values: Float64Array): { distinct: Float64Array; counts: Float64Array } {
  const sorted = present(values).sort();
  const counts = new Float64Array(sorted.length);
  let size = 0;
  for (let i = 0; i < sorted.length; i++) {
    if (size === 0 || sorted[i] !== sorted[size - 1]) sorted[size++] = sorted[i];
    counts[size - 1]++;
  }
  return { distinct: sorted.subarray(0, size), counts: counts.subarray(0, size) };
}

/** Both must be ascending. */
export function kolmogorovSmirnov(a: Float64Array, b: Float64Array): number {
  let [i, k, distance] = [0, 0, 0];
  while (i < a.length && k < b.length) {
    const value = Math.min(a[i], b[k]);
    while (a[i] === value) i++;
    while (b[k] === value) k++;
    distance = Math.max(distance, Math.abs(i / a.length - k / b.length));
  }
  return distance;
}

/** For each value, the share of the `others` that are lower, ties counting half. Missing values stay so. */
export function midRanks(values: Float64Array, others = values): Float64Array {
  const { distinct, counts } = tally(others);
  const below = new Float64Array(distinct.length + 1);
  for (let i = 0; i < distinct.length; i++) below[i + 1] = below[i] + counts[i];
  return values.map((value) => {
    const upTo = countUpTo(distinct, value);
    const ties = distinct[upTo - 1] === value ? counts[upTo - 1] : 0;
    return Number.isNaN(value) ? value : (below[upTo] - ties / 2) / below[distinct.length];
  });
}

/** Whether values only rise or only fall, or whether labels each come in one run, as bands do. */
export function isPlainCurve(ys: Float64Array, areLabels: boolean): boolean {
  const changes = ys
    .slice(1)
    .map((y, i) => (Object.is(y, ys[i]) ? 0 : Math.sign(y - ys[i]) || 2))
    .filter(Boolean);
  return changes.every((change) => change === changes[0]) || (areLabels && changes.length < new Set(ys).size);
}
