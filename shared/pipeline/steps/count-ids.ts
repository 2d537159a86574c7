import type { ObjectStore } from '../../storage/object-store.ts';
import type { ShardInput } from '../contract.ts';
import { countScoredIds, idTaskCount } from '../scored-ids.ts';
import { Workspace } from '../workspace/workspace.ts';

/** Counts the repeats in one range of the scored rows' ids. */
export async function countIds(store: ObjectStore, { work, shard }: ShardInput): Promise<void> {
  const run = new Workspace(store, work);
  const [plan, schema] = await Promise.all([run.get('plan'), run.get('schema')]);
  const tallies = await run.getEach('tally', schema.shards.keys());
  const share = { index: shard, count: idTaskCount(plan, schema) };
  await run.put('repeats', await countScoredIds(run, plan, tallies, share), shard);
}
