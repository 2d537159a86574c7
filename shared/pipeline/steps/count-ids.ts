import type { ObjectStore } from '../../storage/object-store.ts';
import { type DealtTasks, type RunInput, type ShardInput, type ShardTask, shardTasks } from '../contract.ts';
import { countScoredIds, idTaskCount } from '../scored-ids.ts';
import { Workspace } from '../workspace/workspace.ts';
import { inferSchema } from './infer-schema.ts';

/** Counts the repeats in one range of the scored rows' ids. */
export async function countIds(store: ObjectStore, { work, shard }: ShardInput): Promise<void> {
  const run = new Workspace(store, work);
  const [plan, schema] = await Promise.all([run.get('plan'), run.get('schema')]);
  const tallies = await run.getEach('tally', schema.shards.keys());
  const share = { index: shard, count: idTaskCount(plan, schema) };
  await run.put('repeats', await countScoredIds(run, plan, tallies, share), shard);
}

/** `inferSchema`, which also lists the tasks of `countIds`. */
export async function inferSchemaAndIdRanges(
  store: ObjectStore,
  input: RunInput,
): Promise<DealtTasks & { idRanges: ShardTask[] }> {
  const dealt = await inferSchema(store, input);
  const run = new Workspace(store, input.work);
  const [plan, schema] = await Promise.all([run.get('plan'), run.get('schema')]);
  return { ...dealt, idRanges: shardTasks(idTaskCount(plan, schema)) };
}
