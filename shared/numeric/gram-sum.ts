import { Arena, type Floats, type Pointer } from './arena.ts';
import { Matrix, matrixKernel, type Span } from './matrix.ts';

const WAITING_ROWS = 64;

/** The sum of `weight * v v'` over many vectors. */
export class GramSum {
  private readonly size: number;
  private readonly lower: Floats;
  private readonly waiting: Matrix;
  private readonly weights: Floats;
  private filled = 0;

  constructor(size: number, arena = new Arena()) {
    this.size = size;
    this.lower = arena.floats(size * (size + 1));
    this.waiting = new Matrix(arena, WAITING_ROWS, size);
    this.weights = arena.floats(WAITING_ROWS);
  }

  /** Adds the vector that starts at `offset`. */
  add(values: Float64Array, offset: number, weight: number): void {
    const { size } = this;
    const waiting = this.waiting.cells.values;
    for (let j = 0, at = this.filled * size; j < size; j++) waiting[at + j] = values[offset + j];
    this.weights.values[this.filled++] = weight;
    if (this.filled === WAITING_ROWS) this.flush();
  }

  /** Adds rows of a matrix in the same arena. `weights` points at one for each; those of weight 0 cost nothing. */
  addRows(matrix: Matrix, { first, count }: Span, weights: Pointer): void {
    matrixKernel(matrix.arena).gram(matrix.rowAt(first), count, this.size, weights, this.lower.pointer);
  }

  /** Row-major and symmetric. */
  value(): Float64Array {
    this.flush();
    const { size } = this;
    const lower = this.lower.values;
    const whole = new Float64Array(size * size);
    for (let i = 0; i < size; i++)
      for (let j = 0; j <= i; j++) whole[i * size + j] = whole[j * size + i] = lower[i * (size + 1) + j];
    return whole;
  }

  private flush(): void {
    this.addRows(this.waiting, { first: 0, count: this.filled }, this.weights.pointer);
    this.filled = 0;
  }
}
