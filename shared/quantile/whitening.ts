import { Arena, type Pointer } from '../numeric/arena.ts';
import { cholesky } from '../numeric/cholesky.ts';
import { GramSum } from '../numeric/gram-sum.ts';
import { Matrix, matrixKernel, spansOf } from '../numeric/matrix.ts';
import { LONG_SPAN_VALUES, RowProjector, spanRowsFor } from '../numeric/row-projector.ts';
import { sum } from '../numeric/vectors.ts';

/** A row-major design matrix with its response. Weights are positive, and count as copies of a row. */
export interface Design {
  readonly x: Float64Array;
  readonly y: Float64Array;
  readonly columns: number;
  readonly weights?: Float64Array;
}

/** Turns the columns into uncorrelated ones of mean square 1, leaving out those that earlier ones determine. */
export interface Whitening {
  readonly intercept?: Intercept;
  /** Subtracted first. All 0 without an intercept. */
  readonly centre: readonly number[];
  /** For each whitened column, its multiples of the centred columns. No list is shorter than the one before. */
  readonly matrix: readonly (readonly number[])[];
  readonly dependencies: readonly Dependency[];
}

export interface Dependency {
  readonly column: number;
  /** The combination of centred columns, this one last and taken once, that is 0 on every row. */
  readonly relation: readonly number[];
  /** The earlier columns that matter in the relation. None for a constant. */
  readonly on: readonly number[];
  /** The root mean square that the relation may have and still count as 0. */
  readonly tolerance: number;
}

/** Past this, sums of squares of products overflow. */
export const LARGEST_VALUE = 1e50;

const REDUNDANT = 1e-7;
const WELL_CONDITIONED = 1e-4;

export interface Intercept {
  readonly column: number;
  readonly value: number;
}

export interface Scales {
  /** The first column that holds one value, other than 0, throughout. */
  readonly intercept?: Intercept;
  readonly centre: readonly number[];
  /** Each column's standard deviation, or its root mean square if there is no intercept. */
  readonly spreads: readonly number[];
  /** A column is redundant if the earlier ones leave no more of it than this, as a root mean square. */
  readonly tolerances: readonly number[];
}

/** Columns that are mostly 0, such as categories, stay uncentred: they lose no accuracy, and are quicker to project. */
export function scalesOf(design: Design): Scales {
  const { y, columns, weights } = design;
  const arena = Arena.borrow();
  const [origin, ...totals] = Array.from({ length: 5 }, () => arena.floats(columns));
  const [sums, squares, zeros, moved] = totals;
  const first = design.x.subarray(0, columns);
  origin.values.set(first);
  inSpans(design, arena, (x, count, weight) =>
    matrixKernel(arena).addMoments(
      x.rowAt(0),
      count,
      columns,
      weight,
      origin.pointer,
      sums.pointer,
      squares.pointer,
      zeros.pointer,
      moved.pointer,
    ),
  );
  const total = totalWeightOf(design);
  const column = first.findIndex((value, j) => value !== 0 && moved.values[j] === 0);
  const means = Array.from(first, (value, j) => value + sums.values[j] / total);
  const spreads = means.map((mean, j) => {
    const variance = Math.max(squares.values[j] / total - (sums.values[j] / total) ** 2, 0);
    return Math.sqrt(column < 0 ? variance + mean * mean : variance);
  });
  const centre = means.map((mean, j) =>
    column < 0 || j === column || (zeros.values[j] > y.length / 2 && !weights) ? 0 : mean,
  );
  arena.release();
  return {
    intercept: column < 0 ? undefined : { column, value: first[column] },
    centre,
    spreads,
    // The second term is the rounding in the values themselves.
    tolerances: centre.map((c, j) => REDUNDANT * spreads[j] + 1e-14 * Math.abs(c)),
  };
}

/** For each column, the largest size of its values. */
export function largestSizesOf(design: Design): Float64Array {
  const arena = Arena.borrow();
  const sizes = arena.floats(design.columns);
  inSpans(design, arena, (x, count) => matrixKernel(arena).raiseSizes(x.rowAt(0), count, x.width, sizes.pointer));
  const largest = sizes.values.slice();
  arena.release();
  return largest;
}

