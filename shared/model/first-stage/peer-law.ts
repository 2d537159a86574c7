import type { QuantileCurve } from './quantile-curve.ts';

/** The shares of a driver's peers who are under a response, and who are under it or at it. */
export interface Shares {
  under: number;
  upTo: number;
}

/** What a first stage expects of some rows. With the anchors' quantiles for a row, that makes its peers' distribution. */
export interface PeerLaw {
  /** The value that the anchors are fitted to, or NaN if the row is left out. `draw` is between 0 and 1. */
  fitted(row: number, response: number, draw: number): number;
  locate(row: number, response: number, curve: QuantileCurve, shares: Shares): void;
  /** The smallest response with at least this share of the peers under it or at it. */
  quantile(row: number, share: number, curve: QuantileCurve): number;
}
