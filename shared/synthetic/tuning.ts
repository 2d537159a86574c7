import { type Random, seededRandom } from '../numeric/random.ts';
import { bayesianSearch } from './networks/bayesian-search.ts';
import { type Examples, isLearnable, type NetworkSettings, trainNetwork } from './networks/network-training.ts';
import { permutation, takeRows } from './sampling.ts';

export const DEFAULT_SETTINGS: NetworkSettings = {
  hidden: [32, 16],
  learningRate: 0.003,
  weightDecay: 0.1,
  batch: 256,
};

const TRIALS = 20;
const MOST_ROWS = 30_000;

const logScale = (share: number, low: number, high: number): number => low * (high / low) ** share;

function settingsAt([depth, width, rate, decay, batch]: readonly number[]): NetworkSettings {
  return {
    hidden: Array(1 + Math.floor(3 * depth)).fill(8 * Math.round(logScale(width, 1, 8))),
    learningRate: Number(logScale(rate, 3e-4, 3e-2).toPrecision(2)),
    weightDecay: Number(logScale(decay, 0.01, 3).toPrecision(2)),
    batch: 32 * Math.round(logScale(batch, 2, 16)),
  };
}

/** The settings with the least validation loss, which are `start` unless the search finds better. */
export function tune(examples: Examples, start: NetworkSettings, random: Random): NetworkSettings {
  const { x, y, offsets, likelihood } = examples;
  const rows = permutation(y.length, random).subarray(0, MOST_ROWS);
  const sample = {
    x: takeRows(x, x.length / y.length, rows),
    y: takeRows(y, 1, rows),
    offsets: takeRows(offsets, 1, rows),
    likelihood,
  };
  if (!isLearnable(sample)) return start;
  // One seed, so that every trial is judged on the same rows.
  const seed = random.below(2 ** 32);
  const lossOf = (settings: NetworkSettings): number =>
    trainNetwork(sample, settings, seededRandom(seed)).validationLoss;
  const best = bayesianSearch((point) => lossOf(settingsAt(point)), { dimensions: 5, count: TRIALS }, random);
  return best.value < lossOf(start) ? settingsAt(best.point) : start;
}
