import { LEVEL_COUNT } from '../config/levels.ts';
import { MAX_BEHAVIOURS } from '../config/scorecard-options.ts';
import type { FitTask } from './contract.ts';

/** When every level is fitted, a task for each would mostly repeat the others' start-up. */
const TASKS_FOR_ALL_LEVELS = 13;
/** Later rounds are short, and a task for each of many anchors in each would crowd the state machine's history. */
const MOST_LATER_TASKS = 20;
/** In the first round. Like the limit above, it is for all of a scorecard's behaviours together. */
const MOST_FIRST_TASKS = MAX_BEHAVIOURS * TASKS_FOR_ALL_LEVELS;

/** Deals a model's anchors into tasks: one each, unless there are fewer workers. */
export function fitTasks(
  of: Pick<FitTask, 'model' | 'round'>,
  anchors: readonly number[],
  { models = 1, workers = Infinity } = {},
): FitTask[] {
  const wanted = anchors.length === LEVEL_COUNT ? TASKS_FOR_ALL_LEVELS : anchors.length;
  // A model's tasks each repeat some work, so it has only its share of the workers.
  const share = Math.max(Math.floor(workers / models), 1);
  const count = Math.min(wanted, share, Math.floor((of.round > 0 ? MOST_LATER_TASKS : MOST_FIRST_TASKS) / models));
  return Array.from({ length: count }, (_, task) => ({
    ...of,
    percentiles: anchors.filter((_, k) => k % count === task),
  }));
}
