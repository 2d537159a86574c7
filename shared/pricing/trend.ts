import normalQuantile from '@stdlib/stats-base-dists-normal-quantile';
import { LEVELS } from '../config/levels.ts';
import { fitGlm } from '../numeric/glm.ts';
import { dot, sum } from '../numeric/vectors.ts';
import type { Experience } from './experience.ts';

const NORMAL_SCORES = Float64Array.from(LEVELS, (level) => normalQuantile(level, 0, 1));

/** R's `glm(claims ~ qnorm(score / 100) + offset(log(expected)), poisson)`. */
export interface Trend {
  readonly intercept: number;
  readonly slope: number;
  /** The slope's, if claims are Poisson. */
  readonly standardError: number;
  /** Fitted over expected claims, at each score. */
  readonly ratios: Float64Array;
}

export function fitTrend({ claims, expected }: Experience): Trend {
  const held = [...expected.keys()].filter((k) => expected[k] > 0);
  const [intercept, slope] =
    sum(claims) > 0
      ? fitGlm('poisson', {
          x: Float64Array.from(held.flatMap((k) => [1, NORMAL_SCORES[k]])),
          columns: 2,
          y: Float64Array.from(held, (k) => claims[k]),
          offsets: Float64Array.from(held, (k) => Math.log(expected[k])),
        }).coefficients
      : [0, 0];
  const ratios = NORMAL_SCORES.map((z) => Math.exp(intercept + slope * z));
  const means = ratios.map((ratio, k) => ratio * expected[k]);
  return {
    intercept,
    slope,
    standardError: held.length > 1 ? (sum(means) * scoreVariance(means)) ** -0.5 : Number.NaN,
    ratios,
  };
}

/** Of the normal scores, given a weight at each score. It is near 1 for true percentiles, and less for habits. */
export function scoreVariance(weights: Float64Array): number {
  const centre = dot(weights, NORMAL_SCORES) / sum(weights);
  return sum(weights.map((weight, k) => weight * (NORMAL_SCORES[k] - centre) ** 2)) / sum(weights);
}
