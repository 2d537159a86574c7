import { countRejections, type RejectionCount } from '../../evidence/rejection-counts.ts';
import type { Rejection } from '../../model/encoding/acceptance.ts';
import { type Census, censusesOf, mergeAllCensuses } from '../../model/encoding/census.ts';
import { type ByRole, inOrder } from '../../model/encoding/observations.ts';
import { addHashes, rowHashes } from '../../model/encoding/row-hashes.ts';
import { sum } from '../../numeric/vectors.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import type { ShardInput } from '../contract.ts';
import { acceptBlock, rejectedLines } from '../rejections.ts';
import { type TypedBlock, typedBlocks } from '../workspace/blocks.ts';
import { takeKeys, writeKeys } from '../workspace/key-files.ts';
import type { Plan } from '../workspace/records.ts';
import { driverRowsAt, takeDriverRows, writeTraining } from '../workspace/training.ts';
import { type ModelSpace, Workspace } from '../workspace/workspace.ts';

/** Sets aside one shard's usable rows for the fit of each model, and counts what they hold. */
export async function filterRows(store: ObjectStore, { work, shard }: ShardInput): Promise<void> {
  const space = new Workspace(store, work);
  const [plan, schema] = await Promise.all([space.get('plan'), space.get('schema')]);
  const extras = [...schema.groups, ...(plan.columns.incumbent ? inOrder(plan.columns.incumbent) : [])];
  const filters = plan.formulas.map((_, model) => new RowFilter(space.ofModel(model), plan, model, extras));
  for await (const typed of typedBlocks(space, schema, shard)) {
    const [rejections] = await Promise.all(filters.map((filter) => filter.add(typed)));
    // Scoring lists them again, but a fit alone has only this list.
    await space.write('rejected', typed.entry.index, rejectedLines(typed, rejections));
  }
  await Promise.all(filters.map((filter) => filter.finish(shard)));
}

/** One model's share of that work. */
class RowFilter {
  private readonly space: ModelSpace;
  private readonly plan: Plan;
  private readonly model: number;
  private readonly extras: readonly number[];
  private readonly hash = new Int32Array(2);
  private readonly keys: Int32Array[] = [];
  private readonly censuses: ByRole<Census>[] = [];
  private rejections: RejectionCount[] = [];
  private rows = 0;
  private weight = 0;

  constructor(space: ModelSpace, plan: Plan, model: number, extras: readonly number[]) {
    this.space = space;
    this.plan = plan;
    this.model = model;
    this.extras = extras;
  }

  async add(typed: TypedBlock): Promise<readonly Rejection[]> {
    const { columns, formulas } = this.plan;
    const places = columns.models[this.model];
    const { accepted, rejections } = acceptBlock(columns, places, formulas[this.model], typed);
    const all = driverRowsAt(typed.cells, places, this.extras);
    const given = all.weights;
    const used = given ? accepted.filter((row) => given[row] > 0) : accepted;
    const rows = used.length === typed.block.rows ? all : takeDriverRows(all, used);
    const hashes = rowHashes(rows);
    const keys = typed.ids ? takeKeys(typed.ids.hashes(), used) : hashes;

    this.rows += used.length;
    this.weight += rows.weights ? sum(rows.weights) : used.length;
    this.censuses.push(censusesOf(rows));
    this.rejections = countRejections([...this.rejections, ...rejections]);
    this.keys.push(keys);
    addHashes(this.hash, hashes);
    await writeTraining(this.space, typed.entry.index, { rows, keys, hashes });
    return rejections;
  }

  async finish(shard: number): Promise<void> {
    const { space, rows, weight, rejections, hash } = this;
    const keyOffsets = await writeKeys(space, 'keys', shard, this.keys);
    const censuses = mergeAllCensuses(this.censuses);
    await space.put('filtered', { rows, weight, rejections, censuses, hash: [hash[0], hash[1]], keyOffsets }, shard);
  }
}
