import { fitFolds } from '../../evidence/folds.ts';
import { trainingEncoder } from '../../model/fitting/training-encoder.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import type { FitInput } from '../contract.ts';
import { LevelFitter } from '../fitting/level-fitter.ts';
import type { LevelProgress } from '../workspace/records.ts';
import { readObservations } from '../workspace/training.ts';
import { Workspace } from '../workspace/workspace.ts';

/** Takes some anchors one round further, and stores the fit of each that this finishes. */
export async function fit(store: ObjectStore, { work, model, round, percentiles }: FitInput): Promise<void> {
  const run = new Workspace(store, work);
  const space = run.ofModel(model);
  const [{ options }, schema, plan, all] = await Promise.all([
    run.get('plan'),
    run.get('schema'),
    space.get('fitPlan'),
    space.get('round', round),
  ]);
  const sample = options.evidence === 'on' ? await readObservations(space, 'sample', plan.draws) : undefined;
  const fitter = new LevelFitter({ run, model, schema, plan }, sample);
  const levels: LevelProgress[] = [];
  for (const level of all) if (percentiles.includes(level.anchor)) levels.push(await fitter.advance(level, round));
  fitter.release();

  const levelsOf = (anchor: number): LevelProgress[] => levels.filter((level) => level.anchor === anchor);
  const finished = percentiles.filter((anchor) => levelsOf(anchor).every((level) => level.fit));
  const unfinished = levels.filter(({ anchor }) => !finished.includes(anchor));
  const folds = sample && finished.length > 0 ? fitFolds(sample, trainingEncoder(plan), finished) : [];
  await Promise.all([
    space.put('progress', unfinished, `${round}-${percentiles[0]}`),
    ...finished.map((anchor, k) => {
      const fits = levelsOf(anchor).flatMap((level) => level.fit ?? []);
      return space.put('fit', { levels: fits, folds: folds.map((fold) => [...fold[k]]) }, anchor);
    }),
  ]);
}
