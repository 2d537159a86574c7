import { sum } from '../../numeric/vectors.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import { type RunInput, type SamplingTasks, shardTasks } from '../contract.ts';
import { countedEncoding } from '../sample/audit-sample.ts';
import { writeDraw } from '../sample/gathering.ts';
import { AUDIT_ROWS } from '../sample/sample-pool.ts';
import { byScan } from '../scan-tasks.ts';
import { refuseTooFewDrivers } from '../scorecard/too-few-drivers.ts';
import type { InputSchema, Plan } from '../workspace/records.ts';
import { Workspace } from '../workspace/workspace.ts';

/** Draws the keys of each model's audit sample, and lists the tasks that gather their rows. A small book needs none. */
export async function drawSample(store: ObjectStore, { work }: RunInput): Promise<SamplingTasks> {
  const run = new Workspace(store, work);
  const [plan, schema] = await Promise.all([run.get('plan'), run.get('schema')]);
  if (plan.columns.card) await refuseTooFewDrivers(run, plan, schema);
  const isGathered = schema.shards.length > 1 && (await drawKeys(run, plan, schema));
  return {
    gathers: shardTasks(isGathered ? byScan(schema.shards).length : 0),
    models: plan.formulas.map((_, model) => ({ model, isGathered })),
  };
}

/** Whether every model has too many rows to be its own sample. */
async function drawKeys(run: Workspace, plan: Plan, schema: InputSchema): Promise<boolean> {
  for (const model of plan.formulas.keys()) {
    const space = run.ofModel(model);
    const filtered = await space.getEach('filtered', schema.shards.keys());
    const rows = sum(filtered.map((shard) => shard.rows));
    if (rows <= AUDIT_ROWS) return false;
    await writeDraw(space, { encoding: countedEncoding({ plan, schema, model }, filtered), rows }, filtered);
  }
  return true;
}
