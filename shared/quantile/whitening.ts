import { cholesky } from '../numeric/cholesky.ts';
import { GramSum } from '../numeric/gram-sum.ts';
import { RowProjector } from '../numeric/row-projector.ts';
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

/** The first column that holds one value, other than 0, throughout. */
export function interceptOf({ x, columns }: Design): Intercept | undefined {
  for (let j = 0; j < columns; j++) {
    let at = j;
    while (at < x.length && x[at] === x[j]) at += columns;
    if (at >= x.length && x[j] !== 0) return { column: j, value: x[j] };
  }
  return undefined;
}

export interface Scales {
  readonly centre: readonly number[];
  /** Each column's standard deviation, or its root mean square if there is no intercept. */
  readonly spreads: readonly number[];
  /** A column is redundant if the earlier ones leave no more of it than this, as a root mean square. */
  readonly tolerances: readonly number[];
}

/** Columns that are mostly 0, such as categories, stay uncentred: they lose no accuracy, and are quicker to project. */
export function scalesOf({ x, y, columns, weights }: Design, intercept?: Intercept): Scales {
  const origin = intercept ? x.slice(0, columns) : new Float64Array(columns);
  const sums = new Float64Array(columns);
  const squares = new Float64Array(columns);
  const zeros = new Int32Array(columns);
  let total = 0;
  for (let i = 0; i < y.length; i++) {
    const weight = weights ? weights[i] : 1;
    total += weight;
    for (let j = 0, at = i * columns; j < columns; j++, at++) {
      const offset = x[at] - origin[j];
      sums[j] += weight * offset;
      squares[j] += weight * offset * offset;
      zeros[j] += +(x[at] === 0);
    }
  }
  const shifts = Array.from(sums, (sum) => (intercept ? sum / total : 0));
  const spreads = shifts.map((shift, j) => Math.sqrt(Math.max(squares[j] / total - shift * shift, 0)));
  const centre = shifts.map((shift, j) =>
    j === intercept?.column || (zeros[j] > y.length / 2 && !weights) ? 0 : origin[j] + shift,
  );
  // The second term is the rounding in the values themselves.
  return { centre, spreads, tolerances: centre.map((c, j) => REDUNDANT * spreads[j] + 1e-14 * Math.abs(c)) };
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
export function whitened(design: Design, { centre, spreads, tolerances }: Scales): Whitening {
  let matrix: number[][] = centre.map((_, j) => Array.from({ length: j + 1 }, (_, k) => Number(k === j)));
  let gram = gramOf(design, centre, matrix);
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
      return { centre, matrix: kept, dependencies: dependencies.sort((a, b) => a.column - b.column) };
    }
    // What was factored beside a redundant column may lean on its noise, so that round is done again without it.
    matrix = kept.length === size ? kept : matrix.filter((_, i) => kept.includes(next[i]));
    gram = gramOf(design, centre, matrix);
  }
}

/** The mean of `w z z'`, where z is a row's matrix. */
function gramOf({ x, y, weights }: Design, centre: readonly number[], matrix: Whitening['matrix']): Float64Array {
  const projector = new RowProjector(matrix, centre);
  const gram = new GramSum(matrix.length, projector.arena);
  const own = projector.arena.floats(projector.spanRows);
  own.values.fill(1);
  for (const span of projector.spans(y.length)) {
    projector.project(x, span);
    if (weights) own.values.set(weights.subarray(span.first, span.first + span.count));
    gram.addRows(projector.out, { first: 0, count: span.count }, own.pointer);
  }
  const total = weights ? sum(weights) : y.length;
  return gram.value().map((value) => value / total);
}
