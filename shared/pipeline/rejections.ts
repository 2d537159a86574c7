import { type Acceptance, accept, type Rejection, rulesOf, weightRule } from '../model/acceptance.ts';
import type { Encoding } from '../model/encoding.ts';
import type { Formula } from '../model/formula.ts';
import type { RejectionCount } from '../model/metrics.ts';
import type { OutputColumn } from '../table/types.ts';
import { csvRows } from '../table/write.ts';
import type { TypedBlock } from './blocks.ts';
import type { Plan } from './workspace.ts';

export const REJECTED_HEADER = 'file,row,id,column,value,reason\n';

export function acceptBlock({ columns }: Plan, model: Formula | Encoding, { block, cells }: TypedBlock): Acceptance {
  const weights = columns.weight === undefined ? [] : [weightRule(columns.requests[columns.weight].name)];
  return accept([...rulesOf(model), ...weights], cells, block.rows, block.malformed);
}

/** A block's lines of rejected.csv. */
export function rejectedLines({ entry, ids }: TypedBlock, rejections: readonly Rejection[]): string {
  let [origin, start] = [0, 0];
  const places = rejections.map(({ row }) => {
    while (row >= start + entry.origins[origin].rows) start += entry.origins[origin++].rows;
    return { file: entry.origins[origin].file, row: entry.origins[origin].rowsBefore + row - start + 1 };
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

/** Adds up counts, or single rejections, by column and reason. Commonest first. */
export function countRejections(items: readonly (Rejection | RejectionCount)[]): RejectionCount[] {
  const counts = new Map<string, RejectionCount>();
  for (const item of items) {
    const { column, reason } = item;
    const key = `${reason}\n${column}`;
    counts.set(key, { column, reason, rows: (counts.get(key)?.rows ?? 0) + ('rows' in item ? item.rows : 1) });
  }
  return [...counts]
    .sort(([keyA, a], [keyB, b]) => b.rows - a.rows || (keyA < keyB ? -1 : 1))
    .map(([, count]) => count);
}
