import { dot, norm, plusScaled } from '../numeric/vectors.ts';
import type { Objective } from './objective.ts';
import { residualKernel } from './residual-kernel.ts';
import type { Rows } from './rows.ts';
import type { Guess, Plane } from './solution.ts';

/** With few columns, pivots are cheap and there are few to save. */
const stepsFor = (columns: number): number => Math.min(1 + Math.sqrt(columns), 8);

/**
 * Improves a guess by Barzilai-Borwein steps on the loss with each kink rounded off over a distance of `width`.
 * With many columns a step costs far less than the pivots that it saves. It only chooses where the simplex starts.
 */
export function smoothed(rows: Rows, { linear }: Objective, start: Guess, width: number): Guess {
  const { addSoftGradient } = residualKernel(rows.arena);
  const known = plusScaled(linear, 1, rows.crossed.value());
  let bend = 0;

  function gradientAt(point: Plane): Float64Array {
    rows.sum.clear();
    rows.plane.values.set(point);
    bend = addSoftGradient(rows.pointer, rows.count, rows.plane.pointer, start.perturbation, width);
    return plusScaled(known, 1, rows.sum.value());
  }

  let { point } = start;
  let gradient = gradientAt(point);
  let rate = (2 * width * rows.columns) / bend;
  let best = { point, steepness: norm(gradient) };
  for (let step = 0; step + 1 <= stepsFor(rows.columns) && rate > 0 && rate < Infinity; step++) {
    point = plusScaled(point, -rate, gradient);
    const next = gradientAt(point);
    const change = plusScaled(next, -1, gradient);
    rate = (-rate * dot(gradient, change)) / dot(change, change);
    gradient = next;
    if (norm(gradient) < best.steepness) best = { point, steepness: norm(gradient) };
  }
  return { point: best.point, perturbation: start.perturbation };
}
