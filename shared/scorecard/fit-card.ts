import { LEVELS } from '../config/levels.ts';
import { mapped } from '../config/transforms.ts';
import { fillColumn } from '../model/encoding/term-columns.ts';
import { BINARY } from '../model/fitting/likelihoods.ts';
import { Regression, settle } from '../model/fitting/regression.ts';
import { ascending } from '../numeric/column-sweeps.ts';
import { quantileOfSorted } from '../numeric/order-statistics.ts';
import { allRows, orderOf, rowsWhere, takeValues } from '../numeric/row-lists.ts';
import { dot, plusScaled, sum } from '../numeric/vectors.ts';
import { fitQuantiles } from '../quantile/fit-quantiles.ts';
import { type BehaviourScorer, placesAmong } from './behaviour-scorer.ts';
import { distancesOf, FEWEST_PAIRS, fitCredibility, type Halves } from './credibility.ts';
import { degreesFor } from './formulas.ts';
import { type Means, type Overall, OverallRanker, overallDesign } from './overall.ts';
import type { Agreement, Scorecard } from './scorecard.ts';
import type { CardRows } from './screening.ts';

const BANDS = 5;
/** A band's correlation is shown only from this many drivers. */
const FEWEST_IN_BAND = 30;

/** All that a scorecard is fitted to: one value for each driver of its sample. */
export interface CardSample {
  readonly current: Means;
  /** Each behaviour's normal scores. */
  readonly behaviours: readonly Float64Array[];
  /** The window's two halves, where there are trips. A driver who is not scored in one has NaN for its mean. */
  readonly halves: readonly Means[];
}

/** Every driver must be one that the current window scores. */
export function cardSampleOf(scorer: BehaviourScorer, window: CardRows, halves: readonly CardRows[]): CardSample {
  const current = scorer.measure(window);
  return {
    current,
    behaviours: current.behaviours.map(({ z }) => z),
    halves: halves.map((half) => {
      const measured = scorer.measure(half);
      return takeMeans(measured, placesAmong(measured, half.rows));
    }),
  };
}

const takeMeans = ({ distances, means, isSpotless }: Means, places: Int32Array): Means => ({
  distances: takeValues(distances, places),
  means: takeValues(means, places),
  isSpotless: takeValues(isSpotless, places),
});

/** Fits what a scorecard has beyond its behaviours' models. */
export function fitCard({
  current,
  behaviours,
  halves,
}: CardSample): Pick<Scorecard, 'overall' | 'credibility' | 'correlations' | 'bands'> {
  const overall = fitOverall(current);
  const pairs = halves.length > 0 ? pairsOf(new OverallRanker(overall), halves) : undefined;
  const distances = ascending(current.distances);
  const edges = Array.from({ length: BANDS - 1 }, (_, k) =>
    Number(quantileOfSorted(distances, (k + 1) / BANDS).toPrecision(2)),
  );
  return {
    overall,
    credibility:
      pairs && pairs[0].z.length >= FEWEST_PAIRS
        ? { ...fitCredibility(pairs), halves: agreementsOf(pairs) }
        : undefined,
    correlations: behaviours.map((a) => behaviours.map((b) => correlationOf(a, b))),
    bands: [...new Set([0, ...edges])],
  };
}

function fitOverall({ distances, means, isSpotless }: Means): Overall {
  const active = rowsWhere(means.length, (row) => !isSpotless[row]);
  // Where hardly anyone did anything, the others' means stand in: all are lower, so the active still rank last.
  const fitted = active.length > 2 ? active : allRows(means.length);
  const own = { distances: takeValues(distances, fitted), means: takeValues(means, fitted) };
  const logs = ascending(mapped(own.distances, Math.log));
  const degrees = Math.min(degreesFor(fitted.length), 3);
  const knots = [...new Set(Array.from({ length: degrees + 1 }, (_, k) => quantileOfSorted(logs, k / degrees)))];
  const { coefficients } = fitQuantiles(overallDesign(knots, own), LEVELS);
  return {
    knots,
    coefficients: coefficients.map((plane) => [...plane]),
    spotless: active.length < means.length ? fitSpotless(distances, isSpotless) : undefined,
  };
}

/** A logistic regression on the log of the distance. */
function fitSpotless(distances: Float64Array, isSpotless: Float64Array): Overall['spotless'] {
  const x = new Float64Array(2 * distances.length).fill(1);
  fillColumn(x, 2, 1, mapped(distances, Math.log));
  const rows = { x, y: isSpotless, columns: 2, rows: distances.length, categories: {} };
  const regression = new Regression(rows, { coefficients: [0, 0], shifts: [] }, [0, 1]);
  settle(() => regression.step(BINARY));
  const [intercept, slope] = regression.predictor.coefficients;
  return [intercept, slope];
}

/** Of the drivers who are scored in both halves. */
function pairsOf(ranker: OverallRanker, halves: readonly Means[]): Halves {
  const both = plusScaled(halves[0].means, 1, halves[1].means);
  const inBoth = rowsWhere(both.length, (k) => !Number.isNaN(both[k]));
  const [first, second] = halves.map((half) => takeMeans(half, inBoth)).map((own) => ({ ...own, ...ranker.rank(own) }));
  return [first, second];
}

function correlationOf(a: Float64Array, b: Float64Array): number {
  const covariance = (x: Float64Array, y: Float64Array): number => dot(x, y) - (sum(x) * sum(y)) / x.length;
  return Number((covariance(a, b) / Math.sqrt(covariance(a, a) * covariance(b, b))).toFixed(4)) || 0;
}

/** The halves' correlation by bands of distance. */
function agreementsOf(halves: Halves): Agreement[] {
  const distances = distancesOf(halves);
  const order = orderOf(distances);
  const count = Math.min(Math.floor(order.length / FEWEST_IN_BAND), 2 * BANDS);
  return Array.from({ length: count }, (_, k) => {
    const own = order.subarray(Math.floor((k * order.length) / count), Math.floor(((k + 1) * order.length) / count));
    const [first, second] = halves.map(({ z }) => takeValues(z, own));
    return {
      distance: Number(distances[own[own.length >> 1]].toPrecision(3)),
      drivers: own.length,
      correlation: correlationOf(first, second),
    };
  });
}
