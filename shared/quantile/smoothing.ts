import type { Span } from '../numeric/matrix.ts';
import { dot, norm, plusScaled } from '../numeric/vectors.ts';
import type { Rows } from './rows.ts';
import type { Objective } from './simplex.ts';
import type { Guess } from './solution.ts';

const STEPS = 8;

/**
 * Improves a guess by Barzilai-Borwein steps on the loss with each kink rounded off over a distance of `width`.
 * With many columns a step costs far less than the pivots that it saves. It only chooses where the simplex starts.
 */
export function smoothed(rows: Rows, { linear }: Objective, start: Guess, width: number): Guess {
  const [y, jitter, weight, inverseNorm] = [
    rows.y.values,
    rows.jitter.values,
    rows.weight.values,
    rows.inverseNorm.values,
  ];
  const [below, sharpness] = [rows.below.values, 1 / width];
  const known = plusScaled(linear, 1, rows.crossed.value());
  let bend = 0;

  /** Turns a chunk's fitted values into each row's share of the gradient, beyond that of the side that it has. */
  function toFactors({ first, count }: Span, values: Float64Array): void {
    for (let k = 0, i = first; k < count; k++, i++) {
      const depth = (values[k] - y[i] - start.perturbation * jitter[i]) * inverseNorm[i] * sharpness;
      values[k] = 0;
      if (depth * (2 * below[i] - 1) >= 1) continue;
      values[k] = weight[i] * (Math.min(Math.max(0.5 + 0.5 * depth, 0), 1) - below[i]);
      if (Math.abs(depth) < 1) bend += weight[i] / inverseNorm[i];
    }
  }

  function gradientAt(point: Float64Array): Float64Array {
    rows.sum.clear();
    for (const chunk of rows.chunks()) {
      toFactors(chunk, rows.x.project(chunk, point, rows.scratch[0]));
      rows.sum.add(rows.x, chunk, rows.scratch[0].pointer);
    }
    return plusScaled(known, 1, rows.sum.value());
  }

  let { point } = start;
  let gradient = gradientAt(point);
  let rate = (2 * width * rows.columns) / bend;
  let best = { point, steepness: norm(gradient) };
  for (let step = 0; step < STEPS && rate > 0 && rate < Infinity; step++) {
    point = plusScaled(point, -rate, gradient);
    const next = gradientAt(point);
    const change = plusScaled(next, -1, gradient);
    rate = (-rate * dot(gradient, change)) / dot(change, change);
    gradient = next;
    if (norm(gradient) < best.steepness) best = { point, steepness: norm(gradient) };
  }
  return { point: best.point, perturbation: start.perturbation };
}
