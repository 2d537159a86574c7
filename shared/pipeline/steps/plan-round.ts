import { QUARTILES } from '../../config/levels.ts';
import { shapeOf } from '../../quantile/frame.ts';
import { startPolish } from '../../quantile/polish.ts';
import { rowBytesOf } from '../../quantile/rows.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import type { FitTask, Round, RoundInput } from '../contract.ts';
import { fitTasks } from '../fit-tasks.ts';
import { needsScans } from '../fitting/book-size.ts';
import { byScan } from '../scan-tasks.ts';
import type { FitPlan, LevelProgress, Plan } from '../workspace/records.ts';
import { type ModelSpace, Workspace } from '../workspace/workspace.ts';

/** The first bands of all of a model's levels may be this large together, if that spares a round. Larger ones cost more. */
const EASY_BYTES = 32 * 2 ** 20;

/** Gathers where every anchor's fit stands, and lists the tasks of the next round. There are none when all are done. */
export async function planRound(store: ObjectStore, { work, fitting }: RoundInput): Promise<Round> {
  const run = new Workspace(store, work);
  const [plan, schema] = await Promise.all([run.get('plan'), run.get('schema')]);
  const round = fitting ? fitting.round + 1 : 0;
  const room = { models: plan.formulas.length, workers: plan.workers };
  const fits: FitTask[] = [];
  let needsRows = false;
  for (const model of plan.formulas.keys()) {
    const space = run.ofModel(model);
    const levels = fitting
      ? await unfinished(space, fitting.fits, model)
      : firstLevels(await space.get('fitPlan'), plan);
    await space.put('round', levels, round);
    needsRows ||= levels.some(({ polish }) => polish);
    const anchors = [...new Set(levels.map(({ anchor }) => anchor))].sort((a, b) => a - b);
    fits.push(...fitTasks({ model, round }, anchors, room));
  }
  return { round, scans: needsRows ? byScan(schema.shards).map((_, shard) => ({ round, shard })) : [], fits };
}

/** The levels of the anchors that the last round's tasks left with work to do. */
async function unfinished(space: ModelSpace, tasks: readonly FitTask[], model: number): Promise<LevelProgress[]> {
  const own = tasks.filter((task) => task.model === model);
  const parts = own.map(({ round, percentiles }) => `${round}-${percentiles[0]}`);
  return (await space.getEach('progress', parts)).flat();
}

function firstLevels(plan: FitPlan, { options }: Plan): LevelProgress[] {
  const { anchors, frame, guesses, population } = plan;
  // The report shows the quartiles. Those that are not anchors go to the second anchor and on.
  const quartiles = QUARTILES.filter((quartile) => options.evidence === 'on' && !anchors.includes(quartile));
  const levels = [
    ...anchors.map((anchor) => ({ anchor, percentile: anchor })),
    ...quartiles.map((percentile, k) => ({ anchor: anchors[(k + 1) % anchors.length], percentile })),
  ];
  if (!population || !needsScans(plan)) return levels;
  const shape = shapeOf(frame);
  // A band holds about twice its quota.
  const easyQuota = EASY_BYTES / (2 * rowBytesOf(shape) * levels.length);
  return levels.map(({ anchor, percentile }) => ({
    anchor,
    percentile,
    polish: startPolish(percentile / 100, guesses[percentile - 1], shape, population, easyQuota),
  }));
}
