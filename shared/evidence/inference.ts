import tCdf from '@stdlib/stats-base-dists-t-cdf';
import tQuantile from '@stdlib/stats-base-dists-t-quantile';
import type { LevelInference, Leverage } from '../model/stored-evidence.ts';
import { cholesky, solveCholesky } from '../numeric/cholesky.ts';
import { dot, project } from '../numeric/vectors.ts';
import { coefficientsOf, type Frame } from '../quantile/frame.ts';
import { type LevelSums, tailBias } from '../quantile/kernel-density.ts';

const CONFIDENCE = 0.9;

export interface SummedLevel extends LevelSums {
  readonly percentile: number;
  readonly vertex: readonly number[];
}

/**
 * Powell's kernel sandwich. Standard errors are his; intervals and p-values allow for the kernel's bias in the tails.
 * `gram` is `sum w x x'` in the frame, and `copies` the sum of the weights.
 */
export function inferenceOf(
  levels: readonly SummedLevel[],
  frame: Frame,
  gram: readonly number[],
  copies: number,
): LevelInference[] {
  const size = frame.matrix.length;
  const axes = frame.matrix.map((_, k) =>
    coefficientsOf(
      { ...frame, responseCentre: 0 },
      frame.matrix.map((_, j) => Number(j === k)),
    ),
  );
  const meat = Float64Array.from(gram);
  const freedom = copies - size;
  const reach = tQuantile((1 + CONFIDENCE) / 2, freedom);
  const spread = new Float64Array(size);

  return levels.map(({ percentile, vertex, pseudoR1, hessian }) => {
    const level = percentile / 100;
    const bias = tailBias(level, copies);
    const bread = hessian && freedom > 0 ? cholesky(Float64Array.from(hessian), size) : undefined;
    const isUsable = bread?.unexplained.every((share) => share > 0);
    const terms = Array.from(coefficientsOf(frame, vertex), (estimate, column) => {
      if (!bread || !isUsable) return { estimate };
      const influence = solveCholesky(
        bread,
        axes.map((axis) => axis[column]),
      );
      project(meat, 0, size, influence, spread);
      const standardError = Math.sqrt(level * (1 - level) * dot(influence, spread));
      if (!(standardError > 0)) return { estimate };
      const pValue = 2 * tCdf(-Math.abs(estimate / (bias * standardError)), freedom);
      return {
        estimate,
        standardError,
        lower: estimate - reach * bias * standardError,
        upper: estimate + reach * bias * standardError,
        pValue,
      };
    });
    return { percentile, pseudoR1, massPoint: !hessian, terms };
  });
}

/** Mixtures whose squares sum to a row's leverage, `x' (X'WX)^-1 x`: one over the number of its peers, in effect. */
export function leverageOf(frame: Frame, gram: readonly number[]): Leverage {
  const size = frame.matrix.length;
  const { lower } = cholesky(Float64Array.from(gram), size, 0);
  const matrix: number[][] = [];
  frame.matrix.forEach((row, i) => {
    const rest = row.slice();
    for (let k = 0; k < i; k++)
      for (let j = 0; j < matrix[k].length; j++) rest[j] -= lower[i * size + k] * matrix[k][j];
    matrix.push(rest.map((value) => value / (lower[i * size + i] || 1)));
  });
  return { mixtures: matrix };
}
