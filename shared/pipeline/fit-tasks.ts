import { LEVEL_COUNT } from '../config/levels.ts';
import { MAX_BEHAVIOURS } from '../config/scorecard-options.ts';
import type { FitTask } from './contract.ts';

/** When every level is fitted, a task for each would read the rows 99 times over. */
const TASKS_FOR_ALL_LEVELS = 13;

/** Of all of a scorecard's behaviours together, so that a state machine's history has room for them. */
export const MOST_FIT_TASKS = MAX_BEHAVIOURS * TASKS_FOR_ALL_LEVELS;

/** Deals a model's anchors into tasks: one each, unless there are fewer workers. Anchors in one task share its reading. */
export function fitTasks(model: number, anchors: readonly number[], workers = Infinity): FitTask[] {
  const count = Math.min(workers, anchors.length === LEVEL_COUNT ? TASKS_FOR_ALL_LEVELS : anchors.length);
  return Array.from({ length: count }, (_, task) => ({
    model,
    percentiles: anchors.filter((_, k) => k % count === task),
  }));
}
