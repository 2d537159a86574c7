import type { Arena, Floats, Slab } from '../numeric/arena.ts';
import { Matrix, RowSum, type Span, spansOf } from '../numeric/matrix.ts';

/** Rows are swept in chunks this long, so that what one sweep writes is at hand for the next. */
export const CHUNK = 512;

/**
 * Whitened rows, each with the side of the plane that it was last seen on.
 *
 * Up to a constant, the pinball loss is `sum w max(x'b - y, 0) - level * (sum w x)'b`. Every problem in this folder
 * has that form, `linear'b + sum w max(x'b - y, 0)`: the level, and all rows whose side is taken as known, enter
 * through `linear` alone.
 */
export class Rows {
  readonly arena: Arena;
  readonly columns: number;
  count = 0;
  x!: Matrix;
  y!: Floats;
  weight!: Floats;
  /** `1 / ||x||`, which turns a residual into the distance that the coefficients must move to change its sign. */
  inverseNorm!: Floats;
  /** A small multiple of this is added to y, so that no rows tie. */
  jitter!: Floats;
  below!: Slab<Uint8Array>;
  /** Each row's distance from the latest band's plane, coarsely. */
  bins!: Slab<Uint16Array>;
  /** Two lists for any sweep to use, of which most touch only the first chunk. */
  scratch!: readonly [Floats, Floats];
  /** How `sum w x` over the rows below has changed since they were added. */
  readonly crossed: RowSum;
  /** For any sweep to use. */
  readonly sum: RowSum;
  private summed?: Float64Array;

  constructor(arena: Arena, columns: number, capacity = 0) {
    this.arena = arena;
    this.columns = columns;
    this.crossed = new RowSum(arena, columns);
    this.sum = new RowSum(arena, columns);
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

  /** Moves a row to the other side of the plane. */
  flip(row: number): void {
    const [below, weight] = [this.below.values, this.weight.values[row]];
    this.crossed.addRow(this.x, row, below[row] ? -weight : weight);
    below[row] ^= 1;
  }

  /** Copies rows of `source`, in the same arena, the k-th of which stands for `multiples[k]` like it. */
  append(source: Rows, picked: Slab<Int32Array>, multiples: Float64Array, count: number): void {
    const first = this.count;
    this.reserve(first + count);
    this.x.gather({ first, count }, source.x, picked);
    const rows = picked.values;
    for (const field of ['y', 'weight', 'inverseNorm', 'jitter'] as const)
      copyPicked(source[field].values, rows, count, this[field].values, first);
    const [weight, below, sides] = [this.weight.values, this.below.values, source.below.values];
    this.count += count;
    for (let k = 0; k < count; k++) {
      weight[first + k] *= multiples[k];
      below[first + k] = sides[rows[k]];
    }
  }

  reserve(wanted: number): void {
    if (wanted <= this.y.length) return;
    const old = { ...this };
    this.allocate(Math.ceil(this.y.length === 0 ? wanted : 1.5 * wanted));
    this.x.cells.values.set(old.x.cells.values.subarray(0, this.count * this.columns));
    for (const field of ['y', 'weight', 'inverseNorm', 'jitter', 'below'] as const)
      this[field].values.set(old[field].values.subarray(0, this.count));
  }

  /** `sum w x`, of rows that are all there. */
  total(): Float64Array {
    this.summed ??= this.sum.clear().add(this.x, this.all(), this.weight.pointer).value();
    return this.summed;
  }

  private allocate(capacity: number): void {
    const { arena } = this;
    this.x = new Matrix(arena, capacity, this.columns);
    this.y = arena.floats(capacity);
    this.weight = arena.floats(capacity);
    this.inverseNorm = arena.floats(capacity);
    this.jitter = arena.floats(capacity);
    this.below = arena.allocate(Uint8Array, capacity);
    this.bins = arena.allocate(Uint16Array, capacity);
    this.scratch = [arena.floats(capacity), arena.floats(capacity)];
  }
}

function copyPicked(from: Float64Array, rows: Int32Array, count: number, to: Float64Array, first: number): void {
  for (let k = 0; k < count; k++) to[first + k] = from[rows[k]];
}

/** A function that makes something once for each owner, such as working memory, and then hands out the same. */
export function onceFor<Owner extends object, Made>(make: (owner: Owner) => Made): (owner: Owner) => Made {
  const made = new WeakMap<Owner, Made>();
  return (owner) => {
    const value = made.get(owner) ?? make(owner);
    made.set(owner, value);
    return value;
  };
}
