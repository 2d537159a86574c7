import { Arena, type Floats, type Slab } from './arena.ts';
import { Matrix, type MatrixKernel, matrixKernel, type Span, spansOf } from './matrix.ts';

const TILE = 8;
/** So many values, in and out together, stay in the nearest cache. */
const SPAN_VALUES = 4096;
/** So many stay in the next. Where little is done to each, fewer calls save more than that costs. */
export const LONG_SPAN_VALUES = 32_768;

/** How many rows of this many values to take at once. */
export const spanRowsFor = (values: number, spanValues: number): number =>
  Math.max(2 * Math.floor(spanValues / 2 / (values || 1)), 32);

/** Multiplies rows, less a centre, by the transpose of a matrix, whose rows may stop short. Zeros in a row cost nothing. */
export class RowProjector {
  readonly arena: Arena;
  /** The most rows that one call takes. It is even, for sweeps that take rows in pairs. */
  readonly spanRows: number;
  /** Where a span's products go, unless it is given another place. */
  readonly out: Matrix;
  private readonly rows: Matrix;
  private readonly centre: Floats;
  private readonly byColumn: Floats;
  private readonly used: Slab<Int32Array>;
  private readonly scratch: Floats;
  private readonly kernel: MatrixKernel;

  constructor(
    matrix: readonly ArrayLike<number>[],
    centre: ArrayLike<number>,
    arena = new Arena(),
    spanValues = SPAN_VALUES,
  ) {
    const tiles = Math.ceil(matrix.length / TILE);
    this.arena = arena;
    this.spanRows = spanRowsFor(centre.length + matrix.length, spanValues);
    this.out = new Matrix(arena, this.spanRows, matrix.length);
    this.rows = new Matrix(arena, this.spanRows, centre.length);
    this.centre = arena.floats(centre.length);
    this.byColumn = arena.floats(centre.length * tiles * TILE);
    this.used = arena.allocate(Int32Array, tiles);
    this.scratch = arena.floats(3 * centre.length);
    this.kernel = matrixKernel(arena);
    this.centre.values.set(centre);
    const [byColumn, used] = [this.byColumn.values, this.used.values];
    let longest = 0;
    matrix.forEach((row, k) => {
      for (let j = 0; j < row.length; j++) byColumn[j * tiles * TILE + k] = row[j];
      longest = Math.max(longest, row.length);
      used[Math.floor(k / TILE)] = longest;
    });
  }

  spans(rows: number): Span[] {
    return spansOf(rows, this.spanRows);
  }

  /** Projects a span of the row-major `x`, to `out` or to the given pointer. Returns the values of `out`. */
  project(x: Float64Array, { first, count }: Span, target = this.out.rowAt(0)): Float64Array {
    const { rows, centre, byColumn, used, scratch, out } = this;
    const { width } = rows;
    rows.cells.values.set(count * width === x.length ? x : x.subarray(first * width, (first + count) * width));
    this.kernel.multiply(
      rows.rowAt(0),
      count,
      width,
      centre.pointer,
      byColumn.pointer,
      out.width,
      used.pointer,
      scratch.pointer,
      target,
    );
    return out.cells.values;
  }
}
