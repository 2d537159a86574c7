import { TRANSFORMS } from '../../config/transforms.ts';
import { ascending, surveyOf } from '../../numeric/column-sweeps.ts';
import { norm, plusScaled } from '../../numeric/vectors.ts';
import { LARGEST_VALUE } from '../../quantile/whitening.ts';
import { valuesOf } from '../encoding/cells.ts';
import { transformed } from '../encoding/encoder.ts';
import type { Encoding } from '../encoding/encoding.ts';
import type { Observations } from '../encoding/observations.ts';

/** A wild value lies beyond a gap this many times as wide as the range of all the other values, */
const GAP = 20;
/** and it and its like have this many times the others' sum of squares. */
const SPREAD = 9;

/** How many values can be wild: 1% of those that differ from the median, or up to five in a small book. */
const few = (varying: number): number => Math.floor(Math.min(Math.max(0.01 * varying, 5), 0.1 * varying));

/** `rows` is the size of the book that the ascending sample stands for. */
function limitsOf(sorted: Float64Array, rows: number): [number, number] | undefined {
  const centre = sorted[sorted.length >> 1];
  const offsets = plusScaled(sorted, -1, new Float64Array(sorted.length).fill(centre));
  const spare = few(sorted.length - surveyOf(offsets).zeros);
  const squaresOf = (first: number, last: number): number => norm(offsets.subarray(first, last + 1)) ** 2;
  let [low, high] = [spare, sorted.length - 1 - spare];
  // The bulk grows from the middle for as long as the next value on either side is near enough.
  for (let before = -1; before !== high - low;) {
    before = high - low;
    const reach = GAP * (sorted[high] - sorted[low]);
    while (high + 1 < sorted.length && sorted[high + 1] - sorted[high] <= reach) high++;
    while (low > 0 && sorted[low] - sorted[low - 1] <= reach) low--;
  }
  const bulk = squaresOf(low, high);
  const isWild = squaresOf(0, sorted.length - 1) - bulk >= SPREAD * bulk;
  if (!isWild) [low, high] = [0, sorted.length - 1];
  const gap = GAP * (sorted[high] - sorted[low]);
  if (gap === 0) return undefined;
  // Where the sample has no wild value, a limit is as far out as a single one would have to be.
  const alone = Math.sqrt((SPREAD * squaresOf(low, high) * rows) / sorted.length);
  return [
    low > 0 ? sorted[low] - gap : Math.min(sorted[low] - gap, centre - alone),
    high + 1 < sorted.length ? sorted[high] + gap : Math.max(sorted[high] + gap, centre + alone),
  ];
}

/** For each variable, the limits outside which a value is wild, judged after its transform. */
export function wildLimits(
  { variables }: Encoding,
  { covariates }: Observations,
  rows: number,
): ([number, number] | undefined)[] {
  return variables.map(({ kind, transform }, k) => {
    if (kind !== 'number') return undefined;
    const limits = limitsOf(ascending(transformed(valuesOf(covariates[k]), transform)), rows);
    const given = (value: number): number =>
      Math.min(Math.max(TRANSFORMS[transform].invert(value), -LARGEST_VALUE), LARGEST_VALUE);
    return limits && [given(limits[0]), given(limits[1])];
  });
}
