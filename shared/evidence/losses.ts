import { LEVELS } from '../config/levels.ts';
import { mapped } from '../config/transforms.ts';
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

/** Rows between the same two constants lose alike, so their weights and their sums, less a centre, are enough. */
function sumsByGap(
  { y, weights: given }: Responses,
  constants: Float64Array,
  centre: number,
): Record<'weights' | 'sums', Float64Array> {
  const weights = new Float64Array(constants.length + 1);
  const sums = new Float64Array(weights.length);
  for (let i = 0; i < y.length; i++) {
    const gap = countUpTo(constants, y[i]);
    const weight = given ? given[i] : 1;
    weights[gap] += weight;
    sums[gap] += weight * (y[i] - centre);
  }
  return { weights, sums };
}

/** The held-out pinball loss, at each level, of the training rows' plain quantiles. */
export function baselineLosses(splits: readonly Split[]): number[] {
  const losses = LEVELS.map(() => 0);
  let total = 0;
  for (const { fitted, unseen } of splits) {
    const response = new Ranked(fitted.y, fitted.weights);
    const constants = LEVELS.map((level) => response.minimiser(level));
    const centre = constants[49];
    const { weights, sums } = sumsByGap(unseen, Float64Array.from(constants), centre);
    for (const [k, level] of LEVELS.entries()) {
      const sideLoss = (from: number, to?: number): number =>
        sum(sums.subarray(from, to)) - sum(weights.subarray(from, to)) * (constants[k] - centre);
      losses[k] += level * sideLoss(k + 1) + (level - 1) * sideLoss(0, k + 1);
    }
    total += sum(weights);
  }
  return losses.map((loss) => loss / total);
}

/** Carrying all 99 quantiles back through a first stage is slow, so the loss is measured on about this many rows. */
const STAGED_ROWS = 4000;

const root = (value: number): number => Math.sign(value) * Math.sqrt(Math.abs(value));

function addLosses(losses: Float64Array, ranker: QuantileRanker, unseen: EncodedRows, row: number): void {
  const weight = unseen.weights ? unseen.weights[row] : 1;
  const y = root(unseen.y[row]);
  for (let k = 0; k < losses.length; k++) {
    const residual = y - root(ranker.quantileOf(unseen, row, k + 1));
    losses[k] += weight * residual * (LEVELS[k] - +(residual < 0));
  }
}

/**
 * The held-out pinball losses of a model with a first stage, and of its baseline. They are on the square root of the
 * response, which takes zeros, has no preferred unit, and is not ruled by the few largest.
 */
export function stagedLosses(
  folds: readonly { readonly fitted: Responses; readonly unseen: EncodedRows; readonly ranker: QuantileRanker }[],
): { losses: number[]; baseline: number[] } {
  const losses = new Float64Array(LEVELS.length);
  let total = 0;
  const splits = folds.map(({ fitted, unseen, ranker }): Split => {
    // The rows are in the order of their hashes, so the first are a sample.
    const y = mapped(unseen.y.subarray(0, Math.ceil(STAGED_ROWS / folds.length)), root);
    for (let row = 0; row < y.length; row++) {
      total += unseen.weights ? unseen.weights[row] : 1;
      ranker.predict(unseen, row);
      addLosses(losses, ranker, unseen, row);
    }
    return { fitted: { y: mapped(fitted.y, root), weights: fitted.weights }, unseen: { y, weights: unseen.weights } };
  });
  return { losses: Array.from(losses, (loss) => loss / total), baseline: baselineLosses(splits) };
}
