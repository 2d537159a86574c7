import type { Span } from '../numeric/matrix.ts';
import { SplitDesign } from './split-design.ts';
import type { Design } from './whitening.ts';

// A factor is a span of columns of 0s and 1s, with at most one 1 in a row. A row with none is in category 0, the
// baseline, and one with a 1 in the factor's k-th column is in category k.

/** A factor of fewer columns is as quick to fit with the other columns. */
export const WIDE_FACTOR = 12;

/** So many rows show that most designs have no wide factor, and where most others have theirs. */
const FIRST_LOOK = 256;

/** A design that may have been split already. Reading a wide one again would take longer than fitting it. */
export interface FactorDesign extends Design {
  readonly split?: SplitDesign;
}

/** The design, split at the widest factor among its columns if that is wide. The split is the caller's to release. */
export function withWideFactor({ x, y, columns, weights }: Design): FactorDesign {
  const design = { x, y, columns, weights };
  if (columns < WIDE_FACTOR) return design;
  const look = new SplitDesign({ x, y: y.subarray(0, FIRST_LOOK), columns }, { first: 0, count: 0 });
  let factor = widestOf(look.starts);
  look.release();
  // More rows can only narrow a factor, so a second reading is the last.
  while (factor.count >= WIDE_FACTOR) {
    const split = new SplitDesign(design, factor);
    factor = widestOf(split.starts);
    if (factor.first === split.factor.first && factor.count === split.factor.count) return { ...design, split };
    split.release();
  }
  return design;
}

/** Lends `use` the design, split at a factor. */
export function usingSplit<Result>(design: FactorDesign, factor: Span, use: (split: SplitDesign) => Result): Result {
  const split = design.split ?? new SplitDesign(design, factor);
  const result = use(split);
  if (split !== design.split) split.release();
  return result;
}

function widestOf(starts: Int32Array): Span {
  let widest: Span = { first: 0, count: 0 };
  for (let j = 0, first = 0; j < starts.length; j++) {
    first = Math.max(first, starts[j]);
    if (j + 1 - first > widest.count) widest = { first, count: j + 1 - first };
  }
  return widest;
}
