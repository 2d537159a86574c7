import type { Arena, Floats, Pointer, Slab } from '../numeric/arena.ts';
import { Matrix, RowSum, type Span, spansOf } from '../numeric/matrix.ts';
import { WASM } from '../numeric/rows.generated.ts';
import { residualKernel } from './residual-kernel.ts';

/** Rows are swept in chunks this long, so that what one sweep writes is at hand for the next. */
const CHUNK = 4096;

export const rowsKernel = (arena: Arena) => arena.kernel(WASM);

/** The whitened columns. A factor's come first, and a row has a value in only one of those: its category's. */
export interface Shape {
  readonly columns: number;
  /** That value, for each of the factor's columns. */
  readonly indicators: readonly number[];
}

/** About how much memory a row takes. */
export const rowBytesOf = ({ columns, indicators }: Shape): number => 8 * (columns - indicators.length + 5);

/** What describes a row, beside its x. The other arrays are working memory. */
const FIELDS = ['y', 'weight', 'inverseNorm', 'jitter', 'discount', 'below', 'category'] as const;

/** Some rows: their x, and then each of their other fields. */
export type RowArrays = readonly (Float64Array | Float32Array | Int32Array | Uint8Array)[];

/**
 * Whitened rows, each with the side of the plane that it was last seen on.
 *
 * Up to a constant, the pinball loss is `sum w max(x'b - y, 0) - level * (sum w x)'b`. Every problem in this folder
 * has that form, `linear'b + sum w max(x'b - y, 0)`: the level, and all rows whose side is taken as known, enter
 * through `linear` alone.
 */
export class Rows implements Shape {
  readonly arena: Arena;
  readonly columns: number;
  readonly indicators: readonly number[];
  count = 0;
  /** The columns that are not the factor's. */
  x!: Matrix;
  /** Which of the factor's columns each row has. Empty without a factor. */
  category!: Slab<Int32Array>;
  y!: Floats;
  weight!: Floats;
  /** `1 / ||x||`, which turns a residual into the distance that the coefficients must move to change its sign. */
  inverseNorm!: Floats;
  /** A small multiple of this is added to y, so that no rows tie. */
  jitter!: Floats;
  /**
   * `inverseNorm`, but less for a row of high leverage, such as one of a rare category. Bands take such a row to be
   * nearer than it is, as without a few of them they have no optimum.
   */
  discount!: Slab<Float32Array>;
  below!: Slab<Uint8Array>;
  /** A small number for each row, for any sweep to use. */
  marks!: Slab<Uint16Array>;
  /** Two lists for any sweep to use, of which most touch only the first chunk. */
  fitted!: Floats;
  other!: Floats;
  /** How `sum w x` over the rows below has changed since they were added. */
  readonly crossed: RowSum;
  /** For any sweep to use. */
  readonly sum: RowSum;
  /** Where any sweep may put the planes that it gives a kernel. */
  readonly plane: Floats;
  readonly otherPlane: Floats;
  /** What kernels are given: a table of where the arrays are. */
  readonly pointer: Pointer;
  private readonly table: Slab<Uint32Array>;
  private readonly storedIndicators: Floats;
  private summed?: Float64Array;

  constructor(arena: Arena, { columns, indicators }: Shape, capacity = 0) {
    this.arena = arena;
    this.columns = columns;
    this.indicators = indicators;
    this.plane = arena.floats(columns);
    this.otherPlane = arena.floats(columns);
    this.storedIndicators = arena.floats(indicators.length);
    this.storedIndicators.values.set(indicators);
    this.crossed = new RowSum(arena, columns);
    this.sum = new RowSum(arena, columns);
    this.table = arena.allocate(Uint32Array, 18);
    this.pointer = this.table.pointer;
    this.allocate(capacity);
  }

  all(): Span {
    return { first: 0, count: this.count };
  }

  chunks(): Span[] {
    return spansOf(this.count, CHUNK);
  }

