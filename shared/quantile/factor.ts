import { Arena } from '../numeric/arena.ts';
import { WASM } from '../numeric/factor.generated.ts';
import { type Span, spansOf } from '../numeric/matrix.ts';
import { LONG_SPAN_VALUES, spanRowsFor } from '../numeric/row-projector.ts';
import type { Design } from './whitening.ts';

// A factor is a span of columns of 0s and 1s, with at most one 1 in a row. A row with none is in category 0, the
// baseline, and one with a 1 in the factor's k-th column is in category k.

/** A factor of fewer columns is as quick to fit with the other columns. */
export const WIDE_FACTOR = 12;

/** So many rows show that most designs have no wide factor, and where most others have theirs. */
const FIRST_LOOK = 256;

/** A design without its factor's columns, and each row's category. */
export interface SplitDesign extends Design {
  readonly factor: Span;
  readonly categories: Int32Array;
}

/** A design that may have been split already. Reading a wide one again would take longer than fitting it. */
export interface FactorDesign extends Design {
  readonly split?: SplitDesign;
}

/** The design, split at the widest factor among its columns if that is wide. */
export function withWideFactor({ x, y, columns, weights }: Design): FactorDesign {
  const design = { x, y, columns, weights };
  if (columns < WIDE_FACTOR) return design;
  const likely = read({ ...design, y: y.subarray(0, FIRST_LOOK) }, { first: 0, count: 0 }).widest;
  if (likely.count < WIDE_FACTOR) return design;
  const { split, widest } = read(design, likely);
  if (widest.count < WIDE_FACTOR) return design;
  const isAsLikely = widest.first === likely.first && widest.count === likely.count;
  return { ...design, split: isAsLikely ? split : read(design, widest).split };
}

export const splitDesign = (design: FactorDesign, factor: Span): SplitDesign =>
  design.split ?? read(design, factor).split;

/** Splits a design as if it had this factor, and finds the widest that it does have. */
function read({ x, y, columns, weights }: Design, factor: Span): { split: SplitDesign; widest: Span } {
  const arena = Arena.borrow();
  const { split } = arena.kernel(WASM);
  const width = columns - factor.count;
  const most = spanRowsFor(columns, LONG_SPAN_VALUES);
  const [given, rest] = [columns, width].map((values) => arena.floats(most * values));
  const [starts, found] = [columns, most].map((length) => arena.allocate(Int32Array, length));
  const others = new Float64Array(y.length * width);
  const categories = new Int32Array(y.length);
  for (const { first, count } of spansOf(y.length, most)) {
    given.values.set(x.subarray(first * columns, (first + count) * columns));
    split(given.pointer, count, columns, factor.first, factor.count, starts.pointer, found.pointer, rest.pointer);
    others.set(rest.values.subarray(0, count * width), first * width);
    categories.set(found.values.subarray(0, count), first);
  }
  const widest = widestOf(starts.values);
  arena.release();
  return { split: { x: others, y, columns: width, weights, factor, categories }, widest };
}

function widestOf(starts: Int32Array): Span {
  let widest: Span = { first: 0, count: 0 };
  for (let j = 0, first = 0; j < starts.length; j++) {
    first = Math.max(first, starts[j]);
    if (j + 1 - first > widest.count) widest = { first, count: j + 1 - first };
  }
  return widest;
}

/** Each row, less its category's line of `means`. */
export function centredByCategory(
  { x, columns, categories }: SplitDesign,
  means: readonly (readonly number[])[],
): Float64Array {
  const centred = new Float64Array(x.length);
  for (let i = 0; i < categories.length; i++) {
    const mean = means[categories[i]];
    for (let j = 0; j < columns; j++) centred[i * columns + j] = x[i * columns + j] - mean[j];
  }
  return centred;
}
