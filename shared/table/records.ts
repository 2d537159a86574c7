import { BlockBuilder } from './block-builder.ts';
import type { Cell } from './column-builders.ts';
import { surveyBlock } from './evidence.ts';
import { type ColumnFormat, typeBlock } from './formats.ts';
import { columnFinder } from './header.ts';
import type { ReadOptions } from './read-options.ts';
import type { Block, ColumnRequest } from './types.ts';

function asCell(value: unknown): Cell {
  if (typeof value !== 'object' || value === null || value instanceof Date) return value as Cell;
  return Array.isArray(value) ? '[list]' : '[object]';
}

/** Drivers given as objects. No record bears on how another is read, so a comma in a number needs `options.decimal`. */
export function recordsBlock(
  records: readonly Readonly<Record<string, unknown>>[],
  requests: readonly ColumnRequest[],
  options: ReadOptions = {},
): Block {
  const builder = new BlockBuilder(requests, records.length);
  let names: string[] | undefined;
  let positions: number[] = [];
  for (const [row, record] of records.entries()) {
    const own = Object.keys(record);
    if (own.length !== names?.length || own.some((name, j) => name !== names?.[j])) {
      const find = columnFinder(own, `Driver ${row + 1}`);
      positions = requests.map(({ name }) => find(name));
      names = own;
    }
    for (const [j, at] of positions.entries()) builder.columns[j].add(at < 0 ? null : asCell(record[own[at]]));
  }
  builder.commit(records.length, { file: 0, custom: 'point' });
  const raw = builder.take();
  const evidence = surveyBlock(raw, requests);
  const formats = requests.map(({ use, keys, fitted }, j): ColumnFormat => {
    if (use === 'id') return { kind: 'id', type: 'text' };
    if (use !== 'label') {
      const strayUnits = fitted && !options.percent ? ['%'] : [];
      return { kind: 'number', decimal: options.decimal, percent: options.percent ?? 'fraction', strayUnits };
    }
    const naIsLabel = keys ? keys.includes('na') : options.na === 'label';
    return { kind: 'label', naIsLabel, spellings: evidence.columns[j].labels };
  });
  return typeBlock(raw, formats);
}
