import { joinArrays } from '../numeric/vectors.ts';
import { idColumn } from './schema/id-column.ts';
import type { IdColumn, Utf8Texts } from './types.ts';
import { textReader } from './utf8-texts.ts';

const [SPACE, APOSTROPHE] = [32, 39];

/** An id without surrounding spaces, or the apostrophes that our CSV puts before what could be a formula. */
export const plainId = (text: string): string => text.replace(/(^|[;\t\r\n])'(?=[ "]*[=+\-@])/g, '$1').trim();

/** Two words for each id, the same for all that have one `plainId`. */
export function keysOfIds(ids: readonly string[]): Int32Array {
  const plain = ids.map(plainId);
  const offsets = new Uint32Array(ids.length + 1);
  for (let k = 0; k < plain.length; k++) offsets[k + 1] = offsets[k] + Buffer.byteLength(plain[k]);
  return new Int32Array(idColumn({ bytes: Buffer.from(plain.join('')), offsets }, 'text').hashes().buffer);
}

/** A quick look, which spares most files the decoding of their ids. */
function isPlainAscii({ bytes }: Utf8Texts): boolean {
  for (let i = 0; i < bytes.length; i++)
    if (bytes[i] <= SPACE || bytes[i] === APOSTROPHE || bytes[i] > 127) return false;
  return true;
}

export function everyRow(rows: number): Int32Array {
  const all = new Int32Array(rows);
  for (let row = 0; row < rows; row++) all[row] = row;
  return all;
}

/** `keysOfIds` for the id columns of some blocks, end to end. */
export function keysOfColumns(columns: readonly IdColumn[]): Int32Array {
  const parts = columns.map((column) => {
    const keys = new Int32Array(column.hashes().buffer);
    const ids = column.take(everyRow(keys.length / 2));
    if (!('offsets' in ids) || isPlainAscii(ids)) return keys;
    const textAt = textReader(ids);
    return keysOfIds(Array.from({ length: keys.length / 2 }, (_, row) => textAt(row)));
  });
  return joinArrays(Int32Array, parts);
}
