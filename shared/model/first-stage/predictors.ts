import type { Predictor, Shifts } from './stage.ts';

/** Some rows' terms, and their categories in each variable that has shifts. */
export interface TermRows {
  /** Row-major, `columns` wide. The terms' columns come first. */
  readonly x: Float64Array;
  readonly columns: number;
  readonly rows: number;
  /** By the variable's place: each row's index among its categories, or -1 for one not seen in training. */
  readonly categories: Readonly<Record<number, Int32Array>>;
}

/** The part of a predictor that its coefficients give. */
export function termSums({ x, columns, rows }: TermRows, given: ArrayLike<number>): Float64Array {
  // The loop is several times as fast when it only ever meets one kind of array.
  const coefficients = given instanceof Float64Array ? given : new Float64Array(given);
  const sums = new Float64Array(rows);
  for (let i = 0; i < rows; i++) sums[i] = termSum(coefficients, x, i * columns);
  return sums;
}

/** On its own, as V8 keeps discarding the code that it compiles for this as an inner loop. */
function termSum(coefficients: Float64Array, x: Float64Array, start: number): number {
  let sum = 0;
  for (let j = 0; j < coefficients.length; j++) sum += coefficients[j] * x[start + j];
  return sum;
}

export function addShifts(sums: Float64Array, { categories }: TermRows, shifts: readonly Shifts[]): Float64Array {
  for (const { variable, values } of shifts) {
    const indices = categories[variable];
    for (let i = 0; i < sums.length; i++) if (indices[i] >= 0) sums[i] += values[indices[i]];
  }
  return sums;
}

export const predict = (rows: TermRows, { coefficients, shifts }: Predictor): Float64Array =>
  addShifts(termSums(rows, coefficients), rows, shifts);
