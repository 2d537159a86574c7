import { CopyCounter, twinsIn } from '../sample/draws.ts';
import type { TrainingSet } from '../workspace/records.ts';
import { readTraining, type TrainingBlock, trainingBlocks, writeDraws } from '../workspace/training.ts';
import { type Survey, type Surveyor, surveyTaskCount } from './surveyor.ts';

interface CopyQuestion {
  readonly set: TrainingSet;
  readonly twins: Int32Array;
}

/** How many copies each part has of each twin. */
export const COPY_COUNTS_SURVEY: Survey<CopyQuestion, Int32Array> = {
  name: 'copyCounts',
  async answer({ run, job, blocks }, { set, twins }) {
    const counter = new CopyCounter(twins);
    for await (const { hashes } of trainingBlocks(run.ofModel(job.model, set), blocks)) counter.draws(hashes);
    return counter.copies;
  },
};

/** Each part numbers its copies on from those that the parts before it have. */
export const COPY_DRAWS_SURVEY: Survey<CopyQuestion & { readonly counts: readonly Int32Array[] }, void> = {
  name: 'copyDraws',
  async answer({ run, job, index, blocks }, { set, twins, counts }) {
    const space = run.ofModel(job.model, set);
    const counter = new CopyCounter(twins, counts.slice(0, index));
    for (const block of blocks)
      await writeDraws(space, 'copyDraws', block.index, counter.draws((await readTraining(space, block.index)).hashes));
  },
};

/** Stores every training row's draw, for counts whose keys repeat. */
export async function writeCopyDraws(surveyor: Surveyor, set: TrainingSet, sample: TrainingBlock): Promise<void> {
  const twins = twinsIn(sample.hashes);
  const mayStraddle = twins.length > 0 && surveyTaskCount(surveyor.job.schema) > 0;
  const counts = mayStraddle ? await surveyor.ask(COPY_COUNTS_SURVEY, { set, twins }) : [];
  await surveyor.ask(COPY_DRAWS_SURVEY, { set, twins, counts });
}
