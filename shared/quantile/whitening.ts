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
  /** For each whitened column, its multiples of the centred columns up to its own, which is the last. */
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

/** The first column that holds one value, other than 0, throughout; or -1. */
export function interceptOf({ x, columns }: Design): number {
  for (let j = 0; j < columns; j++) {
    let at = j;
    while (at < x.length && x[at] === x[j]) at += columns;
    if (at >= x.length && x[j] !== 0) return j;
  }
  return -1;
}

/** Cholesky on the Gram matrix, repeated on its own output until it is accurate. */
export function whiteningOf(design: Design, intercept: number): Whitening {
  const { columns } = design;
  const { centre, means } = centresOf(design, intercept);
  let matrix: number[][] = centre.map((_, j) => Array.from({ length: j + 1 }, (_, k) => Number(k === j)));
  let gram = gramOf(design, centre, matrix);
  const spreads = centre.map((c, j) => Math.sqrt(Math.max(gram[j * columns + j] - (means[j] - c) ** 2, 0)));
  // The second term is the rounding in the values themselves.
  const tolerances = centre.map((c, j) => REDUNDANT * spreads[j] + 1e-14 * Math.abs(c));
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
      const matters = (value: number, j: number): boolean =>
        j < column && j !== intercept && Math.abs(value) * spreads[j] > 10 * tolerances[column];
      const on = relation.flatMap((value, j) => (matters(value, j) ? [j] : []));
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

/** Columns that are mostly 0, such as categories, stay uncentred: they lose no accuracy, and are quicker to project. */
function centresOf({ x, y, columns, weights }: Design, intercept: number): { centre: number[]; means: number[] } {
  if (intercept < 0) return { centre: Array(columns).fill(0), means: Array(columns).fill(0) };
  const sums = new Float64Array(columns);
  const zeros = new Int32Array(columns);
  let total = 0;
  for (let i = 0; i < y.length; i++) {
    const weight = weights ? weights[i] : 1;
    total += weight;
    for (let j = 0, at = i * columns; j < columns; j++, at++) {
      sums[j] += weight * (x[at] - x[j]);
      zeros[j] += +(x[at] === 0);
    }
  }
  const means = Array.from(sums, (sum, j) => (j === intercept ? 0 : x[j] + sum / total));
  return { centre: means.map((mean, j) => (zeros[j] > y.length / 2 && !weights ? 0 : mean)), means };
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