  /** Keeps the memory, which costs more to get than to fill. */
  clear(): void {
    this.count = 0;
    this.crossed.clear();
    this.summed = undefined;
  }

  /** Adds to `sum` each row of a span times its entry of `factors`. */
  addToSum(span: Span, factors: Floats): RowSum {
    rowsKernel(this.arena).addToSum(this.pointer, span.first, span.count, factors.pointer);
    return this.sum;
  }

  /** They are in `other`, until the next sweep. */
  residuals(plane: ArrayLike<number>): Float64Array {
    this.plane.values.set(plane);
    residualKernel(this.arena).residuals(this.pointer, this.count, this.plane.pointer);
    return this.other.values.subarray(0, this.count);
  }

  /** Copies rows of `source`, in the same arena, the k-th of which stands for `multiples[k]` like it. */
  append(source: Rows, picked: Slab<Int32Array>, multiples: Floats, count: number): void {
    this.reserve(this.count + count);
    rowsKernel(this.arena).copy(this.pointer, this.count, count, source.pointer, picked.pointer, multiples.pointer);
    this.count += count;
  }

  reserve(wanted: number): void {
    if (wanted <= this.y.length) return;
    const old = { ...this };
    this.allocate(Math.ceil(this.y.length === 0 ? wanted : 1.5 * wanted));
    this.write(arraysOf(old), 0);
  }

  /** Good until the rows change, or the arena's next allocation. */
  toArrays(): RowArrays {
    return arraysOf(this);
  }

  /** If they are in the same arena, room for them must have been reserved. */
  appendArrays(arrays: RowArrays): void {
    const count = this.count + arrays[1].length;
    this.reserve(count);
    this.write(arrays, this.count);
    this.count = count;
    rowsKernel(this.arena).end(this.pointer, count);
  }

  /** `sum w x`, of rows that are all there. */
  total(): Float64Array {
    this.sum.clear();
    this.summed ??= this.addToSum(this.all(), this.weight).value();
    return this.summed;
  }

  /** `sum w y x`. */
  responseTotal(): Float64Array {
    this.sum.clear();
    rowsKernel(this.arena).weighResponses(this.pointer, this.count);
    return this.addToSum(this.all(), this.fitted).value();
  }

  private write([x, ...fields]: RowArrays, first: number): void {
    this.x.cells.values.set(x, first * this.x.width);
    FIELDS.forEach((field, k) => {
      if (fields[k].length > 0) this[field].values.set(fields[k], first);
    });
  }

  private allocate(capacity: number): void {
    const { arena } = this;
    const categories = this.indicators.length;
    this.x = new Matrix(arena, capacity, this.columns - categories);
    this.category = arena.allocate(Int32Array, categories > 0 ? capacity : 0);
    this.y = arena.floats(capacity);
    this.weight = arena.floats(capacity);
    this.inverseNorm = arena.floats(capacity);
    this.jitter = arena.floats(capacity);
    this.discount = arena.allocate(Float32Array, capacity);
    this.below = arena.allocate(Uint8Array, capacity);
    this.marks = arena.allocate(Uint16Array, capacity);
    this.fitted = arena.floats(capacity);
    this.other = arena.floats(capacity);
    const { x, y, weight, inverseNorm, jitter, discount, below, marks, fitted, other, crossed } = this;
    const slabs = [
      x.cells,
      y,
      weight,
      inverseNorm,
      jitter,
      discount,
      below,
      marks,
      fitted,
      other,
      crossed.high,
      crossed.low,
      this.sum.high,
      this.sum.low,
      this.category,
      this.storedIndicators,
    ];
    this.table.values.set([8 * x.width, categories, ...slabs.map(({ pointer }) => pointer)]);
  }
}

function arraysOf(rows: Pick<Rows, 'x' | 'count' | (typeof FIELDS)[number]>): RowArrays {
  const { x, count } = rows;
  return [x.cells.values.subarray(0, count * x.width), ...FIELDS.map((field) => rows[field].values.subarray(0, count))];
}
