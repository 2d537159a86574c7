import { countUpTo, quantileOfSorted } from '../numeric/order-statistics.ts';
import { rowsWhere, takeRows } from './sampling.ts';
import { kolmogorovSmirnov, present, tally } from './summaries.ts';
import { columnOf, LEAST_GROUP, type Table } from './table.ts';

/** A rising function of a blended value. `chance`, uniform on (0, 1), shares out ties. */
export type Stretch = (value: number, chance: number) => number;

/** A column that blending leaves within this Kolmogorov-Smirnov distance of the source is left as blended. */
const MOST_DRIFT = 0.02;
const MOST_KNOTS = 200;

/**
 * Blending pulls a column towards its middle. Given trial `blends` and the `parents` that they were made from, this
 * gives the function that takes the quantiles of the values that moved back to their parents'.
 */
export function stretchOf(parents: Table, blends: Table, j: number, chances: Float64Array): Stretch | undefined {
  const [before, after] = [columnOf(parents, j), columnOf(blends, j)];
  if (kolmogorovSmirnov(present(before).sort(), present(after).sort()) <= MOST_DRIFT) return undefined;
  const { distinct } = tally(before);
  const step = distinct.reduce((least, value, i) => Math.min(least, value - distinct[i - 1] || least), Infinity);
  const untied: Stretch = (value, chance) => value + (chance - 0.5) * step;
  const moved = rowsWhere(parents.rows, (row) => Math.abs(after[row] - before[row]) > 0);
  const from = Float64Array.from(moved, (row) => untied(after[row], chances[row])).sort();
  const to = takeRows(before, 1, moved).sort();
  // Knots stay clear of the few most extreme rows, so that no one's extreme is brought back.
  const knots = Math.min(MOST_KNOTS, Math.floor(moved.length / LEAST_GROUP));
  if (knots < 2 || distinct.length < 2) return undefined;
  const [xs, ys] = [from, to].map((sorted) =>
    Float64Array.from({ length: knots + 1 }, (_, k) => quantileOfSorted(sorted, k / knots)),
  );
  [ys[0], ys[knots]] = [
    Math.max(Math.min(xs[0], ys[1]), to[0]),
    Math.min(Math.max(xs[knots], ys[knots - 1]), ys[knots]),
  ];
  return (value, chance) => {
    const x = untied(value, chance);
    const above = countUpTo(xs, x);
    if (above === 0) return Math.min(value, ys[0]);
    if (above > knots) return Math.max(value, ys[knots]);
    return ys[above - 1] + ((x - xs[above - 1]) / (xs[above] - xs[above - 1])) * (ys[above] - ys[above - 1]);
  };
}
