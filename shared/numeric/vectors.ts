import { WASM } from './columns.generated.ts';
import { borrowing, into } from './lending.ts';

export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0;
  for (let j = 0; j < a.length; j++) sum += a[j] * b[j];
  return sum;
}

export function norm(a: ArrayLike<number>): number {
  return Math.sqrt(dot(a, a));
}

/** `a + factor * b`, as a new vector. */
export function plusScaled(a: ArrayLike<number>, factor: number, b: ArrayLike<number>): Float64Array {
  const sum = new Float64Array(a.length);
  for (let j = 0; j < a.length; j++) sum[j] = a[j] + factor * b[j];
  return sum;
}

/** The point `share` of the way from `from` to `to`. */
export function between(from: ArrayLike<number>, to: ArrayLike<number>, share: number): Float64Array {
  return plusScaled(from, share, plusScaled(to, -1, from));
}

/** The vector to a point from the nearest one on a segment. */
export function offsetFromSegment(
  point: ArrayLike<number>,
  from: ArrayLike<number>,
  to: ArrayLike<number>,
): Float64Array {
  const along = plusScaled(to, -1, from);
  const offset = plusScaled(point, -1, from);
  const share = Math.min(Math.max(dot(offset, along) / dot(along, along) || 0, 0), 1);
  return plusScaled(offset, -share, along);
}

/** Writes to `out` the product of `vector` with `count` rows of a row-major matrix, from row `first` on. */
export function project(
  matrix: Float64Array,
  first: number,
  count: number,
  vector: Float64Array,
  out: Float64Array,
): void {
  for (let i = 0; i < count; i++) out[i] = dot(vector, matrix.subarray((first + i) * vector.length));
}

export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total;
}

/** The values that are not missing. */
export function present(values: Float64Array): Float64Array {
  const kept = new Float64Array(values.length);
  let count = 0;
  for (let i = 0; i < values.length; i++) if (!Number.isNaN(values[i])) kept[count++] = values[i];
  return kept.subarray(0, count);
}

/** Adds each row's weight, or 1, to the count at its place. A place that has no count is passed over. */
export function countInto(counts: Float64Array, places: Int32Array | Uint8Array, weights?: Float64Array): Float64Array {
  borrowing(WASM).count(counts, counts.length, places, places.BYTES_PER_ELEMENT, places.length, weights, into(counts));
  return counts;
}

/** A sum of vectors that keeps what rounding takes from it, and gives that back at the end. */
export class VectorSum {
  private readonly high: Float64Array;
  private readonly low: Float64Array;

  constructor(width: number) {
    this.high = new Float64Array(width);
    this.low = new Float64Array(width);
  }

  add(vector: Float64Array): void {
    const { high, low } = this;
    for (let j = 0; j < high.length; j++) {
      const total = high[j] + vector[j];
      const absorbed = total - high[j];
      low[j] += high[j] - (total - absorbed) + (vector[j] - absorbed);
      high[j] = total;
    }
  }

  value(): Float64Array {
    return plusScaled(this.high, 1, this.low);
  }
}

/** Some typed arrays, end to end. */
export function joinArrays<Values extends ArrayLike<number> & { set(values: ArrayLike<number>, at: number): void }>(
  type: new (length: number) => Values,
  parts: readonly ArrayLike<number>[],
): Values {
  const joined = new type(parts.reduce((total, part) => total + part.length, 0));
  let at = 0;
  for (const part of parts) {
    joined.set(part, at);
    at += part.length;
  }
  return joined;
}

export function timesEach(values: Float64Array, factors: Float64Array): Float64Array {
  const products = new Float64Array(values.length);
  for (let i = 0; i < values.length; i++) products[i] = values[i] * factors[i];
  return products;
}
