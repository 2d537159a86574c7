import { LEVEL_COUNT } from '../../config/levels.ts';

/** One driver's 99 sorted quantiles, joined up into a distribution. */
export class QuantileCurve {
  /** The quantiles are `values[start]` and on. */
  values: Float64Array = new Float64Array(LEVEL_COUNT);
  start = 0;
  private readonly tolerance: number;

  /** A value within `tolerance` of a quantile ties with it. */
  constructor(tolerance: number) {
    this.tolerance = tolerance;
  }

  shareUnder(value: number): number {
    return this.shareAt(value - this.tolerance);
  }

  shareUpTo(value: number): number {
    return this.shareAt(value + this.tolerance);
  }

  /** The inverse of those two, for a share strictly between 0 and 1. */
  quantile(share: number): number {
    const { values, start } = this;
    const last = start + LEVEL_COUNT - 1;
    if (share < 0.01) return values[start] + (values[start + 1] - values[start]) * Math.log2(100 * share);
    if (share >= 0.99) return values[last] - (values[last] - values[last - 1]) * Math.log2(100 * (1 - share));
    const under = Math.floor(100 * share);
    const at = start + under - 1;
    return values[at] + (100 * share - under) * (values[at + 1] - values[at]);
  }

  /** Straight between the levels. Past the ends, the share beyond halves with each step as long as the last one. */
  private shareAt(value: number): number {
    const { values, start } = this;
    let [low, high] = [start, start + LEVEL_COUNT - 1];
    if (value < values[low]) return 0.01 * 2 ** ((value - values[low]) / (values[low + 1] - values[low]));
    if (value > values[high]) return 1 - 0.01 * 2 ** ((values[high] - value) / (values[high] - values[high - 1]));
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (values[middle] <= value) low = middle;
      else high = middle;
    }
    return (low - start + 1 + ((value - values[low]) / (values[high] - values[low]) || 0)) / 100;
  }
}