/** Whether a column's multiple in a relation stands out from the relation's tolerance. */
export const mattersIn = (multiple: number, spread: number, tolerance: number): boolean =>
  Math.abs(multiple) * spread > 10 * tolerance;

/** The columns that matter in a relation, but for the last. */
export const earlierColumnsIn = (
  relation: readonly number[],
  spreads: readonly number[],
  tolerance: number,
): number[] => relation.slice(0, -1).flatMap((multiple, j) => (mattersIn(multiple, spreads[j], tolerance) ? [j] : []));

/** Cholesky on the Gram matrix, repeated on its own output until it is accurate. */
export function whitened(design: Design, { intercept, centre, spreads, tolerances }: Scales): Whitening {
  let matrix: number[][] = centre.map((_, j) => Array.from({ length: j + 1 }, (_, k) => Number(k === j)));
  let gram = gramOf(design, centre);
  const dependencies: Dependency[] = [];
  for (;;) {
    const size = matrix.length;
    const { lower, unexplained } = cholesky(gram, size, 1e-10);
    const next: number[][] = [];
    const kept: number[][] = [];
    matrix.forEach((row, i) => {
      const column = row.length - 1;
      const rest = row.slice();
      for (let k = 0; k < i; k++) for (let j = 0; j < next[k].length; j++) rest[j] -= lower[i * size + k] * next[k][j];
      next.push(rest.map((value) => value / (lower[i * size + i] || 1)));
      if (Math.sqrt(gram[i * size + i]) > tolerances[column] * row[column]) {
        kept.push(next[i]);
        return;
      }
      const relation = row.map((value) => value / row[column]);
      const on = earlierColumnsIn(relation, spreads, tolerances[column]);
      dependencies.push({ column, relation, on, tolerance: tolerances[column] });
    });
    if (kept.length === size && unexplained.every((share) => share >= WELL_CONDITIONED)) {
      return { intercept, centre, matrix: kept, dependencies: dependencies.sort((a, b) => a.column - b.column) };
    }
    // What was factored beside a redundant column may lean on its noise, so that round is done again without it.
    matrix = kept.length === size ? kept : matrix.filter((_, i) => kept.includes(next[i]));
    gram = gramOf(design, centre, matrix);
  }
}

const totalWeightOf = ({ y, weights }: Design): number => (weights ? sum(weights) : y.length);

/** Copies one span of the rows after another, with their weights, to where kernels can see it. */
function inSpans(
  { x, y, columns, weights }: Design,
  arena: Arena,
  visit: (x: Matrix, count: number, weights: Pointer) => void,
): void {
  const most = spanRowsFor(2 * columns, LONG_SPAN_VALUES);
  const room = new Matrix(arena, most, columns);
  const own = arena.floats(most);
  own.values.fill(1);
  for (const { first, count } of spansOf(y.length, most)) {
    room.cells.values.set(x.subarray(first * columns, (first + count) * columns));
    if (weights) own.values.set(weights.subarray(first, first + count));
    visit(room, count, own.pointer);
  }
}

/** The mean of `w z z'`, where z is a centred row, times the matrix if there is one. */
function gramOf(design: Design, centre: readonly number[], matrix?: Whitening['matrix']): Float64Array {
  const arena = Arena.borrow();
  const gram = new GramSum((matrix ?? centre).length, arena);
  const vector = arena.floats(centre.length);
  vector.values.set(centre);
  const projector = matrix && new RowProjector(matrix, centre, arena, LONG_SPAN_VALUES);
  inSpans(design, arena, (x, count, weights) => {
    const span = { first: 0, count };
    if (projector) projector.project(x.cells.values, span);
    else matrixKernel(arena).subtractFromRows(x.rowAt(0), count, x.width, vector.pointer);
    gram.addRows(projector?.out ?? x, span, weights);
  });
  const total = totalWeightOf(design);
  const mean = gram.value().map((value) => value / total);
  arena.release();
  return mean;
}
