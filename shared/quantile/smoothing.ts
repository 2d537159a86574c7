import { dot, norm, plusScaled, project } from '../numeric/vectors.ts';
import type { Rows } from './rows.ts';
import { type Objective, STATS } from './simplex.ts';
import type { Guess } from './solution.ts';

const STEPS = +(process.env.STEPS ?? 8);

/**
 * Improves a guess by Barzilai-Borwein steps on the loss with each kink rounded off over a distance of `width`.
 * With many columns a step costs far less than the pivots that it saves. It only chooses where the simplex starts.
 */
export function smoothed(rows: Rows, { linear }: Objective, start: Guess, width: number): Guess {
  const { columns, x, y, jitter, weight, inverseNorm, below } = rows;
  const fitted = new Float64Array(rows.count);
  let curvature = 0;

  function gradientAt(point: Float64Array): Float64Array {
    STATS.smooth += rows.count;
    const gradient = plusScaled(linear, 1, rows.crossed.value());
    project(x, 0, rows.count, point, fitted);
    let bend = 0;
    for (let i = 0; i < rows.count; i++) {
      const depth = ((fitted[i] - y[i] - start.perturbation * jitter[i]) * inverseNorm[i]) / width;
      if (depth * (2 * below[i] - 1) >= 1) continue;
      const factor = weight[i] * (Math.min(Math.max(0.5 + 0.5 * depth, 0), 1) - below[i]);
      for (let j = 0, at = i * columns; j < columns; j++) gradient[j] += factor * x[at + j];
      if (Math.abs(depth) < 1) bend += weight[i] / inverseNorm[i];
    }
    curvature = bend / (2 * width * columns);
    return gradient;
  }

  let { point } = start;
  let gradient = gradientAt(point);
  let rate = 1 / curvature;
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
