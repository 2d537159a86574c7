import { borrowing, into } from '../../numeric/lending.ts';
import { WASM } from '../../numeric/pages.generated.ts';

/** A value and the bits before it in its first byte must fit in one word. A page's dictionary never needs more. */
const MOST_BITS = 25;

/**
 * Parquet's runs of repeated and of bit-packed integers, all under `limit`. hyparquet's reader goes a byte at a time,
 * and this a word.
 */
export function readRuns(bytes: Uint8Array, width: number, count: number, limit = Infinity): Int32Array {
  const values = new Int32Array(count);
  if (count === 0) return values;
  if (!(width <= MOST_BITS)) throw new Error(`runs of ${width} bits`);
  const greatest = width === 0 ? 0 : borrowing(WASM).readRuns(bytes, bytes.length, width, count, into(values));
  if (greatest < 0) throw new Error('a page has too few values');
  if (greatest >= limit) throw new Error('value outside the dictionary');
  return values;
}
