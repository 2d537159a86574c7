/** A sample, by the share of its rows under each of some ascending points. */
export interface Shares {
  readonly shares: readonly number[];
  readonly rows: number;
}

/** Two samples of one distribution are this many standard errors apart about once in 10,000 times. */
export const SIGNIFICANT = 4;

/** What taking the largest of some dozens of related z-values adds to a rare one. */
const SEARCH_BIAS = 0.6;

/** The Kolmogorov-Smirnov distance. */
export const largestGap = (a: Shares, b: Shares): number =>
  Math.max(0, ...a.shares.map((share, k) => Math.abs(share - b.shares[k])));

/**
 * How many standard errors apart two samples are, once up to `slack` of each gap is forgiven. It is the larger of two
 * tests: one is the most powerful against a shift, and the other sees a changed shape or a missing tail.
 */
export function separation(batch: Shares, known: Shares, slack = 0): number {
  if (batch.rows === 0 || known.rows === 0) return 0;
  const shares = batch.shares.map((share, k) => Math.min(Math.max(known.shares[k], share - slack), share + slack));
  const nearer = { shares, rows: batch.rows };
  return Math.max(rankSum(nearer, known), largestLikelihoodRatio(nearer, known) - SEARCH_BIAS);
}

const pooledShares = (a: Shares, b: Shares): number[] =>
  a.shares.map((share, k) => (a.rows * share + b.rows * b.shares[k]) / (a.rows + b.rows));

/** Wilcoxon's z, with the rows between two points as ties. */
function rankSum(a: Shares, b: Shares): number {
  const pooled = [0, ...pooledShares(a, b), 1];
  let shift = 0;
  let variance = 1 / 12;
  for (let k = 0; k < a.shares.length; k++) shift += ((a.shares[k] - b.shares[k]) * (pooled[k + 2] - pooled[k])) / 2;
  for (let k = 1; k < pooled.length; k++) variance -= (pooled[k] - pooled[k - 1]) ** 3 / 12;
  // The normal approximation fails where nearly all rows tie, and the other test covers that.
  const hasSpread = variance * Math.min(a.rows, b.rows) > 1;
  return hasSpread ? Math.abs(shift) / Math.sqrt(variance * (1 / a.rows + 1 / b.rows)) : 0;
}

/** Berk and Jones's statistic for two samples, as a z-value: the largest G-test of "under the point or not". */
function largestLikelihoodRatio(a: Shares, b: Shares): number {
  const term = (p: number, q: number): number => (p > 1e-12 ? p * Math.log(p / q) : 0);
  const divergence = (p: number, q: number): number => term(p, q) + term(1 - p, 1 - q);
  const ratios = pooledShares(a, b).map(
    (pooled, k) => 2 * (a.rows * divergence(a.shares[k], pooled) + b.rows * divergence(b.shares[k], pooled)),
  );
  return Math.sqrt(Math.max(0, ...ratios));
}
