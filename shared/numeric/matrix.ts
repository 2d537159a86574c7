import type { Arena, Floats, Pointer } from './arena.ts';
import { type Kernel as MatrixKernel, WASM } from './matrix.generated.ts';

export type { MatrixKernel };

export const matrixKernel = (arena: Arena): MatrixKernel => arena.kernel(WASM);

/** Consecutive rows. */
export interface Span {
  readonly first: number;
  readonly count: number;
}

/** Cuts rows into spans whose values stay in the processor's cache from one sweep to the next. */
export function spansOf(rows: number, length: number): Span[] {
  const spans: Span[] = [];
  for (let first = 0; first < rows; first += length) spans.push({ first, count: Math.min(length, rows - first) });
  return spans;
}

/** A row-major matrix in an arena. Lists with an entry for each row of a span start at that span's first row. */
export class Matrix {
  readonly arena: Arena;
  readonly width: number;
  readonly cells: Floats;
  private readonly vector: Floats;
  private readonly kernel: MatrixKernel;

  constructor(arena: Arena, capacity: number, width: number) {
    this.arena = arena;
    this.width = width;
    this.cells = arena.floats((capacity + 3) * width);
    this.vector = arena.floats(width);
    this.kernel = matrixKernel(arena);
  }

  /** Each row's product with a vector. */
  project({ first, count }: Span, vector: ArrayLike<number>, out: Floats): Float64Array {
    this.vector.values.set(vector);
    this.kernel.project(this.rowAt(first), count, this.width, this.vector.pointer, out.pointer);
    return out.values;
  }

  squaredLengths({ first, count }: Span, out: Floats): Float64Array {
    this.kernel.squaredLengths(this.rowAt(first), count, this.width, out.pointer);
    return out.values;
  }

  /** Takes from each row its factor times the vector. */
  subtractOuter({ first, count }: Span, factors: Floats, vector: ArrayLike<number>): void {
    this.vector.values.set(vector);
    this.kernel.subtractOuter(this.rowAt(first), count, this.width, factors.pointer, this.vector.pointer);
  }

  rowAt(row: number): Pointer {
    return this.cells.at(row * this.width);
  }
}

/** A sum of multiples of rows, accurate to rounding in the total however many there are. */
export class RowSum {
  readonly high: Floats;
  /** What rounding has taken from `high`. */
  readonly low: Floats;
  private readonly kernel: MatrixKernel;

  constructor(arena: Arena, width: number) {
    this.high = arena.floats(width);
    this.low = arena.floats(width);

    this.kernel = matrixKernel(arena);
  }

  /** `factors` points at one for each row of the span. A narrower matrix adds to the sum's last entries. */
  add(matrix: Matrix, { first, count }: Span, factors: Pointer): this {
    const { high, low } = this;
    const skipped = high.length - matrix.width;
    this.kernel.accumulate(matrix.rowAt(first), count, matrix.width, factors, high.at(skipped), low.at(skipped));
    return this;
  }

  clear(): this {
    this.high.values.fill(0);
    this.low.values.fill(0);
    return this;
  }

  value(out: Float64Array = new Float64Array(this.high.length)): Float64Array {
    const high = this.high.values;
    const low = this.low.values;
    for (let j = 0; j < out.length; j++) out[j] = high[j] + low[j];
    return out;
  }
}
