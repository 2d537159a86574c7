import { QUARTILES } from '../../config/levels.ts';
import { checkedRows, fitFolds } from '../../evidence/folds.ts';
import { Encoder } from '../../model/encoding/encoder.ts';
import { takeObservations } from '../../model/encoding/observations.ts';
import { Arena } from '../../numeric/arena.ts';
import { rowsIn } from '../../quantile/frame.ts';
import { gramOfRows, levelSums, type Sampled } from '../../quantile/kernel-density.ts';
import { type Passes, streamed } from '../../quantile/passes.ts';
import { type Population, polish } from '../../quantile/polish.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import type { FitInput } from '../contract.ts';
import { rowReader } from '../workspace/fitted-rows.ts';
import type { FitPlan, LevelFit } from '../workspace/records.ts';
import { fittedBlocks, readObservations } from '../workspace/training.ts';
import { Workspace } from '../workspace/workspace.ts';

/** The memory for the bands of all of one task's levels together. */
const MEMORY_BYTES = 128 * 2 ** 20;
/** Rows that fit in this are kept from pass to pass. It goes by level, so that more threads need no more memory. */
const KEPT_BYTES_PER_LEVEL = 16 * 2 ** 20;

/** Fits some anchors exactly on all the training rows. */
export async function fit(store: ObjectStore, { work, model, percentiles }: FitInput): Promise<void> {
  const run = new Workspace(store, work);
  const space = run.ofModel(model);
  const [plan, schema, fitPlan] = await Promise.all([run.get('plan'), run.get('schema'), space.get('fitPlan')]);
  const { frame, anchorRows, anchors, draws } = fitPlan;
  const encoder = new Encoder(fitPlan.encoding);
  const rowBytes = 8 * (frame.matrix.length + 5);

  const sample = plan.options.evidence === 'on' ? await readObservations(space, 'sample', draws) : undefined;
  const checked = sample && takeObservations(sample, checkedRows(sample.response.length, encoder.columns));
  const sampled = checked && {
    sample: rowsIn(frame, encoder.anchorDesign(checked)),
    meanWeight: checked.weights && frame.meanWeight,
  };
  const levelsOf = (anchor: number): number[] => [anchor, ...(sample ? quartilesOf(anchor, anchors) : [])];
  const wanted = percentiles.flatMap(levelsOf);
  const keeps = anchorRows * rowBytes <= Math.min(KEPT_BYTES_PER_LEVEL * wanted.length, MEMORY_BYTES);
  // Growing an arena is slow, and what is not touched costs nothing.
  const arena = new Arena(keeps ? 2 * anchorRows * rowBytes : MEMORY_BYTES);
  const rows = rowReader(
    { blocks: () => fittedBlocks(run.ofModel(model, fitPlan.rows), schema, draws), encoder, frame },
    arena,
    keeps,
  );
  // A band holds about twice its quota.
  const maxQuota = MEMORY_BYTES / (2 * rowBytes * wanted.length);
  const population = { arena, rows: anchorRows, tilt: fitPlan.tilt, sampleRows: fitPlan.sampleRows, maxQuota };

  const fits = new Map<number, LevelFit>();
  const jobs = wanted.map(function* (percentile): Passes<void> {
    fits.set(percentile, yield* fitLevel(percentile, fitPlan, population, sampled));
  });
  let gram: number[] | undefined;
  function* sumGram(): Passes<void> {
    gram = yield* gramOfRows(frame.meanWeight);
  }
  await streamed(rows, sample && percentiles.includes(anchors[0]) ? [...jobs, sumGram()] : jobs);

  const folds = sample ? fitFolds(sample, encoder, percentiles) : [];
  await Promise.all([
    gram && space.put('gram', gram),
    ...percentiles.map((anchor, k) => {
      const levels = levelsOf(anchor).flatMap((percentile) => fits.get(percentile) ?? []);
      return space.put('fit', { levels, folds: folds.map((fold) => [...fold[k]]) }, anchor);
    }),
  ]);
}

/** Quartiles that are not anchors go to the second anchor and on, as the first also sums the Gram matrix. */
function quartilesOf(anchor: number, anchors: readonly number[]): number[] {
  return QUARTILES.filter((quartile) => !anchors.includes(quartile)).filter(
    (_, k) => anchors[(k + 1) % anchors.length] === anchor,
  );
}

function* fitLevel(
  percentile: number,
  { guesses, baselines }: FitPlan,
  population: Population,
  sampled?: Sampled,
): Passes<LevelFit> {
  const level = percentile / 100;
  const { vertex } = yield* polish(level, guesses[percentile - 1], population);
  const sums = sampled && (yield* levelSums({ level, plane: vertex, baseline: baselines[percentile - 1] }, sampled));
  return { percentile, vertex: [...vertex], sums };
}
