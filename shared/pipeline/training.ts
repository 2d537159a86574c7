import { type Cells, valuesOf } from '../model/cells.ts';
import type { Sample } from '../model/evidence/validation.ts';
import type { Formula } from '../model/formula.ts';
import { pack, unpack } from '../table/packed.ts';
import { packCells, readAhead, unpackCells } from './blocks.ts';
import type { Agreement, Plan, Workspace } from './workspace.ts';

// A block's training rows are stored in two objects, so that a fit reads only the columns that it needs.

export interface TrainingBlock {
  /** Every column but the id. */
  readonly cells: readonly Cells[];
  /** Two words a row: of its id, or without one of its values; and of its values. */
  readonly keys: Int32Array;
  readonly hashes: Int32Array;
}

export function formulaIn({ formula }: Plan): Formula {
  if (!formula) throw new Error('This step belongs to a run that fits a model.');
  return formula;
}

export const fittedColumns = ({ columns }: Plan): number => columns.modelColumns + Number(columns.weight !== undefined);

/** Whether the training rows' keys are the ids of exactly the rows that are scored. */
export const hasScreenedIds = ({ task, columns }: Plan): boolean =>
  task === 'run' && columns.id !== undefined && columns.weight === undefined;

export const weightsIn = ({ columns }: Plan, cells: readonly Cells[]): Float64Array | undefined =>
  columns.weight === undefined ? undefined : valuesOf(cells[columns.weight]);

/** The model's own columns, and the weights. */
export const sampleIn = (plan: Plan, cells: readonly Cells[]): Sample => ({
  cells: cells.slice(0, plan.columns.modelColumns),
  weights: weightsIn(plan, cells),
});

export async function writeTraining(
  space: Workspace,
  plan: Plan,
  index: number,
  { cells, keys, hashes }: TrainingBlock,
): Promise<void> {
  const split = fittedColumns(plan);
  await Promise.all([
    space.write('training', index, packCells(cells.slice(0, split))),
    space.write('companions', index, pack(null, [Buffer.concat(packCells(cells.slice(split))), keys, hashes])),
  ]);
}

export function fittedBlocks(space: Workspace, plan: Plan, { shards }: Agreement): AsyncIterable<Sample> {
  return readAhead(shards.flat(), async ({ index }) =>
    sampleIn(plan, unpackCells(await space.read('training', index))),
  );
}

export function trainingBlocks(space: Workspace, { shards }: Agreement): AsyncIterable<TrainingBlock> {
  return readAhead(shards.flat(), async ({ index }) => {
    const [fitted, companions] = await Promise.all([space.read('training', index), space.read('companions', index)]);
    const [others, keys, hashes] = unpack(companions).arrays as [Uint8Array, Int32Array, Int32Array];
    return { cells: [...unpackCells(fitted), ...unpackCells(others)], keys, hashes };
  });
}
