import { type Cholesky, cholesky, solveCholesky } from '../../numeric/cholesky.ts';
import { dot, plusScaled, sum } from '../../numeric/vectors.ts';
import type { Design } from '../../quantile/whitening.ts';
import { predict, type TermRows, termSums } from '../first-stage/predictors.ts';
import type { Predictor } from '../first-stage/stage.ts';
import { CategorySums, type Derivatives } from './credibility.ts';

/** How a response depends on its linear predictor. */
export interface Likelihood {
  derivatives(y: Float64Array, predicted: Float64Array): Derivatives;
  /** The furthest that one step may move a predictor, where the derivatives hold only nearby. */
  readonly stride: number;
}

/** A design's non-zero entries, row by row, as a factor's columns are nearly all zeros. */
interface SparseRows {
  readonly starts: Int32Array;
  readonly columns: Int32Array;
  readonly values: Float64Array;
}

/** A step from informations that are off by this share is still a good one. */
const STALE = 0.3;

/** A generalised linear model with credibility-weighted shifts, improved one step at a time. */
export class Regression {
  predictor: Predictor;
  predicted: Float64Array;
  readonly y: Float64Array;
  /** With a mean of 1. */
  readonly weights: Float64Array;
  private readonly rows: TermRows & Pick<Design, 'weights'>;
  /** The design's columns that are estimated, and what is subtracted from each. The first is the intercept. */
  private readonly free: readonly number[];
  private readonly centres: readonly number[];
  private readonly sparse: SparseRows;
  private last?: { readonly informations: Float64Array; readonly factor: Cholesky };

  /** `start` has the values at which the columns that are not `free` stay. */
  constructor(rows: TermRows & Pick<Design, 'y' | 'weights'>, start: Predictor, free: readonly number[]) {
    const { x, columns, y, weights } = rows;
    const meanWeight = weights ? sum(weights) / y.length : 1;
    this.rows = rows;
    this.y = y;
    this.weights = weights?.map((weight) => weight / meanWeight) ?? new Float64Array(y.length).fill(1);
    this.free = free;
    this.centres = free.map((column) => {
      let [total, zeros] = [0, 0];
      for (let at = column; at < x.length; at += columns) {
        total += x[at];
        zeros += +(x[at] === 0);
      }
      return column === 0 || zeros > y.length / 2 ? 0 : total / y.length;
    });
    this.sparse = sparseRows(rows, free, this.centres);
    this.predictor = start;
    this.predicted = predict(rows, start);
  }

  moveTo(predictor: Predictor): void {
    this.predictor = predictor;
    this.predicted = predict(this.rows, predictor);
  }

  /** One step of Fisher's scoring for the coefficients, then for each variable's shifts. Returns its size, in variances. */
  step(likelihood: Likelihood): number {
    const { slopes, informations } = likelihood.derivatives(this.y, this.predicted);
    const gradient = this.rowSum(slopes);
    const step = this.solved(informations, gradient);
    const change = this.uncentred(step);
    const moves = termSums(this.rows, change);
    const rootMeanSquare = Math.sqrt(dot(moves, moves) / moves.length);
    const length = Math.min(1, likelihood.stride / rootMeanSquare || 1);
    this.predictor = { ...this.predictor, coefficients: [...plusScaled(this.predictor.coefficients, length, change)] };
    this.predicted = plusScaled(this.predicted, length, moves);
    let size = dot(step, gradient);
    this.predictor.shifts.forEach(({ variable, values }, k) => {
      const derivatives = likelihood.derivatives(this.y, this.predicted);
      const sums = new CategorySums(values.length).add(this.rows.categories[variable], derivatives, this.rows.weights);
      const { predictor, movement } = withCredibleShifts(this.predictor, k, sums, likelihood);
      this.moveTo(predictor);
      size += movement;
    });
    return size;
  }

