import { allRows } from '../numeric/row-lists.ts';
import type { IdColumn } from '../table/types.ts';
import { utf8Texts } from '../table/utf8-texts.ts';
import { plainHashes } from './roster.ts';

/** Two words for each id, the same for all that have one `plainId`, and zeros for a missing one. */
export const keysOfIds = (ids: readonly string[]): Uint32Array => plainHashes(utf8Texts(ids));

/** `keysOfIds` for the id column of a block of `rows` rows. */
export function keysOfColumn(column: IdColumn, rows: number): Uint32Array {
  const ids = column.take(allRows(rows));
  if ('offsets' in ids) return plainHashes(ids);
  const keys = column.hashes();
  if ('defined' in ids) for (let row = 0; row < rows; row++) if (!ids.defined[row]) keys.fill(0, 2 * row, 2 * row + 2);
  return keys;
}
