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

export function distanceToSegment(point: Float64Array, from: Float64Array, to: Float64Array): number {
  const along = plusScaled(to, -1, from);
  const offset = plusScaled(point, -1, from);
  const share = Math.min(Math.max(dot(offset, along) / dot(along, along) || 0, 0), 1);
  return norm(plusScaled(offset, -share, along));
}

/** Writes to `out` the product of `vector` with `count` rows of a row-major matrix, from row `first` on. */
export function project(
  matrix: Float64Array,
  first: number,
  count: number,
  vector: Float64Array,
  out: Float64Array,
): void {
  const width = vector.length;
  let i = 0;
  // Four rows at a time share each load of the vector and keep four independent sums in flight.
  for (let at = (first * width) | 0; i + 4 <= count; i += 4, at = (at + 4 * width) | 0) {
    let [a, b, c, d] = [0, 0, 0, 0];
    for (let j = 0; j < width; j++) {
      const v = vector[j];
      const k = (at + j) | 0;
      a += matrix[k] * v;
      b += matrix[(k + width) | 0] * v;
      c += matrix[(k + 2 * width) | 0] * v;
      d += matrix[(k + 3 * width) | 0] * v;
    }
    out[i] = a;
    out[i + 1] = b;
    out[i + 2] = c;
    out[i + 3] = d;
  }
  for (; i < count; i++) {
    let sum = 0;
    for (let j = 0, k = (first + i) * width; j < width; j++, k++) sum += matrix[k] * vector[j];
    out[i] = sum;
  }
}

const BATCH = 64;

/** A sum of many vectors, accurate to rounding in the total however many there are. */
export class VectorSum {
  private readonly batch: Float64Array;
  private readonly high: Float64Array;
  private readonly low: Float64Array;
  private batched = 0;

  constructor(width: number) {
    this.batch = new Float64Array(width);
    this.high = new Float64Array(width);
    this.low = new Float64Array(width);
  }

  /** Adds `factor` times the vector that starts at `offset`. */
  add(values: Float64Array, offset = 0, factor = 1): void {
    const { batch } = this;
    for (let j = 0; j < batch.length; j++) batch[j] += factor * values[offset + j];
    if (++this.batched === BATCH) this.flush();
  }

  value(): Float64Array {
    this.flush();
    return plusScaled(this.high, 1, this.low);
  }

  private flush(): void {
    const { batch, high, low } = this;
    for (let j = 0; j < batch.length; j++) {
      const sum = high[j] + batch[j];
      const absorbed = sum - high[j];
      low[j] += high[j] - (sum - absorbed) + (batch[j] - absorbed);
      high[j] = sum;
      batch[j] = 0;
    }
    this.batched = 0;
  }
}

export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total;
}
