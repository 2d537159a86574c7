import { LEVELS } from '../config/levels.ts';
import { takeValues } from '../model/encoding/cells.ts';
import { BINARY } from '../model/fitting/likelihoods.ts';
import { Regression, settle } from '../model/fitting/regression.ts';
import { quantileOfSorted } from '../numeric/order-statistics.ts';
import { dot, sum } from '../numeric/vectors.ts';
import { fitQuantiles } from '../quantile/fit-quantiles.ts';
import { type Measured, placesAmong } from './behaviour-scorer.ts';
import { distanceOf, FEWEST_PAIRS, fitCredibility, type Halves } from './credibility.ts';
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
  const pairs = halves ? pairsOf(new OverallRanker(overall), halves, rows) : [];
  const distances = current.distances.toSorted();
  const edges = Array.from({ length: BANDS - 1 }, (_, k) =>
    Number(quantileOfSorted(distances, (k + 1) / BANDS).toPrecision(2)),
  );
  return {
    overall,
    credibility: pairs.length >= FEWEST_PAIRS ? { ...fitCredibility(pairs), halves: agreementsOf(pairs) } : undefined,
    correlations: current.behaviours.map((a) => current.behaviours.map((b) => correlationOf(a.z, b.z))),
    bands: [...new Set([0, ...edges])],
  };
}

function fitOverall({ distances, means, isSpotless }: Means): Overall {
  const active = [...means.keys()].filter((row) => !isSpotless[row]);
  // Where hardly anyone did anything, the others' means stand in: all are lower, so the active still rank last.
  const fitted = active.length > 2 ? active : [...means.keys()];
  const own = { distances: takeValues(distances, fitted), means: takeValues(means, fitted) };
  const logs = own.distances.map(Math.log).sort();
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
  const x = Float64Array.from([...distances].flatMap((distance) => [1, Math.log(distance)]));
  const rows = { x, y: Float64Array.from(isSpotless), columns: 2, rows: distances.length, categories: {} };
  const regression = new Regression(rows, { coefficients: [0, 0], shifts: [] }, [0, 1]);
  settle(() => regression.step(BINARY));
  const [intercept, slope] = regression.predictor.coefficients;
  return [intercept, slope];
}

function pairsOf(ranker: OverallRanker, [first, second]: readonly Measured[], rows: number): Halves[] {
  const [firstZ, secondZ, places] = [ranker.rank(first).z, ranker.rank(second).z, placesAmong(second, rows)];
  return [...first.accepted].flatMap((row, k): Halves[] => {
    const other = places[row];
    if (other < 0) return [];
    return [
      [
        { z: firstZ[k], distance: first.distances[k] },
        { z: secondZ[other], distance: second.distances[other] },
      ],
    ];
  });
}

function correlationOf(a: ArrayLike<number>, b: ArrayLike<number>): number {
  const covariance = (x: ArrayLike<number>, y: ArrayLike<number>): number => dot(x, y) - (sum(x) * sum(y)) / x.length;
  return Number((covariance(a, b) / Math.sqrt(covariance(a, a) * covariance(b, b))).toFixed(4)) || 0;
}

/** The halves' correlation by bands of distance. */
function agreementsOf(pairs: readonly Halves[]): Agreement[] {
  const sorted = pairs.toSorted((a, b) => distanceOf(a) - distanceOf(b));
  const count = Math.min(Math.floor(pairs.length / FEWEST_IN_BAND), 2 * BANDS);
  return Array.from({ length: count }, (_, k) => {
    const own = sorted.slice(Math.floor((k * pairs.length) / count), Math.floor(((k + 1) * pairs.length) / count));
    const [first, second] = [0, 1].map((half) => own.map((pair) => pair[half].z));
    return {
      distance: Number(distanceOf(own[own.length >> 1]).toPrecision(3)),
      drivers: own.length,
      correlation: correlationOf(first, second),
    };
  });
}
