import type { Span } from '../numeric/matrix.ts';
import type { Design } from './whitening.ts';

// A factor is a span of columns of 0s and 1s, with at most one 1 in a row. A row with none is in category 0, the
// baseline, and one with a 1 in the factor's k-th column is in category k.

/** A factor of fewer columns is as quick to fit with the other columns. */
export const WIDE_FACTOR = 12;

/** So many rows show that most designs have no wide factor. */
const FIRST_LOOK = 256;

/** The widest factor among a design's columns, if it is wide. */
export function wideFactorIn({ x, y, columns }: Design): Span | undefined {
  const starts = new Int32Array(columns);
  let widest: Span = { first: 0, count: 0 };
  for (const rows of [Math.min(FIRST_LOOK, y.length), y.length]) {
    for (let i = 0; i < rows; i++) raiseStarts(starts, x, i * columns);
    widest = { first: 0, count: 0 };
    for (let j = 0, first = 0; j < columns; j++) {
      first = Math.max(first, starts[j]);
      if (j + 1 - first > widest.count) widest = { first, count: j + 1 - first };
    }
    if (widest.count < WIDE_FACTOR) return undefined;
  }
  return widest;
}

/** For each column, `starts` has the earliest at which a factor that holds it could start. One more row is heeded. */
function raiseStarts(starts: Int32Array, x: Float64Array, at: number): void {
  for (let j = 0, afterLast = 0; j < starts.length; j++) {
    if (x[at + j] === 0) continue;
    starts[j] = Math.max(starts[j], x[at + j] === 1 ? afterLast : j + 1);
    afterLast = j + 1;
  }
}

/** A design without its factor's columns, and each row's category. */
export interface SplitDesign extends Design {
  readonly categories: Int32Array;
}

export function splitDesign({ x, y, columns, weights }: Design, factor: Span): SplitDesign {
  const width = columns - factor.count;
  const others = new Float64Array(y.length * width);
  const categories = new Int32Array(y.length);
  for (let i = 0; i < y.length; i++) categories[i] = splitRow(x, i * columns, factor, others, i * width, width);
  return { x: others, y, columns: width, weights, categories };
}

function splitRow(
  x: Float64Array,
  from: number,
  { first, count }: Span,
  out: Float64Array,
  to: number,
  width: number,
): number {
  for (let j = 0; j < width; j++) out[to + j] = x[from + (j < first ? j : j + count)];
  for (let k = 0; k < count; k++) if (x[from + first + k] !== 0) return k + 1;
  return 0;
}

/** Takes from each row its category's line of `means`. */
export function centreByCategory({ x, columns, categories }: SplitDesign, means: readonly (readonly number[])[]): void {
  for (let i = 0; i < categories.length; i++) {
    const mean = means[categories[i]];
    for (let j = 0; j < columns; j++) x[i * columns + j] -= mean[j];
  }
}
