import { LEVEL_COUNT } from '../config/levels.ts';
import type { FitTask } from './contract.ts';

/** When every level is fitted, a task for each would read the rows 99 times over. */
const TASKS_FOR_ALL_LEVELS = 13;

/** Deals a model's anchors into tasks: one each, unless there are fewer workers. Anchors in one task share its reading. */
export function fitTasks(model: number, anchors: readonly number[], workers = Infinity): FitTask[] {
  const count = Math.min(workers, anchors.length === LEVEL_COUNT ? TASKS_FOR_ALL_LEVELS : anchors.length);
  return Array.from({ length: count }, (_, task) => ({
    model,
    percentiles: anchors.filter((_, k) => k % count === task),
  }));
}
