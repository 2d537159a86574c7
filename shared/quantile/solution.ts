import { between, norm, project } from '../numeric/vectors.ts';
import { CHUNK, type Rows } from './rows.ts';

/** Far above rounding, yet below the gap between all but a few pairs of distinct residuals. */
export const PERTURBATION = 1e-9;

/** A place to start from, with the multiple of the jitter to add to y. */
export interface Guess {
  readonly point: Float64Array;
  readonly perturbation: number;
}

/** `point` is optimal for the perturbed y, and `vertex` passes through the same rows at their true y. */
export interface Solution extends Guess {
  readonly vertex: Float64Array;
  /** A bound on the rounding error in `vertex`. */
  readonly rounding: number;
}

/** Where to go on from when the perturbation has changed the optimum. */
export function lessPerturbed({ point, vertex, perturbation }: Solution): Guess {
  return { point: between(vertex, point, 0.01), perturbation: 0.01 * perturbation };
}

const atPoint = new Float64Array(CHUNK);
const atVertex = new Float64Array(CHUNK);

/**
 * Whether some row is on one side of the perturbed optimum and, beyond rounding, on the other side of the vertex.
 * If none is, the dual solution that proves the first optimal proves the second too.
 */
export function isContradicted(rows: Rows, { point, vertex, perturbation, rounding }: Solution): boolean {
  const { y, jitter, inverseNorm } = rows;
  const tolerance = rounding + 1e-14 * (1 + norm(vertex));
  for (let first = 0; first < rows.count; first += CHUNK) {
    const count = Math.min(CHUNK, rows.count - first);
    project(rows.x, first, count, point, atPoint);
    project(rows.x, first, count, vertex, atVertex);
    for (let k = 0, i = first; k < count; k++, i++) {
      const residual = y[i] - atVertex[k];
      if (Math.abs(residual) * inverseNorm[i] <= tolerance) continue;
      if (residual * (y[i] + perturbation * jitter[i] - atPoint[k]) <= 0) return true;
    }
  }
  return false;
}
