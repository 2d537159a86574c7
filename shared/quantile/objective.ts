import { plusScaled } from '../numeric/vectors.ts';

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
export function quotaFor(rows: number, columns: number, variance: number): number {
  return 2 * rows * Math.sqrt(columns * variance) * (Math.sqrt(columns) + 2);
}
