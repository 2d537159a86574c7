import type { Formula } from '../../config/formula.ts';
import { countRejections, type RejectionCount } from '../../evidence/rejection-counts.ts';
import { rulesOf } from '../../model/encoding/acceptance.ts';
import { type Census, censusesOf, mergeAllCensuses } from '../../model/encoding/census.ts';
import type { Encoding } from '../../model/encoding/encoding.ts';
import { type ByRole, inOrder } from '../../model/encoding/observations.ts';
import { addHashes, rowHashes } from '../../model/encoding/row-hashes.ts';
import { sum } from '../../numeric/vectors.ts';
import { screen } from '../../scorecard/screening.ts';
import { acceptBlock, rejectedLines } from '../rejections.ts';
import { cardRowsAt } from '../scorecard/card-blocks.ts';
import { type TypedBlock, typedBlocks } from '../workspace/blocks.ts';
import { takeKeys, writeKeys } from '../workspace/key-files.ts';
import type { InputSchema, ModelJob, Plan } from '../workspace/records.ts';
import { driverRowsAt, takeDriverRows, writeDraws, writeTraining } from '../workspace/training.ts';
import type { ModelSpace, Workspace } from '../workspace/workspace.ts';
import { keyDraws } from './draws.ts';

/** Reads a shard once, for all the filters. */
export async function filterShard(
  space: Workspace,
  schema: InputSchema,
  shard: number,
  filters: readonly RowFilter[],
): Promise<void> {
  for await (const typed of typedBlocks(space, schema, shard))
    await Promise.all(filters.map((filter) => filter.add(typed)));
  await Promise.all(filters.map((filter) => filter.finish(shard)));
}

/** Stores the rows of one shard that one model can be fitted to, and counts what they hold. */
export class RowFilter {
  private readonly space: ModelSpace;
  private readonly plan: Plan;
  private readonly places: ByRole<number>;
  private readonly rules: Formula | Encoding;
  private readonly extras: readonly number[];
  private readonly hash = new Int32Array(2);
  private readonly keys: Int32Array[] = [];
  private readonly censuses: ByRole<Census>[] = [];
  private rejections: RejectionCount[] = [];
  private rows = 0;
  private weight = 0;

  constructor(space: ModelSpace, { plan, schema, model }: ModelJob, rules: Formula | Encoding) {
    const { incumbent, models } = plan.columns;
    this.space = space;
    this.plan = plan;
    this.places = models[model];
    this.rules = rules;
    this.extras = [...schema.groups, ...(incumbent ? inOrder(incumbent) : [])];
  }

  async add(typed: TypedBlock): Promise<void> {
    const { space, plan, places } = this;
    const { accepted, rejections } = plan.columns.card
      ? screen([rulesOf(this.rules)], cardRowsAt(typed, [places]), plan.options.minimumDistance)
      : acceptBlock(plan.columns, places, this.rules, typed);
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
    const { index } = typed.entry;
    await Promise.all([
      writeTraining(space, index, { rows, keys, hashes }),
      writeDraws(space, 'keyDraws', index, keyDraws(keys)),
      // Otherwise scoring lists them.
      plan.task === 'fit' && space.write('rejected', index, rejectedLines(typed, rejections)),
    ]);
  }

  async finish(shard: number): Promise<void> {
    const { space, rows, weight, rejections, hash } = this;
    const keyFile = await writeKeys(space, 'keys', shard, this.keys);
    const censuses = mergeAllCensuses(this.censuses);
    await space.put('filtered', { rows, weight, rejections, censuses, hash: [hash[0], hash[1]], keyFile }, shard);
  }
}
