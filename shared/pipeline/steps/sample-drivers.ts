import { countRejections } from '../../evidence/rejection-counts.ts';
import { rowHashes } from '../../model/encoding/row-hashes.ts';
import { BehaviourScorer } from '../../scorecard/behaviour-scorer.ts';
import { cardSampleOf } from '../../scorecard/fit-card.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import type { ShardInput } from '../contract.ts';
import { rejectedLines } from '../rejections.ts';
import { byScan } from '../scan-tasks.ts';
import { absentRows, cardRowsAt } from '../scorecard/card-blocks.ts';
import { type DriverSample, drawnDrivers, sampledBlock, writeDriverSample } from '../scorecard/driver-sample.ts';
import { typedBlocks } from '../workspace/blocks.ts';
import { fittedBehaviours } from '../workspace/model-files.ts';
import { observationsAt } from '../workspace/training.ts';
import { Workspace } from '../workspace/workspace.ts';

/** Counts the drivers of some shards that every behaviour's model accepts, and scores those of the scorecard's sample. */
export async function sampleDrivers(store: ObjectStore, { work, shard: part }: ShardInput): Promise<void> {
  const space = new Workspace(store, work);
  const [plan, schema, inputs] = await Promise.all([space.get('plan'), space.get('schema'), space.get('inputs')]);
  const { columns, options, task } = plan;
  const behaviours = await fittedBehaviours(space, options);
  const scorer = new BehaviourScorer(behaviours, options.minimumDistance);
  const parts: DriverSample[] = [];
  for await (const typed of typedBlocks(space, { ...schema, shards: byScan(schema.shards)[part] })) {
    const { accepted, rejections } = scorer.screen(cardRowsAt(typed, columns.models));
    const keys = typed.ids?.hashes() ?? rowHashes(observationsAt(typed.cells, columns.models[0]));
    const drawn = drawnDrivers(typed.cells, keys, accepted, behaviours[0].model.training.rows);
    const [window, ...halves] = [columns.models, ...(columns.card?.halves ?? [])].map((places) =>
      cardRowsAt(sampledBlock(drawn), places),
    );
    parts.push({
      ...drawn,
      measured: cardSampleOf(scorer, window, halves),
      read: typed.block.rows - absentRows(plan, inputs, typed).size,
      accepted: accepted.length,
      rejections: countRejections(rejections),
    });
    // Otherwise scoring lists them.
    if (task === 'fit') await space.write('rejected', typed.entry.index, rejectedLines(typed, rejections));
  }
  await writeDriverSample(space, part, parts);
}
