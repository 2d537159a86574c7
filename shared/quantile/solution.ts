import { between, norm } from '../numeric/vectors.ts';
import { residualKernel } from './residual-kernel.ts';
import type { Rows } from './rows.ts';

/** Far above rounding, yet below the gap between all but a few pairs of distinct residuals. */
export const PERTURBATION = 1e-9;

/** Coefficients in the frame. One that has been stored is a plain array. */
export type Plane = ArrayLike<number>;

/** A place to start from, with the multiple of the jitter to add to y. */
export interface Guess {
  readonly point: Plane;
  readonly perturbation: number;
}

/** `point` is optimal for the perturbed y, and `vertex` passes through the same rows at their true y. */
export interface Solution extends Guess {
  readonly vertex: Plane;
  /** A bound on the rounding error in `vertex`. */
  readonly rounding: number;
}

/** Where to go on from when the perturbation has changed the optimum. */
export function lessPerturbed({ point, vertex, perturbation }: Solution): Guess {
  return { point: between(vertex, point, 0.01), perturbation: 0.01 * perturbation };
}

/**
 * Whether some row is on one side of the perturbed optimum and, beyond rounding, on the other side of the vertex.
 * If none is, the dual solution that proves the first optimal proves the second too.
 */
export function isContradicted(rows: Rows, { point, vertex, perturbation, rounding }: Solution): boolean {
  const { arena, pointer, count, plane, otherPlane } = rows;
  const tolerance = rounding + 1e-14 * (1 + norm(vertex));
  plane.values.set(point);
  otherPlane.values.set(vertex);
  return (
    residualKernel(arena).isContradicted(pointer, count, plane.pointer, otherPlane.pointer, perturbation, tolerance) ===
    1
  );
}
