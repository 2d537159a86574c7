import normalCdf from '@stdlib/stats-base-dists-normal-cdf';
import { cholesky, solveCholesky } from '../../numeric/cholesky.ts';
import type { Random } from '../../numeric/random.ts';
import { dot } from '../../numeric/vectors.ts';

export interface Evaluation {
  readonly point: readonly number[];
  readonly value: number;
}

const RANDOM_TRIALS = 5;
const CANDIDATES = 500;
const NOISE = 0.01;
const LENGTH_SCALES = [0.15, 0.3, 0.6, 1.2];

/** Matérn 5/2, as Snoek, Larochelle and Adams (2012) advise. */
function covariance(a: readonly number[], b: readonly number[], lengthScale: number): number {
  const r = (Math.sqrt(5) * Math.hypot(...a.map((value, i) => value - b[i]))) / lengthScale;
  return (1 + r + (r * r) / 3) * Math.exp(-r);
}

/** A Gaussian process through the trials, whose values must be standardised. */
function fitProcess(trials: readonly Evaluation[], lengthScale: number) {
  const size = trials.length;
  const towards = (point: readonly number[]): number[] => trials.map((t) => covariance(t.point, point, lengthScale));
  const matrix = Float64Array.from(trials.flatMap(({ point }) => towards(point)));
  for (let i = 0; i < size; i++) matrix[i * size + i] += NOISE;
  const factor = cholesky(matrix, size);
  const values = trials.map(({ value }) => value);
  const weights = solveCholesky(factor, values);
  const least = Math.min(...values);
  return {
    evidence: values.reduce((sum, _, i) => sum - Math.log(factor.lower[i * size + i]), -dot(values, weights) / 2),
    expectedImprovement(point: readonly number[]): number {
      const k = towards(point);
      const spread = Math.sqrt(Math.max(1 - dot(k, solveCholesky(factor, k)), 1e-12));
      const z = (least - dot(k, weights)) / spread;
      return spread * (z * normalCdf(z, 0, 1) + Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI));
    },
  };
}

function highest<Item>(items: readonly Item[], score: (item: Item) => number): Item {
  const scores = items.map(score);
  return items[scores.indexOf(Math.max(...scores))];
}

function mostPromising(trials: readonly Evaluation[], candidates: readonly number[][]): number[] {
  // Ranks, so that one diverged trial does not flatten the rest.
  const ranked = trials.map(({ point, value }) => {
    const rank = trials.filter((other) => other.value < value).length;
    return { point, value: Math.sqrt(12) * ((rank + 0.5) / trials.length - 0.5) };
  });
  const processes = LENGTH_SCALES.map((lengthScale) => fitProcess(ranked, lengthScale));
  return highest(candidates, highest(processes, ({ evidence }) => evidence).expectedImprovement);
}

/** Minimises a costly function on the unit cube by Bayesian optimisation. Returns the best of `count` trials. */
export function bayesianSearch(
  objective: (point: readonly number[]) => number,
  { dimensions, count }: { readonly dimensions: number; readonly count: number },
  random: Random,
): Evaluation {
  const anywhere = (): number[] => Array.from({ length: dimensions }, random.uniform);
  const trials: Evaluation[] = [];
  while (trials.length < count) {
    const point =
      trials.length < RANDOM_TRIALS ? anywhere() : mostPromising(trials, Array.from({ length: CANDIDATES }, anywhere));
    trials.push({ point, value: objective(point) });
  }
  return highest(trials, ({ value }) => -value);
}
