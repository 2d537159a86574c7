import { Ranked } from '../numeric/order-statistics.ts';
import type { Rows } from './rows.ts';

export interface SurveyedFit {
  readonly plane: Float64Array;
  /** The constant that the plane's loss is compared with. */
  readonly baseline: number;
  /** How many rows a weight of 1 stands for, where there are weights. */
  readonly meanWeight?: number;
}

/** A quantile, and the range that it is expected in. */
export interface Bracket {
  readonly share: number;
  readonly low: number;
  readonly high: number;
}

const [WEIGHT, SUM, SQUARES, DISTANCE, BASELINE_SUM, BASELINE_DISTANCE] = [0, 1, 2, 3, 4, 5];

/** The moments, the loss and some exact quantiles of a fit's residuals, from one pass that keeps only a few of them. */
export class ResidualSurvey {
  private readonly fit: SurveyedFit;
  private readonly totals = new Float64Array(6);
  private readonly brackets: (Bracket & { values: number[]; weights: number[]; weightBelow: number })[];

  constructor(fit: SurveyedFit, brackets: readonly Bracket[]) {
    this.fit = fit;
    this.brackets = brackets.map((bracket) => ({ ...bracket, values: [], weights: [], weightBelow: 0 }));
  }

  add(rows: Rows): void {
    for (const chunk of rows.chunks()) {
      const [y, weights] = [rows.y, rows.weight].map(({ values }) =>
        values.subarray(chunk.first, chunk.first + chunk.count),
      );
      const residuals = rows.x.project(chunk, this.fit.plane, rows.scratch[0]);
      this.addMoments(y, weights, residuals);
      for (const bracket of this.brackets) bracket.weightBelow += this.sift(bracket, weights, residuals);
    }
  }

  copies(): number {
    return this.totals[WEIGHT] * (this.fit.meanWeight ?? 1);
  }

  pseudoR1(level: number): number {
    const { totals } = this;
    const lean = 2 * level - 1;
    return 1 - (totals[DISTANCE] + lean * totals[SUM]) / (totals[BASELINE_DISTANCE] + lean * totals[BASELINE_SUM]);
  }

  deviation(): number {
    const [weight, sum, squares] = this.totals;
    return Math.sqrt(((squares / weight - (sum / weight) ** 2) * this.copies()) / (this.copies() - 1));
  }

  /** NaN where a bracket missed its quantile. */
  quantiles(): number[] {
    const { meanWeight } = this.fit;
    const unit = Math.min(meanWeight ?? 1, 1);
    return this.brackets.map(({ share, values, weights, weightBelow }) => {
      const ranked = new Ranked(new Float64Array(values), meanWeight ? new Float64Array(weights) : undefined);
      const position = share * (this.copies() - unit) - weightBelow * (meanWeight ?? 1);
      return position >= 0 && position + unit <= ranked.total ? ranked.at(position, unit) : Number.NaN;
    });
  }

  /** Also turns the fitted values into residuals. */
  private addMoments(y: Float64Array, weights: Float64Array, fitted: Float64Array): void {
    const { totals } = this;
    const { baseline } = this.fit;
    for (let k = 0; k < y.length; k++) {
      const residual = y[k] - fitted[k];
      fitted[k] = residual;
      totals[WEIGHT] += weights[k];
      totals[SUM] += weights[k] * residual;
      totals[SQUARES] += weights[k] * residual * residual;
      totals[DISTANCE] += weights[k] * Math.abs(residual);
      totals[BASELINE_SUM] += weights[k] * (y[k] - baseline);
      totals[BASELINE_DISTANCE] += weights[k] * Math.abs(y[k] - baseline);
    }
  }

  /** Keeps the residuals inside a bracket, and returns the weight of those under it. */
  private sift(
    { low, high, values, weights: kept }: ResidualSurvey['brackets'][number],
    weights: Float64Array,
    residuals: Float64Array,
  ): number {
    const { meanWeight } = this.fit;
    let below = 0;
    for (let k = 0; k < weights.length; k++) {
      const isBelow = +(residuals[k] < low);
      below += isBelow * weights[k];
      if (isBelow + +(residuals[k] > high) > 0) continue;
      values.push(residuals[k]);
      if (meanWeight) kept.push(weights[k] * meanWeight);
    }
    return below;
  }
}
