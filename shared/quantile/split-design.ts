import { Arena, type Floats, type Slab } from '../numeric/arena.ts';
import { type Kernel, WASM } from '../numeric/factor.generated.ts';
import { type Span, spansOf } from '../numeric/matrix.ts';
import { LONG_SPAN_VALUES, spanRowsFor } from '../numeric/row-projector.ts';
import type { Design } from './whitening.ts';

/** For each category, the means of the other columns. */
export type CategoryMeans = readonly (readonly number[])[];

/** A design without the columns that are taken to be a factor, and with each row's category. It must be released. */
export class SplitDesign implements Design {
  readonly y: Float64Array;
  readonly columns: number;
  readonly weights?: Float64Array;
  readonly factor: Span;
  /** For each of the whole design's columns, the earliest at which a factor that holds it could start. */
  readonly starts: Int32Array;
  private readonly arena: Arena;
  private readonly kernel: Kernel;
  private readonly others: Floats;
  private readonly categories: Slab<Int32Array>;
  /** Room for a line of the other columns for each category, and for each row. */
  private readonly means: Floats;
  private readonly out: Floats;

  constructor({ x, y, columns: all, weights }: Design, factor: Span) {
    const [rows, columns] = [y.length, all - factor.count];
    const arena = Arena.borrow(16 * rows * (columns + 1));
    this.y = y;
    this.columns = columns;
    this.weights = weights;
    this.factor = factor;
    this.arena = arena;
    this.kernel = arena.kernel(WASM);
    this.others = arena.floats(rows * columns);
    this.categories = arena.allocate(Int32Array, rows);
    this.means = arena.floats((factor.count + 1) * columns);
    this.out = arena.floats(rows * columns);
    const spanRows = spanRowsFor(all, LONG_SPAN_VALUES);
    const given = arena.floats(spanRows * all);
    const starts = arena.allocate(Int32Array, all);
    for (const { first, count } of spansOf(rows, spanRows)) {
      const [categories, others] = [this.categories.at(first), this.others.at(first * columns)];
      given.values.set(x.subarray(first * all, (first + count) * all));
      this.kernel.split(given.pointer, count, all, factor.first, factor.count, starts.pointer, categories, others);
    }
    this.starts = starts.values.slice();
  }

  get x(): Float64Array {
    return this.others.values;
  }

  /** Each category's weight, and its means. */
  byCategory(): { sizes: number[]; means: CategoryMeans } {
    const { arena, y, columns, others, categories, means } = this;
    const [weights, sizes] = [y.length, this.factor.count + 1].map((length) => arena.floats(length));
    if (this.weights) weights.values.set(this.weights);
    else weights.values.fill(1);
    means.values.fill(0);
    this.kernel.addToMeans(
      others.pointer,
      y.length,
      columns,
      categories.pointer,
      weights.pointer,
      sizes.pointer,
      means.pointer,
    );
    const lines = Array.from(sizes.values, (_, k) => [...means.values.subarray(k * columns, (k + 1) * columns)]);
    return { sizes: [...sizes.values], means: lines };
  }

  /** The rows, each less its category's means. They are good until the next call of any method. */
  centred(byCategory: CategoryMeans): Design {
    const { y, columns, weights, others, categories, means, out } = this;
    means.values.set(byCategory.flat());
    this.kernel.centre(others.pointer, y.length, columns, categories.pointer, means.pointer, out.pointer);
    return { x: out.values, y, columns, weights };
  }

  /** For each row, its category's entry of a table. Good until the next call of any method. */
  lookUp(entries: readonly number[]): Int32Array {
    const [table, out] = [entries, this.y].map(({ length }) => this.arena.allocate(Int32Array, length));
    table.values.set(entries);
    this.kernel.lookUp(this.y.length, this.categories.pointer, table.pointer, out.pointer);
    return out.values;
  }

  release(): void {
    this.arena.release();
  }
}
