import { countRejections } from '../../evidence/rejection-counts.ts';
import { rulesOf } from '../../model/encoding/acceptance.ts';
import { rowHashes } from '../../model/encoding/row-hashes.ts';
import { screen } from '../../scorecard/screening.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import type { ShardInput } from '../contract.ts';
import { rejectedLines } from '../rejections.ts';
import { byScan } from '../scan-tasks.ts';
import { absentRows, cardRowsAt } from '../scorecard/card-blocks.ts';
import { type DriverSample, drawnDrivers, joinDriverSamples, writeDriverSample } from '../scorecard/driver-sample.ts';
import { typedBlocks } from '../workspace/blocks.ts';
import { observationsAt } from '../workspace/training.ts';
import { Workspace } from '../workspace/workspace.ts';

/** Counts the drivers of some shards that every behaviour's model accepts, and stores those of the scorecard's sample. */
export async function sampleDrivers(store: ObjectStore, { work, shard: part }: ShardInput): Promise<void> {
  const space = new Workspace(store, work);
  const [plan, schema, inputs] = await Promise.all([space.get('plan'), space.get('schema'), space.get('inputs')]);
  const { columns, options, task } = plan;
  const models = await Promise.all(columns.models.map((_, k) => space.ofModel(k).get('model')));
  const rules = models.map(({ encoding }) => rulesOf(encoding));
  const parts: DriverSample[] = [];
  for await (const typed of typedBlocks(space, { ...schema, shards: byScan(schema.shards)[part] })) {
    const { accepted, rejections } = screen(rules, cardRowsAt(typed, columns.models), options.minimumDistance);
    const keys = typed.ids?.hashes() ?? rowHashes(observationsAt(typed.cells, columns.models[0]));
    parts.push({
      ...drawnDrivers(typed.cells, keys, accepted, models[0].training.rows),
      read: typed.block.rows - absentRows(plan, inputs, typed).size,
      accepted: accepted.length,
      rejections: countRejections(rejections),
    });
    // Otherwise scoring lists them.
    if (task === 'fit') await space.write('rejected', typed.entry.index, rejectedLines(typed, rejections));
  }
  await writeDriverSample(space, part, joinDriverSamples(parts));
}
