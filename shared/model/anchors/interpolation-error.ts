import { decileOf, LEVEL_COUNT } from '../../config/levels.ts';
import { sum } from '../../numeric/vectors.ts';
import type { InterpolationError } from '../stored-evidence.ts';

/** Sums over the rows that have each score. */
interface ByScore {
  readonly weights: Float64Array;
  readonly errors: Float64Array;
  readonly squares: Float64Array;
}

/** Returns the largest error. */
function addErrors(sums: ByScore, scores: Int32Array, exact: Int32Array, weights?: Float64Array): number {
  let largest = 0;
  for (let i = 0; i < scores.length; i++) {
    const score = scores[i];
    const weight = weights ? weights[i] : 1;
    const error = score > exact[i] ? score - exact[i] : exact[i] - score;
    sums.weights[score] += weight;
    sums.errors[score] += weight * error;
    sums.squares[score] += weight * error * error;
    if (error > largest) largest = error;
  }
  return largest;
}

/** How far some scores are from the exact ones. */
export function interpolationError(scores: Int32Array, exact: Int32Array, weights?: Float64Array): InterpolationError {
  const zeros = (): Float64Array => new Float64Array(LEVEL_COUNT + 1);
  const sums = { weights: zeros(), errors: zeros(), squares: zeros() };
  const maxError = addErrors(sums, scores, exact, weights);
  const total = sum(sums.weights);
  const mse = sum(sums.squares) / total;
  const mseByDecile = Array.from({ length: 10 }, (_, decile) => {
    const within = (values: Float64Array): number => sum(values.filter((_, score) => decileOf(score) === decile));
    return within(sums.weights) > 0 ? within(sums.squares) / within(sums.weights) : mse;
  });
  return { mse, rmse: Math.sqrt(mse), mae: sum(sums.errors) / total, maxError, rows: scores.length, mseByDecile };
}
