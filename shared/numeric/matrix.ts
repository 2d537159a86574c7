import type { Arena, Floats, Pointer } from './arena.ts';
import { type Kernel as MatrixKernel, WASM } from './matrix.generated.ts';
import { plusScaled } from './vectors.ts';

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
  private readonly kernel: MatrixKernel;

  constructor(arena: Arena, capacity: number, width: number) {
    this.arena = arena;
    this.width = width;
    this.cells = arena.floats((capacity + 3) * width);
    this.kernel = matrixKernel(arena);
  }

  squaredLengths({ first, count }: Span, out: Floats): Float64Array {
    this.kernel.squaredLengths(this.rowAt(first), count, this.width, out.pointer);
    return out.values;
  }

  rowAt(row: number): Pointer {
    return this.cells.at(row * this.width);
  }
}

/** A sum of multiples of rows that kernels add to, accurate to rounding in the total however many there are. */
export class RowSum {
  readonly high: Floats;
  /** What rounding has taken from `high`. */
  readonly low: Floats;

  constructor(arena: Arena, width: number) {
    this.high = arena.floats(width);
    this.low = arena.floats(width);
  }

  clear(): this {
    this.high.values.fill(0);
    this.low.values.fill(0);
    return this;
  }

  value(): Float64Array {
    return plusScaled(this.high.values, 1, this.low.values);
  }
}
