import { VectorSum } from '../numeric/vectors.ts';

/** Rows are swept in chunks this long, so that their residuals stay in the nearest cache. */
export const CHUNK = 1024;

/**
 * Whitened rows, each with the side of the plane that it was last seen on.
 *
 * Up to a constant, the pinball loss is `sum w max(x'b - y, 0) - level * (sum w x)'b`. Every problem in this folder
 * has that form, `linear'b + sum w max(x'b - y, 0)`: the level, and all rows whose side is taken as known, enter
 * through `linear` alone.
 */
export class Rows {
  readonly columns: number;
  count = 0;
  x: Float64Array;
  y: Float64Array;
  weight: Float64Array;
  /** `1 / ||x||`, which turns a residual into the distance that the coefficients must move to change its sign. */
  inverseNorm: Float64Array;
  /** A small multiple of this is added to y, so that no rows tie. */
  jitter: Float64Array;
  below: Uint8Array;
  /** Each row's distance from the latest band's plane, coarsely. */
  bins: Uint16Array;
  /** How `sum w x` over the rows below has changed since they were added. */
  crossed: VectorSum;
  private summed?: Float64Array;
  private bandStorage?: Rows;

  constructor(columns: number, capacity: number) {
    this.columns = columns;
    this.x = new Float64Array(capacity * columns);
    this.y = new Float64Array(capacity);
    this.weight = new Float64Array(capacity);
    this.inverseNorm = new Float64Array(capacity);
    this.jitter = new Float64Array(capacity);
    this.below = new Uint8Array(capacity);
    this.bins = new Uint16Array(capacity);
    this.crossed = new VectorSum(columns);
  }

  clear(): void {
    this.count = 0;
    this.crossed = new VectorSum(this.columns);
    this.summed = undefined;
  }

  /** Room for one band of these rows after another: fresh memory costs more than filling it. */
  spare(): Rows {
    this.bandStorage ??= new Rows(this.columns, 0);
    return this.bandStorage;
  }

  /** Moves a row to the other side of the plane. */
  flip(row: number): void {
    this.crossed.add(this.x, row * this.columns, this.below[row] ? -this.weight[row] : this.weight[row]);
    this.below[row] ^= 1;
  }

  /** Copies rows of `source`, the k-th of which stands for `multiples[k]` like it. */
  append(source: Rows, picked: Int32Array, multiples: Float64Array, count: number): void {
    this.reserve(this.count + count);
    const { columns, x, y, weight, inverseNorm, jitter, below } = this;
    const from = source.x;
    for (let k = 0, to = this.count; k < count; k++, to++) {
      const row = picked[k];
      for (let j = 0, a = to * columns, b = row * columns; j < columns; j++) x[a + j] = from[b + j];
      y[to] = source.y[row];
      weight[to] = source.weight[row] * multiples[k];
      inverseNorm[to] = source.inverseNorm[row];
      jitter[to] = source.jitter[row];
      below[to] = source.below[row];
    }
    this.count += count;
  }

  reserve(wanted: number): void {
    if (wanted <= this.y.length) return;
    const larger = new Rows(this.columns, Math.ceil(1.5 * wanted));
    for (const field of ['x', 'y', 'weight', 'inverseNorm', 'jitter'] as const) {
      larger[field].set(this[field].subarray(0, this.count * (field === 'x' ? this.columns : 1)));
      this[field] = larger[field];
    }
    larger.below.set(this.below.subarray(0, this.count));
    this.below = larger.below;
    this.bins = larger.bins;
  }

  /** `sum w x`, of rows that are all there. */
  total(): Float64Array {
    if (!this.summed) {
      const sum = new VectorSum(this.columns);
      for (let i = 0; i < this.count; i++) sum.add(this.x, i * this.columns, this.weight[i]);
      this.summed = sum.value();
    }
    return this.summed;
  }
}
