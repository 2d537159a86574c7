import { type Cholesky, cholesky, solveCholesky } from '../../numeric/cholesky.ts';
import { borrowing, into } from '../../numeric/lending.ts';
import { spansOf } from '../../numeric/matrix.ts';
import { WASM } from '../../numeric/regression.generated.ts';
import { dot, plusScaled, sum, timesEach } from '../../numeric/vectors.ts';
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

/** Rows are summed this many at a time. */
const SPAN_ROWS = 2048;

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
  private last?: { readonly informations: Float64Array; readonly factor: Cholesky };

  /** `start` has the values at which the columns that are not `free` stay. */
  constructor(rows: TermRows & Pick<Design, 'y' | 'weights'>, start: Predictor, free: readonly number[]) {
    const { y, weights } = rows;
    const meanWeight = weights ? sum(weights) / y.length : 1;
    this.rows = rows;
    this.y = y;
    this.weights = weights?.map((weight) => weight / meanWeight) ?? new Float64Array(y.length).fill(1);
    this.free = free;
    this.centres = free.map((column) => (column === 0 ? 0 : centreOf(rows, column)));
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
    const meat = this.gram(timesEach(timesEach(slopes, slopes), this.weights));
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
    if (last && areInProportion(informations, last.informations, ratio))
      return solveCholesky(last.factor, gradient).map((value) => value / ratio);
    this.last = { informations, factor: this.factored(informations) };
    return solveCholesky(this.last.factor, gradient);
  }

  /** A column that the earlier ones determine is passed over, as the anchors will drop it too. */
  private factored(informations: Float64Array): Cholesky {
    return cholesky(this.gram(informations), this.free.length, 1e-10);
  }

  /** The lower triangle of the weighted sum of `factor * row row'`. */
  private gram(factors: Float64Array): Float64Array {
    const { free } = this;
    const line = this.rows.columns + 1;
    const lower = this.summed('sumSquares', factors, line * this.rows.columns);
    return Float64Array.from(free.flatMap((i) => free.map((j) => lower[Math.max(i, j) * line + Math.min(i, j)])));
  }

  private rowSum(factors: Float64Array): Float64Array {
    const total = this.summed('sumRows', factors, this.rows.columns);
    return Float64Array.from(this.free, (column) => total[column]);
  }

  /** Adds up what a kernel makes of each span of the centred rows. */
  private summed(kernel: 'sumRows' | 'sumSquares', factors: Float64Array, size: number): Float64Array {
    const { x, columns, rows } = this.rows;
    const [centres, own] = [columns, size].map((length) => new Float64Array(length));
    for (const [k, column] of this.free.entries()) centres[column] = this.centres[k];
    const weighted = timesEach(factors, this.weights);
    let total: Float64Array = new Float64Array(size);
    for (const { first, count } of spansOf(rows, SPAN_ROWS)) {
      const span = x.subarray(first * columns, (first + count) * columns);
      borrowing(WASM)[kernel](span, count, columns, centres, weighted.subarray(first, first + count), into(own));
      total = plusScaled(total, 1, own);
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

/** A column's mean, or 0 where it is mostly zeros, which then cost nothing. */
function centreOf({ x, columns, rows }: TermRows, column: number): number {
  let total = 0;
  let zeros = 0;
  for (let at = column; at < x.length; at += columns) {
    total += x[at];
    zeros += +(x[at] === 0);
  }
  return zeros > rows / 2 ? 0 : total / rows;
}

function areInProportion(now: Float64Array, before: Float64Array, ratio: number): boolean {
  for (let i = 0; i < now.length; i++)
    if (!(Math.abs(now[i] - ratio * before[i]) <= STALE * ratio * before[i])) return false;
  return true;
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
