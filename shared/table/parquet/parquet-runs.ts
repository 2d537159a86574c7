import { readVarInt } from 'hyparquet/src/thrift.js';
import { viewOf } from '../utf8-texts.ts';

/** A value and the bits before it in its first byte must fit in one word. A page's dictionary never needs more. */
const MOST_BITS = 25;

function unpackBits(view: DataView, start: number, width: number, values: Int32Array, from: number, to: number): void {
  const mask = (1 << width) - 1;
  for (let i = from, bit = 0; i < to; i++, bit += width)
    values[i] = (view.getInt32(start + (bit >>> 3), true) >>> (bit & 7)) & mask;
}

/** Parquet's runs of repeated and of bit-packed integers. hyparquet's reader goes a byte at a time, and this a word. */
export function readRuns(bytes: Uint8Array, width: number, count: number): Int32Array {
  const values = new Int32Array(count);
  if (width === 0 || count === 0) return values;
  if (!(width <= MOST_BITS)) throw new Error(`runs of ${width} bits`);
  // Room to read a whole word at the last byte.
  const padded = new Uint8Array(bytes.length + 4);
  padded.set(bytes);
  const reader = { view: viewOf(padded), offset: 0 };
  for (let done = 0; done < count; ) {
    const header = readVarInt(reader);
    const isPacked = header & 1;
    const length = Math.min((header >>> 1) * (isPacked ? 8 : 1), count - done);
    const end = reader.offset + Math.ceil(((isPacked ? length : 1) * width) / 8);
    if (end > bytes.length) throw new Error('a page has too few values');
    unpackBits(reader.view, reader.offset, width, values, done, done + (isPacked ? length : Math.min(length, 1)));
    if (!isPacked) values.fill(values[done], done, done + length);
    reader.offset = end;
    done += length;
  }
  return values;
}
