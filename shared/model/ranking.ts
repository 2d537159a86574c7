import { type Mixer, mixerOf } from '../numeric/mixer.ts';
import { countUpTo } from '../numeric/order-statistics.ts';
import type { Design } from '../quantile/whitening.ts';
import { LEVEL_COUNT } from './levels.ts';
import type { Options } from './options.ts';

export interface ScoreRule {
  readonly scoreRule: Options['scoreRule'];
  /** A response this near to a quantile ties with it. */
  readonly tolerance: number;
}

/** Where some rows stand among their predicted quantiles. */
export class Standings {
  readonly score: Int32Array;
  /** How many quantiles are under the response, and how many are under it or tie with it. */
  readonly below: Uint8Array;
  readonly upTo: Uint8Array;
  /** The sorted quantiles at the kept percentiles, on the model's scale. */
  readonly quantiles: Float64Array[];
  readonly kept: readonly number[];
  /** At each level, the weighted sum of `quantile - response`, and of its size: together they give the pinball loss. */
  readonly gaps = new Float64Array(LEVEL_COUNT);
  readonly distances = new Float64Array(LEVEL_COUNT);
  /** The number of rows whose planes cross. */
  crossed = 0;

  constructor(rows: number, kept: readonly number[] = []) {
    this.score = new Int32Array(rows);
    this.below = new Uint8Array(rows);
    this.upTo = new Uint8Array(rows);
    this.kept = kept;
    this.quantiles = kept.map(() => new Float64Array(rows));
  }
}

/** Scores rows against 99 planes. */
export class Ranker {
  readonly rule: ScoreRule;
  /** The latest row's quantiles: as predicted, and sorted. */
  readonly predicted = new Float64Array(LEVEL_COUNT);
  readonly sorted = new Float64Array(LEVEL_COUNT);
  private readonly predictor: Mixer;

  constructor(planes: readonly ArrayLike<number>[], rule: ScoreRule) {
    this.rule = rule;
    this.predictor = mixerOf(planes, Array(planes[0].length).fill(0));
  }

  /** Predicts and sorts one row's quantiles, and says whether they crossed. */
  predict({ x, columns }: Design, row: number): boolean {
    const { predicted, sorted } = this;
    this.predictor(x, row * columns, predicted, 0);
    let crossing = 0;
    // An insertion sort, as they are nearly in order.
    for (let k = 0; k < LEVEL_COUNT; k++) {
      const value = predicted[k];
      let at = k;
      for (; at > 0 && sorted[at - 1] > value; at--) {
        crossing = Math.max(crossing, sorted[at - 1] - value);
        sorted[at] = sorted[at - 1];
      }
      sorted[at] = value;
    }
    return crossing > this.rule.tolerance;
  }

  /** The score of a response among the latest row's quantiles. */
  scoreOf(y: number): number {
    const { sorted, predicted } = this;
    const { tolerance, scoreRule } = this.rule;
    if (scoreRule === 'paper') {
      let nearest = 0;
      for (let k = 1; k < LEVEL_COUNT; k++)
        if (Math.abs(y - predicted[k]) < Math.abs(y - predicted[nearest])) nearest = k;
      return nearest + 1;
    }
    const upTo = countUpTo(sorted, y + tolerance);
    const below = this.countBelow(y, upTo);
    if (upTo > below) return (below + 1 + upTo) >> 1;
    if (below === 0 || below === LEVEL_COUNT) return Math.max(below, 1);
    return y - sorted[below - 1] <= sorted[below] - y + tolerance ? below : below + 1;
  }

  /** Writes the design's rows into `standings`, from row `first` on. */
  rank(design: Design, standings = new Standings(design.y.length), first = 0): Standings {
    const { sorted } = this;
    const { gaps, distances, kept, quantiles } = standings;
    for (let i = 0; i < design.y.length; i++) {
      const y = design.y[i];
      const weight = design.weights ? design.weights[i] : 1;
      if (this.predict(design, i)) standings.crossed++;
      const upTo = countUpTo(sorted, y + this.rule.tolerance);
      standings.score[first + i] = this.scoreOf(y);
      standings.upTo[first + i] = upTo;
      standings.below[first + i] = this.countBelow(y, upTo);
      for (let k = 0; k < kept.length; k++) quantiles[k][first + i] = sorted[kept[k] - 1];
      for (let k = 0; k < LEVEL_COUNT; k++) {
        const gap = weight * (sorted[k] - y);
        gaps[k] += gap;
        distances[k] += Math.abs(gap);
      }
    }
    return standings;
  }

  private countBelow(y: number, upTo: number): number {
    let below = upTo;
    while (below > 0 && this.sorted[below - 1] >= y - this.rule.tolerance) below--;
    return below;
  }
}
