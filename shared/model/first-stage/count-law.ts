import normalCdf from '@stdlib/stats-base-dists-normal-cdf';
import normalQuantile from '@stdlib/stats-base-dists-normal-quantile';
import { CountDistribution } from './count-distribution.ts';
import type { PeerLaw, Shares } from './peer-law.ts';
import type { QuantileCurve } from './quantile-curve.ts';
import { type CountStage, countOf } from './stage.ts';

/** Nearer to 0 or 1 than this, a sum of chances is mostly rounding. */
const LEAST_SHARE = 1e-12;

const bounded = (share: number): number => Math.min(Math.max(share, LEAST_SHARE), 1 - LEAST_SHARE);
const normalScore = (share: number): number => normalQuantile(bounded(share), 0, 1);

/** A count's interval under the negative binomial, as normal scores, which the anchors' quantiles then correct. */
export class CountLaw implements PeerLaw {
  private readonly stage: CountStage;
  private readonly logMeans: Float64Array;
  private readonly distribution: CountDistribution;
  private row = -1;

  constructor(stage: CountStage, logMeans: Float64Array) {
    this.stage = stage;
    this.logMeans = logMeans;
    this.distribution = new CountDistribution(stage);
  }

  fitted(row: number, response: number, draw: number): number {
    const { under, upTo } = this.intervalOf(row, response);
    return normalScore(under + draw * (upTo - under));
  }

  locate(row: number, response: number, curve: QuantileCurve, shares: Shares): void {
    const { least, cap = Infinity } = this.stage;
    const { under, upTo } = this.intervalOf(row, response);
    shares.under = response <= least ? 0 : curve.shareUnder(normalScore(under));
    shares.upTo = response < least ? 0 : response >= cap ? 1 : curve.shareUpTo(normalScore(upTo));
  }

  quantile(row: number, share: number, curve: QuantileCurve): number {
    const { least, step, cap = Infinity } = this.stage;
    return Math.min(least + step * this.at(row).quantile(bounded(normalCdf(curve.quantile(share), 0, 1))), cap);
  }

  private intervalOf(row: number, response: number): Shares {
    const { cap = Infinity } = this.stage;
    const distribution = this.at(row);
    const count = countOf(this.stage, response);
    distribution.locate(Math.floor(count));
    // No peer ties with a fraction.
    if (!Number.isInteger(count)) distribution.under = distribution.upTo;
    if (response >= cap) distribution.upTo = 1;
    return distribution;
  }

  private at(row: number): CountDistribution {
    if (row !== this.row) this.distribution.at(this.logMeans[row]);
    this.row = row;
    return this.distribution;
  }
}
