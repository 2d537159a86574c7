import { plusScaled } from '../numeric/vectors.ts';
import type { Shape } from './rows.ts';

/** `linear'b + sum w max(x'b - y, 0)`, with rows that were below when added counted in `linear` already. */
export interface Objective {
  readonly linear: Float64Array;
  /** An edge that falls by less than this per unit of length is flat. */
  readonly flatness: number;
}

const TILT = 1e-6;
const FLATNESS = 1e-9;

/** The pinball loss at a level, for `rows` rows whose `sum w x` is `total`. */
export function pinballObjective(level: number, rows: number, total: Float64Array, tilt: ArrayLike<number>): Objective {
  // With under one row expected beyond the level, all slopes shrink, and the tilt must stay small beside them.
  const unit = Math.min(1, rows * level, rows * (1 - level));
  const pull = total.map((value) => -level * value);
  return { linear: plusScaled(pull, TILT * unit, tilt), flatness: FLATNESS * unit };
}

/**
 * How many rows a band needs to hold the optimum, when the guess is off as a fit of `variance` per column would be,
 * counted in levels squared: `level (1 - level) / m` for a fit on m rows.
 */
export function quotaFor(rows: number, { columns, indicators }: Shape, variance: number): number {
  // Of a factor's columns only the furthest off counts, and that is about four standard errors off.
  const reach = Math.sqrt(columns - indicators.length + Math.min(indicators.length, 16)) + 2;
  return 2 * rows * Math.sqrt(columns * variance) * reach;
}
