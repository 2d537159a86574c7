import type { Floats } from '../numeric/arena.ts';
import { GramSum } from '../numeric/gram-sum.ts';
import { RowSum, type Span } from '../numeric/matrix.ts';
import { type Rows, rowsKernel } from './rows.ts';

/** The sum of `weight * z z'` over whitened rows, in which a factor's zeros cost nothing. */
export class RowGram {
  private readonly categories: number;
  private readonly width: number;
  private readonly others: GramSum;
  /** For each category, its column's products with itself and with the other columns, and one entry to spare. */
  private readonly byCategory: RowSum;

  /** For rows of this shape, in this arena. */
  constructor({ arena, x, indicators }: Rows) {
    this.categories = indicators.length;
    this.width = x.width;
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

  /** Row-major and symmetric. */
  value(): Float64Array {
    const { categories, width } = this;
    const size = categories + width;
    const [others, byCategory] = [this.others.value(), this.byCategory.value()];
    const whole = new Float64Array(size * size);
    for (let k = 0; k < categories; k++) {
      const line = byCategory.subarray(k * (width + 2));
      whole[k * size + k] = line[0];
      for (let j = 0; j < width; j++)
        whole[k * size + categories + j] = whole[(categories + j) * size + k] = line[1 + j];
    }
    for (let j = 0; j < width; j++)
      whole.set(others.subarray(j * width, (j + 1) * width), (categories + j) * size + categories);
    return whole;
  }
}
