import type { ObjectStore } from '../../storage/object-store.ts';
import type { ShardInput } from '../contract.ts';
import { filterShard, RowFilter } from '../sample/row-filter.ts';
import { Workspace } from '../workspace/workspace.ts';

/** Sets aside one shard's usable rows for the fit of each model, and counts what they hold. */
export async function filterRows(store: ObjectStore, { work, shard }: ShardInput): Promise<void> {
  const space = new Workspace(store, work);
  const [plan, schema] = await Promise.all([space.get('plan'), space.get('schema')]);
  const filters = plan.formulas.map(
    (formula, model) => new RowFilter(space.ofModel(model), { plan, schema, model }, formula),
  );
  await filterShard(space, schema, shard, filters);
}
