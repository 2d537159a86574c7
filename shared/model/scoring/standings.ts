import { LEVEL_COUNT } from '../../config/levels.ts';

const ZEROS = new Float64Array(LEVEL_COUNT);

/** Where some rows stand among their predicted quantiles. */
export class Standings {
  readonly score: Int32Array;
  /** How many quantiles are under the response, and how many are under it or tie with it. */
  readonly below: Uint8Array;
  readonly upTo: Uint8Array;
  /** The peers' quantiles at the kept percentiles, in the response's own units. */
  readonly quantiles: Float64Array[];
  readonly kept: readonly number[];
  /** At each level, the weighted sum of `quantile - response`, and of its size: together they give the pinball loss. */
  gaps: Float64Array = ZEROS;
  distances: Float64Array = ZEROS;
  /** Whether those sums are wanted. A model with a first stage has none. */
  readonly isTallied: boolean;
  /** The shares of each row's peers who are under it, and under it or tied with it. Only `withShares` asks for them. */
  shares?: { readonly under: Float64Array; readonly upTo: Float64Array };
  /** The number of rows whose planes cross. */
  crossed = 0;

  constructor(rows: number, kept: readonly number[] = [], isTallied = true) {
    this.isTallied = isTallied;
    this.score = new Int32Array(rows);
    this.below = new Uint8Array(rows);
    this.upTo = new Uint8Array(rows);
    this.kept = kept;
    this.quantiles = kept.map(() => new Float64Array(rows));
  }

  withShares(): this {
    this.shares = { under: new Float64Array(this.score.length), upTo: new Float64Array(this.score.length) };
    return this;
  }
}
