/** The sum of `weight * v v'` over many vectors. */
export class GramSum {
  private readonly size: number;
  private readonly lower: Float64Array;
  /** Four vectors are added at once, which quarters the traffic to the matrix. */
  private readonly waiting: Float64Array;
  private filled = 0;

  constructor(size: number) {
    this.size = size;
    this.lower = new Float64Array(size * size);
    this.waiting = new Float64Array(4 * size);
  }

  /** Adds the vector that starts at `offset`. */
  add(values: Float64Array, offset: number, weight: number): void {
    const { size, waiting, filled } = this;
    const root = Math.sqrt(weight);
    for (let j = 0; j < size; j++) waiting[filled + j] = root * values[offset + j];
    this.filled += size;
    if (this.filled === waiting.length) this.flush();
  }

  /** Row-major and symmetric. */
  value(): Float64Array {
    const { size, lower } = this;
    this.waiting.fill(0, this.filled);
    this.flush();
    return lower.map((value, at) =>
      at % size > at / size ? lower[(at % size) * size + Math.floor(at / size)] : value,
    );
  }

  private flush(): void {
    const { size, lower, waiting } = this;
    for (let j = 0; j < size; j++) {
      const a = waiting[j];
      const b = waiting[size + j];
      const c = waiting[2 * size + j];
      const d = waiting[3 * size + j];
      if (a === 0 && b === 0 && c === 0 && d === 0) continue;
      for (let k = 0, at = j * size; k <= j; k++, at++) {
        lower[at] += a * waiting[k] + b * waiting[size + k] + c * waiting[2 * size + k] + d * waiting[3 * size + k];
      }
    }
    this.filled = 0;
  }
}