  /** White's, which hold whatever the response's true spread. They take the shifts as known. */
  standardErrors(likelihood: Likelihood): number[] {
    const { slopes, informations } = likelihood.derivatives(this.y, this.predicted);
    const bread = this.factored(informations);
    const meat = this.gram(slopes.map((slope, i) => this.weights[i] * slope * slope));
    const size = this.free.length;
    const errors = this.predictor.coefficients.map(() => 0);
    this.free.forEach((column, k) => {
      const axis =
        k === 0 ? this.centres.map((centre, j) => Number(j === 0) - centre) : this.free.map((_, j) => Number(j === k));
      const influence = solveCholesky(bread, axis);
      let variance = 0;
      for (let i = 0; i < size; i++)
        for (let j = 0; j <= i; j++) variance += (j < i ? 2 : 1) * influence[i] * meat[i * size + j] * influence[j];
      errors[column] = Math.sqrt(Math.max(variance, 0));
    });
    return errors;
  }

  /** The Gram matrix is most of a step's cost, so the last one serves while the informations stay nearly in proportion. */
  private solved(informations: Float64Array, gradient: Float64Array): Float64Array {
    const { last } = this;
    const ratio = last ? sum(informations) / sum(last.informations) : 0;
    const isNear = (before: number, i: number): boolean =>
      Math.abs(informations[i] - ratio * before) <= STALE * ratio * before;
    if (last?.informations.every(isNear)) return solveCholesky(last.factor, gradient).map((value) => value / ratio);
    this.last = { informations, factor: this.factored(informations) };
    return solveCholesky(this.last.factor, gradient);
  }

  /** A column that the earlier ones determine is passed over, as the anchors will drop it too. */
  private factored(informations: Float64Array): Cholesky {
    return cholesky(this.gram(informations), this.free.length, 1e-10);
  }

  /** The lower triangle of the weighted sum of `factor * row row'`. */
  private gram(factors: Float64Array): Float64Array {
    const { starts, columns, values } = this.sparse;
    const size = this.free.length;
    const gram = new Float64Array(size * size);
    for (let i = 0; i < factors.length; i++) {
      const factor = this.weights[i] * factors[i];
      if (factor === 0) continue;
      for (let a = starts[i], first = a, end = starts[i + 1]; a < end; a++) {
        const scaled = factor * values[a];
        for (let b = first, line = columns[a] * size; b <= a; b++) gram[line + columns[b]] += scaled * values[b];
      }
    }
    return gram;
  }

  private rowSum(factors: Float64Array): Float64Array {
    const { starts, columns, values } = this.sparse;
    const total = new Float64Array(this.free.length);
    for (let i = 0, a = 0; i < factors.length; i++) {
      const factor = this.weights[i] * factors[i];
      for (const end = starts[i + 1]; a < end; a++) total[columns[a]] += factor * values[a];
    }
    return total;
  }

  private uncentred(step: Float64Array): Float64Array {
    const change = new Float64Array(this.predictor.coefficients.length);
    for (let k = 0; k < step.length; k++) change[this.free[k]] = step[k];
    change[0] -= dot(step, this.centres);
    return change;
  }
}

function sparseRows(
  { x, columns: width, rows }: TermRows,
  free: readonly number[],
  centres: readonly number[],
): SparseRows {
  const starts = new Int32Array(rows + 1);
  // Memory that is never touched costs nothing.
  const columns = new Int32Array(rows * free.length);
  const values = new Float64Array(rows * free.length);
  let count = 0;
  for (let i = 0; i < rows; i++) {
    for (let k = 0; k < free.length; k++) {
      const value = x[i * width + free[k]] - centres[k];
      if (value === 0) continue;
      columns[count] = k;
      values[count++] = value;
    }
    starts[i + 1] = count;
  }
  return { starts, columns, values };
}

/** The predictor with its k-th shifts brought up to date. `movement` is their mean squared change, in standard errors. */
export function withCredibleShifts(
  { coefficients, shifts }: Predictor,
  k: number,
  sums: CategorySums,
  { stride }: Likelihood,
): { predictor: Predictor; movement: number } {
  const { shifts: own, collective, movement } = sums.credible(shifts[k], stride);
  return {
    predictor: { coefficients: coefficients.with(0, coefficients[0] + collective), shifts: shifts.with(k, own) },
    movement,
  };
}

/** A step smaller than this, in variances, changes nothing that the data could show. */
export const SETTLED = 1e-3;
const MOST_STEPS = 40;

/** Calls `step` until the size that it returns is negligible. */
export function settle(step: () => number): void {
  for (let count = 0; count < MOST_STEPS; count++) if (!(step() > SETTLED)) return;
}
