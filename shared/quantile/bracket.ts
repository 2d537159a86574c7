import { Ranked } from '../numeric/order-statistics.ts';

/** Past this many values, a bracket keeps only the weight at as many evenly spaced points. */
const MOST_VALUES = 2 ** 16;

/**
 * The residuals in the narrow range where a quantile is expected. On a few million rows and more they are rounded to a
 * millionth of their spread, which moves a standard error by far less, and keeps memory flat.
 */
export class Bracket {
  readonly share: number;
  readonly low: number;
  readonly high: number;
  private readonly values: number[] = [];
  /** Stays empty where every weight is 1. */
  private readonly weights: number[] = [];
  private grid?: Float64Array;

  constructor(share: number, low: number, high: number) {
    this.share = share;
    this.low = low;
    this.high = high;
  }

  add(value: number, weight?: number): void {
    this.values.push(value);
    if (weight !== undefined) this.weights.push(weight);
    if (this.values.length === MOST_VALUES && this.high - this.low < Infinity) this.moveToGrid();
  }

  ranked(): Ranked {
    const { values, weights, low } = this;
    if (!this.grid)
      return new Ranked(new Float64Array(values), weights.length > 0 ? new Float64Array(weights) : undefined);
    const grid = this.moveToGrid();
    return new Ranked(
      grid.map((_, k) => low + k * this.spacing()),
      grid,
    );
  }

  private spacing(): number {
    return (this.high - this.low) / MOST_VALUES;
  }

  private moveToGrid(): Float64Array {
    const { values, weights, low } = this;
    const spacing = this.spacing() || 1;
    this.grid ??= new Float64Array(MOST_VALUES + 1);
    for (let k = 0; k < values.length; k++) this.grid[Math.round((values[k] - low) / spacing)] += weights[k] ?? 1;
    values.length = 0;
    weights.length = 0;
    return this.grid;
  }
}
