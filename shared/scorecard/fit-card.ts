import { LEVELS } from '../config/levels.ts';
import { mapped } from '../config/transforms.ts';
import { fillColumn } from '../model/encoding/term-columns.ts';
import { BINARY } from '../model/fitting/likelihoods.ts';
import { Regression, settle } from '../model/fitting/regression.ts';
import { ascending } from '../numeric/column-sweeps.ts';
import { quantileOfSorted } from '../numeric/order-statistics.ts';
import { allRows, orderOf, rowsWhere, takeCodes, takeValues } from '../numeric/row-lists.ts';
import { dot, sum } from '../numeric/vectors.ts';
import { fitQuantiles } from '../quantile/fit-quantiles.ts';
import { type Measured, placesAmong } from './behaviour-scorer.ts';
import { distancesOf, FEWEST_PAIRS, fitCredibility, type Halves, type Measurements } from './credibility.ts';
import { degreesFor } from './formulas.ts';
import { type Means, type Overall, OverallRanker, overallDesign } from './overall.ts';
import type { Agreement, Scorecard } from './scorecard.ts';

const BANDS = 5;
/** A band's correlation is shown only from this many drivers. */
const FEWEST_IN_BAND = 30;

/** The same drivers over the current window and, where there are trips, over its halves. */
export interface CardSample {
  readonly rows: number;
  readonly current: Measured;
  readonly halves?: readonly Measured[];
}

/** Fits what a scorecard has beyond its behaviours' models. */
export function fitCard({
  rows,
  current,
  halves,
}: CardSample): Pick<Scorecard, 'overall' | 'credibility' | 'correlations' | 'bands'> {
  const overall = fitOverall(current);
  const pairs = halves ? pairsOf(new OverallRanker(overall), halves, rows) : undefined;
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
    correlations: current.behaviours.map((a) => current.behaviours.map((b) => correlationOf(a.z, b.z))),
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
function fitSpotless(distances: Float64Array, isSpotless: Uint8Array): Overall['spotless'] {
  const x = new Float64Array(2 * distances.length).fill(1);
  fillColumn(x, 2, 1, mapped(distances, Math.log));
  const rows = { x, y: new Float64Array(isSpotless), columns: 2, rows: distances.length, categories: {} };
  const regression = new Regression(rows, { coefficients: [0, 0], shifts: [] }, [0, 1]);
  settle(() => regression.step(BINARY));
  const [intercept, slope] = regression.predictor.coefficients;
  return [intercept, slope];
}

const takeMeasurements = ({ z, distances }: Measurements, rows: Int32Array): Measurements => ({
  z: takeValues(z, rows),
  distances: takeValues(distances, rows),
});

/** Of the drivers who are scored in both halves. */
function pairsOf(ranker: OverallRanker, [first, second]: readonly Measured[], rows: number): Halves {
  const inSecond = takeCodes(placesAmong(second, rows), first.accepted);
  const inBoth = rowsWhere(inSecond.length, (k) => inSecond[k] >= 0);
  return [
    takeMeasurements({ ...first, ...ranker.rank(first) }, inBoth),
    takeMeasurements({ ...second, ...ranker.rank(second) }, takeCodes(inSecond, inBoth)),
  ];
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
