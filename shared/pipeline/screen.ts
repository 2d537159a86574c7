import { type Cells, takeCells, valuesOf } from '../model/cells.ts';
import { type Census, censusOf, mergeCensuses } from '../model/census.ts';
import type { RejectionCount } from '../model/metrics.ts';
import { addHashes, rowHashes } from '../model/row-hashes.ts';
import { sum } from '../numeric/vectors.ts';
import type { ObjectStore } from '../storage/object-store.ts';
import { typedBlocks } from './blocks.ts';
import type { ShardInput } from './contract.ts';
import { takeKeys, writeKeys } from './key-files.ts';
import { acceptBlock, countRejections, rejectedLines } from './rejections.ts';
import { fittedColumns, formulaIn, weightsIn, writeTraining } from './training.ts';
import { Workspace } from './workspace.ts';

/** Sets aside one shard's usable rows for the fit, and counts what they hold. */
export async function screen(store: ObjectStore, { work, shard }: ShardInput): Promise<void> {
  const space = new Workspace(store, work);
  const [plan, agreement] = await Promise.all([space.get('plan'), space.get('agreement')]);
  const { columns } = plan;
  let [rows, weight] = [0, 0];
  let censuses: Census[] = [];
  let rejections: RejectionCount[] = [];
  const hash = new Int32Array(2);
  const keysOfBlocks: Int32Array[] = [];

  for await (const typed of typedBlocks(space, agreement, shard)) {
    const acceptance = acceptBlock(plan, formulaIn(plan), typed);
    const given = columns.weight === undefined ? undefined : valuesOf(typed.cells[columns.weight]);
    const used = given ? acceptance.accepted.filter((row) => given[row] > 0) : acceptance.accepted;
    const cells: readonly Cells[] =
      used.length === typed.block.rows ? typed.cells : typed.cells.map((column) => takeCells(column, used));
    const weights = weightsIn(plan, cells);
    const hashes = rowHashes(cells.slice(0, fittedColumns(plan)));
    const keys = typed.ids ? takeKeys(typed.ids.hashes(), used) : hashes;

    rows += used.length;
    weight += weights ? sum(weights) : used.length;
    const counted = cells.slice(0, columns.modelColumns).map((column) => censusOf(column, weights));
    censuses = counted.map((census, k) => (censuses[k] ? mergeCensuses(censuses[k], census) : census));
    rejections = countRejections([...rejections, ...acceptance.rejections]);
    addHashes(hash, hashes);
    keysOfBlocks.push(keys);
    await Promise.all([
      writeTraining(space, plan, typed.entry.index, { cells, keys, hashes }),
      plan.task === 'fit' && space.write('rejected', typed.entry.index, rejectedLines(typed, acceptance.rejections)),
    ]);
  }
  const keyOffsets = await writeKeys(space, 'keys', shard, keysOfBlocks);
  await space.put('screening', { rows, weight, rejections, censuses, hash: [hash[0], hash[1]], keyOffsets }, shard);
}
