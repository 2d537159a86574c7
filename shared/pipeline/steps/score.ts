import { tallyRejected } from '../../evidence/rejected-drivers.ts';
import { countRejections } from '../../evidence/rejection-counts.ts';
import { mergeTallies, type Tally } from '../../evidence/tally.ts';
import { isScorecard } from '../../scorecard/scorecard.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import type { OutputColumn, OutputFormat } from '../../table/types.ts';
import { tablePieces } from '../../table/write.ts';
import { blockScorer } from '../block-scores.ts';
import type { ShardInput } from '../contract.ts';
import { rejectedLines } from '../rejections.ts';
import { cardBlockScorer } from '../scorecard/card-scores.ts';
import { areIdsCounted } from '../scored-ids.ts';
import { discardCells, type TypedBlock, typedBlocks } from '../workspace/blocks.ts';
import { takeKeys, writeKeys } from '../workspace/key-files.ts';
import type { Plan } from '../workspace/records.ts';
import { Workspace } from '../workspace/workspace.ts';

export const partName = (index: number, format: OutputFormat): string =>
  `scores/part-${String(index).padStart(5, '0')}.${format}`;

/** Scores one shard, a part file for each of its blocks. */
export async function score(store: ObjectStore, { work, shard }: ShardInput): Promise<void> {
  const space = new Workspace(store, work);
  const [plan, schema, model] = await Promise.all([space.get('plan'), space.get('schema'), space.model()]);
  const run = { plan, schema };
  const { format } = plan.options;
  const scoreBlock = isScorecard(model)
    ? cardBlockScorer(run, await space.get('inputs'), model)
    : blockScorer(run, model);
  const [{ response, covariates }] = plan.columns.models;
  const tallies: Tally[] = [];
  const ids: Int32Array[] = [];

  for await (const typed of typedBlocks(space, schema, shard)) {
    const { accepted, rejections, written, columns, tally } = scoreBlock(typed);
    const table = [idColumn(plan, typed, written), ...columns];
    await Promise.all([
      store.write(space.outputKey(partName(typed.entry.index, format)), tablePieces(table, format)),
      space.write('rejected', typed.entry.index, rejectedLines(typed, rejections)),
    ]);
    const cells = [response, ...covariates].map((place) => typed.cells[place]);
    const rejected = tallyRejected(model, cells, rejections);
    tallies.push({ ...tally, rejections: countRejections(rejections), rejected });
    if (typed.ids && !areIdsCounted(plan)) ids.push(takeKeys(typed.ids.hashes(), accepted));
    discardCells(typed.cells);
  }
  const idFile = ids.length === 0 ? undefined : await writeKeys(space, 'ids', shard, ids);
  await space.put('tally', { ...tallies.reduce(mergeTallies), idFile }, shard);
}

function idColumn({ options }: Plan, { ids, entry }: TypedBlock, rows: Int32Array): OutputColumn {
  return {
    name: options.id ?? 'row',
    values: ids?.take(rows) ?? rows.map((row) => entry.rowsBefore + row + 1),
  };
}
