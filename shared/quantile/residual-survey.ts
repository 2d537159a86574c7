import type { Arena } from '../numeric/arena.ts';
import type { Bracket } from './bracket.ts';
import { onceFor } from './once-for.ts';
import { residualKernel } from './residual-kernel.ts';
import { CHUNK, type Rows } from './rows.ts';

export interface SurveyedFit {
  readonly plane: Float64Array;
  /** The constant that the plane's loss is compared with. */
  readonly baseline: number;
  /** How many rows a weight of 1 stands for, where there are weights. */
  readonly meanWeight?: number;
}

// The places in the totals. The weight below each of up to two brackets comes last.
const [WEIGHT, SUM, SQUARES, DISTANCE, BASELINE_SUM, BASELINE_DISTANCE, WEIGHT_BELOW] = [0, 1, 2, 3, 4, 5, 6];
const TOTALS = WEIGHT_BELOW + 2;

const toolsIn = onceFor((arena: Arena) => ({
  totals: arena.floats(TOTALS),
  picked: arena.allocate(Int32Array, CHUNK),
}));

/** The moments, the loss and some quantiles of a fit's residuals, from one pass that keeps only a few of them. */
export class ResidualSurvey {
  private readonly fit: SurveyedFit;
  private readonly totals = new Float64Array(TOTALS);
  private readonly brackets: readonly Bracket[];

  constructor(fit: SurveyedFit, brackets: readonly Bracket[]) {
    this.fit = fit;
    this.brackets = brackets;
  }

  add(rows: Rows): void {
    const { addMoments, sift } = residualKernel(rows.arena);
    const { totals, picked } = toolsIn(rows.arena);
    const { brackets, fit } = this;
    const chunks = rows.chunks();
    totals.values.set(this.totals);
    for (let c = 0; c < chunks.length; c++) {
      const { first, count } = chunks[c];
      rows.project(chunks[c], fit.plane);
      addMoments(rows.pointer, first, count, fit.baseline, totals.pointer);
      for (let k = 0; k < brackets.length; k++) {
        const { low, high } = brackets[k];
        const found = sift(rows.pointer, first, count, low, high, totals.at(WEIGHT_BELOW + k), picked.pointer);
        this.keep(brackets[k], rows, first, picked.values, found);
      }
    }
    this.totals.set(totals.values);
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
    const [weight, sum, squares] = [WEIGHT, SUM, SQUARES].map((place) => this.totals[place]);
    return Math.sqrt(((squares / weight - (sum / weight) ** 2) * this.copies()) / (this.copies() - 1));
  }

  /** NaN where a bracket missed its quantile. */
  quantiles(): number[] {
    const { meanWeight } = this.fit;
    const unit = Math.min(meanWeight ?? 1, 1);
    return this.brackets.map((bracket, k) => {
      const ranked = bracket.ranked();
      const position = bracket.share * (this.copies() - unit) - this.totals[WEIGHT_BELOW + k] * (meanWeight ?? 1);
      return position >= 0 && position + unit <= ranked.total ? ranked.at(position, unit) : Number.NaN;
    });
  }

  private keep(bracket: Bracket, rows: Rows, first: number, picked: Int32Array, count: number): void {
    const { meanWeight } = this.fit;
    const residuals = rows.fitted.values;
    const weights = rows.weight.values;
    for (let k = 0; k < count; k++)
      bracket.add(residuals[picked[k]], meanWeight && weights[first + picked[k]] * meanWeight);
  }
}
