import type { Formula } from '../config/formula.ts';
import { type Acceptance, accept, type Rejection, rulesOf, weightRule } from '../model/encoding/acceptance.ts';
import type { Encoding } from '../model/encoding/encoding.ts';
import { type ByRole, mapRoles } from '../model/encoding/observations.ts';
import type { IdColumn, OutputColumn } from '../table/types.ts';
import { csvRows } from '../table/write.ts';
import type { ColumnPlan } from './column-plan.ts';
import type { TypedBlock } from './workspace/blocks.ts';

export const REJECTED_HEADER = 'file,row,id,column,value,reason\n';

/** `places` are those of the model's columns among the block's cells. */
export function acceptBlock(
  { requests }: ColumnPlan,
  places: ByRole<number>,
  model: Formula | Encoding,
  { block, cells }: TypedBlock,
): Acceptance {
  const weights = places.weights === undefined ? undefined : weightRule(requests[places.weights].name);
  return accept(
    { ...rulesOf(model), weights },
    mapRoles(places, (place) => cells[place]),
    block.rows,
    block.malformed,
  );
}

/** A block's lines of rejected.csv. */
export function rejectedLines(
  { entry, ids }: Pick<TypedBlock, 'entry'> & { readonly ids?: Pick<IdColumn, 'textAt'> },
  rejections: readonly Rejection[],
): string {
  let [origin, start] = [0, 0];
  const places = rejections.map(({ row }) => {
    // Drivers who are known only from their trips have no row in any file.
    if (entry.origins.length === 0) return { file: '', row: entry.rowsBefore + row + 1 };
    while (row >= start + entry.origins[origin].rows) start += entry.origins[origin++].rows;
    const { file, rowsBefore, gaps = [] } = entry.origins[origin];
    const inFile = gaps.reduce((at, [from, to]) => (at >= from ? at + to - from : at), rowsBefore + row - start);
    return { file, row: inFile + 1 };
  });
  const columns: OutputColumn[] = [
    { name: 'file', values: places.map(({ file }) => file) },
    { name: 'row', values: Int32Array.from(places, ({ row }) => row) },
    { name: 'id', values: rejections.map(({ row }) => ids?.textAt(row) ?? null) },
    ...(['column', 'value', 'reason'] as const).map((name) => ({
      name,
      values: rejections.map((rejection) => rejection[name]),
    })),
  ];
  return csvRows(columns);
}
