import { LEVELS } from '../config/levels.ts';
import type { EncodedRows } from '../model/encoding/encoder.ts';
import type { QuantileRanker } from '../model/scoring/quantile-ranker.ts';
import { countUpTo, Ranked } from '../numeric/order-statistics.ts';
import { sum } from '../numeric/vectors.ts';
import type { Design } from '../quantile/whitening.ts';

type Responses = Pick<Design, 'y' | 'weights'>;

/** A fold's training responses and its held-out ones, on one scale. */
interface Split {
  readonly fitted: Responses;
  readonly unseen: Responses;
}

/** The held-out pinball loss, at each level, of the training rows' plain quantiles. */
export function baselineLosses(splits: readonly Split[]): number[] {
  const losses = LEVELS.map(() => 0);
  let total = 0;
  for (const { fitted, unseen } of splits) {
    const response = new Ranked(fitted.y, fitted.weights);
    const constants = LEVELS.map((level) => response.minimiser(level));
    // Rows between the same two constants lose alike, so their weights and sums are enough.
    const [weights, sums] = [0, 1].map(() => new Float64Array(LEVELS.length + 1));
    const centre = constants[49];
    for (let i = 0; i < unseen.y.length; i++) {
      const [gap, weight] = [countUpTo(constants, unseen.y[i]), unseen.weights ? unseen.weights[i] : 1];
      weights[gap] += weight;
      sums[gap] += weight * (unseen.y[i] - centre);
    }
    LEVELS.forEach((level, k) => {
      for (let gap = 0; gap < weights.length; gap++)
        losses[k] += (gap > k ? level : level - 1) * (sums[gap] - weights[gap] * (constants[k] - centre));
    });
    total += sum(weights);
  }
  return losses.map((loss) => loss / total);
}

/** Carrying all 99 quantiles back through a first stage is slow, so the loss is measured on about this many rows. */
const STAGED_ROWS = 4000;

/**
 * The held-out pinball losses of a model with a first stage, and of its baseline. They are on the square root of the
 * response, which takes zeros, has no preferred unit, and is not ruled by the few largest.
 */
export function stagedLosses(
  folds: readonly { readonly fitted: Responses; readonly unseen: EncodedRows; readonly ranker: QuantileRanker }[],
): { losses: number[]; baseline: number[] } {
  const root = (value: number): number => Math.sign(value) * Math.sqrt(Math.abs(value));
  const losses = LEVELS.map(() => 0);
  let total = 0;
  const splits = folds.map(({ fitted, unseen, ranker }): Split => {
    // The rows are in the order of their hashes, so the first are a sample.
    const y = unseen.y.subarray(0, Math.ceil(STAGED_ROWS / folds.length)).map(root);
    for (let row = 0; row < y.length; row++) {
      const weight = unseen.weights ? unseen.weights[row] : 1;
      total += weight;
      ranker.predict(unseen, row);
      for (let k = 0; k < LEVELS.length; k++) {
        const residual = y[row] - root(ranker.quantileOf(unseen, row, k + 1));
        losses[k] += weight * residual * (LEVELS[k] - Number(residual < 0));
      }
    }
    return { fitted: { y: fitted.y.map(root), weights: fitted.weights }, unseen: { y, weights: unseen.weights } };
  });
  return { losses: losses.map((loss) => loss / total), baseline: baselineLosses(splits) };
}
