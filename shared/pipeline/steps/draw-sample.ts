import { sum } from '../../numeric/vectors.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import { type RunInput, type ShardTask, shardTasks } from '../contract.ts';
import { countedEncoding } from '../sample/audit-sample.ts';
import { writeDraw } from '../sample/gathering.ts';
import { AUDIT_ROWS } from '../sample/sample-pool.ts';
import { byScan } from '../scan-tasks.ts';
import { Workspace } from '../workspace/workspace.ts';

/** Draws the keys of each model's audit sample, and lists the tasks that gather their rows. A small book needs none. */
export async function drawSample(store: ObjectStore, { work }: RunInput): Promise<ShardTask[]> {
  const run = new Workspace(store, work);
  const [plan, schema] = await Promise.all([run.get('plan'), run.get('schema')]);
  if (schema.shards.length === 1) return [];
  for (const model of plan.formulas.keys()) {
    const space = run.ofModel(model);
    const filtered = await space.getEach('filtered', schema.shards.keys());
    const rows = sum(filtered.map((shard) => shard.rows));
    if (rows <= AUDIT_ROWS) return [];
    await writeDraw(space, { encoding: countedEncoding({ plan, schema, model }, filtered), rows }, filtered);
  }
  return shardTasks(byScan(schema.shards).length);
}
