import { logistic } from '../../numeric/logistic.ts';
import { CountDistribution, type CountShape } from '../first-stage/count-distribution.ts';
import type { Derivatives } from './credibility.ts';
import type { Likelihood } from './regression.ts';

const blank = (rows: number): Derivatives => ({ slopes: new Float64Array(rows), informations: new Float64Array(rows) });

/** For a response of 0 or 1. NaN leaves a row out, here and below. */
export const BINARY: Likelihood = {
  stride: 2,
  derivatives(y, predicted) {
    const { slopes, informations } = blank(y.length);
    for (let i = 0; i < y.length; i++) {
      if (Number.isNaN(y[i])) continue;
      // Where a term separates the two outcomes, odds of a million to one are far enough.
      const chance = Math.min(Math.max(logistic(predicted[i]), 1e-6), 1 - 1e-6);
      slopes[i] = y[i] - chance;
      informations[i] = chance * (1 - chance);
    }
    return { slopes, informations };
  },
};

/** A residual beyond this many spreads pulls no harder. */
const HUBER_REACH = 2;

/** Huber's loss, for a smooth response with a given spread. */
export const huber = (spread: number): Likelihood => ({
  stride: Infinity,
  derivatives: (y, predicted) => huberDerivatives(y, predicted, spread),
});

function huberDerivatives(y: Float64Array, predicted: Float64Array, spread: number): Derivatives {
  const { slopes, informations } = blank(y.length);
  for (let i = 0; i < y.length; i++) {
    if (Number.isNaN(y[i])) continue;
    slopes[i] = Math.min(Math.max((y[i] - predicted[i]) / spread, -HUBER_REACH), HUBER_REACH) / spread;
    informations[i] = 1 / (spread * spread);
  }
  return { slopes, informations };
}

/** A count of over a hundred times the mean, such as a sensor's error code, is scored but does not sway that mean. */
export const isWildCount = (count: number, mean: number): boolean => count > 100 * (1 + mean);

/** The chance that a count came from the negative binomial, and not from a driver who never has any. */
export function activeChance(distribution: CountDistribution, count: number): number {
  const { never } = distribution;
  if (count > 0 || never === 0) return 1;
  const active = (1 - never) * Math.exp(distribution.logZero);
  return active / (never + active);
}

export const counting = (shape: CountShape): Likelihood => ({
  stride: 1,
  derivatives: (y, predicted) => countDerivatives(y, predicted, new CountDistribution(shape)),
});

function countDerivatives(y: Float64Array, predicted: Float64Array, distribution: CountDistribution): Derivatives {
  const { slopes, informations } = blank(y.length);
  for (let i = 0; i < y.length; i++) {
    const { mean, size, never } = distribution.at(predicted[i]);
    if (isWildCount(y[i], mean)) continue;
    const damping = size / (size + mean);
    slopes[i] = activeChance(distribution, y[i]) * (y[i] - mean) * damping;
    // A zero that may be either kind says less of the mean.
    const lost = never === 0 ? 0 : never * activeChance(distribution, 0) * mean * damping;
    informations[i] = mean * damping * (1 - never - lost);
  }
  return { slopes, informations };
}
