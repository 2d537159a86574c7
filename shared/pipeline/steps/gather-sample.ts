import type { ObjectStore } from '../../storage/object-store.ts';
import type { ShardInput } from '../contract.ts';
import { gatherPart, storedPicker } from '../sample/gathering.ts';
import { Workspace } from '../workspace/workspace.ts';

/** Sets aside the rows of some shards that were drawn for each model's audit sample. */
export async function gatherSample(store: ObjectStore, { work, shard }: ShardInput): Promise<void> {
  const run = new Workspace(store, work);
  const [plan, schema] = await Promise.all([run.get('plan'), run.get('schema')]);
  for (const model of plan.formulas.keys()) {
    const space = run.ofModel(model);
    await gatherPart(space, schema, shard, await storedPicker(space, plan));
  }
}
