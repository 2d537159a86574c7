import quantile from '@stdlib/stats-base-dists-normal-quantile';
import { countUpTo } from '../numeric/order-statistics.ts';

const density = (z: number): number => Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI);

/** 99 quantiles cannot place a driver nearer to either end than this. */
const EDGE = 0.005;
/** An interval of shares narrower than this is a point. */
const POINT = 1e-6;

/** The normal score of a share. For a tie, which spans an interval of shares, it is the mean over that interval. */
function normalScore(low: number, high: number): number {
  const middle = (low + high) / 2;
  if (high - low < POINT || middle < EDGE || middle > 1 - EDGE)
    return quantile(Math.min(Math.max(middle, EDGE), 1 - EDGE), 0, 1);
  return (density(quantile(low, 0, 1)) - density(quantile(high, 0, 1))) / (high - low);
}

export function normalScoresOf({ under, upTo }: Readonly<Record<'under' | 'upTo', Float64Array>>): Float64Array {
  const scores = new Float64Array(under.length);
  for (let i = 0; i < scores.length; i++) scores[i] = normalScore(under[i], upTo[i]);
  return scores;
}

/** The standard deviation of normal scores, which is under 1 where the lowest `tied` share all have one score. */
export function spreadWithTie(tied: number): number {
  if (tied < POINT) return 1;
  const edge = quantile(tied, 0, 1);
  return Math.sqrt(1 - tied + edge * density(edge) + density(edge) ** 2 / tied);
}

/** A share as a whole percentile from 1 to 99. */
export const percentileAt = (share: number): number => Math.min(Math.max(Math.round(100 * share), 1), 99);

/** The normal scores at which one whole percentile gives way to the next. */
const EDGES = Float64Array.from({ length: 98 }, (_, k) => quantile((k + 1.5) / 100, 0, 1));

/** A normal score as a whole percentile from 1 to 99. */
export const percentileOf = (z: number): number => 1 + countUpTo(EDGES, z);
