import type { Floats } from '../numeric/arena.ts';
import { GramSum } from '../numeric/gram-sum.ts';
import { RowSum, type Span } from '../numeric/matrix.ts';
import { joinArrays } from '../numeric/vectors.ts';
import { type Rows, rowsKernel, type Shape } from './rows.ts';

/** The sum of `weight * z z'` over whitened rows, in which a factor's zeros cost nothing. */
export class RowGram {
  private readonly categories: number;
  private readonly others: GramSum;
  /** For each category, its column's products with itself and with the other columns, and one entry to spare. */
  private readonly byCategory: RowSum;

  /** For rows of this shape, in this arena. */
  constructor({ arena, x, indicators }: Rows) {
    this.categories = indicators.length;
    this.others = new GramSum(x.width, arena);
    this.byCategory = new RowSum(arena, indicators.length * (x.width + 2));
  }

  /** `weights` has one for each row of the span. */
  add(rows: Rows, span: Span, weights: Floats): void {
    const { high, low } = this.byCategory;
    this.others.addRows(rows.x, span, weights.pointer);
    if (this.categories > 0)
      rowsKernel(rows.arena).addCategorySquares(
        rows.pointer,
        span.first,
        span.count,
        weights.pointer,
        high.pointer,
        low.pointer,
      );
  }

  /** Only the entries that can differ from 0, which `wholeGram` lays out. */
  totals(): Float64Array {
    return joinArrays(Float64Array, [this.byCategory.value(), this.others.value()]);
  }
}

/** The totals of a `RowGram`, times `factor`, as a row-major and symmetric matrix. */
export function wholeGram(totals: Float64Array, { columns, indicators }: Shape, factor: number): number[] {
  const categories = indicators.length;
  const width = columns - categories;
  const whole = Array<number>(columns * columns).fill(0);
  const set = (i: number, j: number, at: number): void => {
    whole[i * columns + j] = whole[j * columns + i] = factor * totals[at];
  };
  for (let k = 0; k < categories; k++) {
    set(k, k, k * (width + 2));
    for (let j = 0; j < width; j++) set(k, categories + j, k * (width + 2) + 1 + j);
  }
  for (let i = 0; i < width; i++)
    for (let j = 0; j <= i; j++) set(categories + i, categories + j, categories * (width + 2) + i * width + j);
  return whole;
}
