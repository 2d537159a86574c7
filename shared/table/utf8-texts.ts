import { KeyCounts } from '../numeric/key-counts.ts';
import { borrowing, into } from '../numeric/lending.ts';
import { WASM } from '../numeric/texts.generated.ts';
import type { Utf8Texts } from './types.ts';

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export function textAt({ bytes, offsets }: Utf8Texts, row: number): string {
  return decoder.decode(bytes.subarray(offsets[row], offsets[row + 1]));
}

export function utf8Texts(texts: readonly string[]): Utf8Texts {
  const encoder = new TextEncoder();
  const whole = texts.join('');
  const bytes = encoder.encode(whole);
  const offsets = new Uint32Array(texts.length + 1);
  for (let row = 0; row < texts.length; row++)
    offsets[row + 1] = offsets[row] + (bytes.length === whole.length ? texts[row] : encoder.encode(texts[row])).length;
  return { bytes, offsets };
}

/** A reader for many rows. It decodes once where every byte is a character. */
export function textReader(texts: Utf8Texts): (row: number) => string {
  const whole = decoder.decode(texts.bytes);
  if (/[\u0080-\uffff]/.test(whole)) return (row) => textAt(texts, row);
  return (row) => whole.slice(texts.offsets[row], texts.offsets[row + 1]);
}

export const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** For a short text, which `set` takes longer to start on than to copy. */
function copyBytes(source: DataView, from: number, target: DataView, to: number, length: number): void {
  if (length < 4) for (let i = 0; i < length; i++) target.setUint8(to + i, source.getUint8(from + i));
  else {
    // The last word may overlap the one before it.
    for (let i = 0; i < length - 4; i += 4) target.setInt32(to + i, source.getInt32(from + i, true), true);
    target.setInt32(to + length - 4, source.getInt32(from + length - 4, true), true);
  }
}

function isEveryRow(rows: Int32Array, count: number): boolean {
  for (let i = 0; i < rows.length; i++) if (rows[i] !== i) return false;
  return rows.length === count;
}

export function takeTexts({ bytes, offsets }: Utf8Texts, rows: Int32Array): Utf8Texts {
  if (isEveryRow(rows, offsets.length - 1)) return { bytes, offsets };
  const taken = new Uint32Array(rows.length + 1);
  for (let i = 0; i < rows.length; i++) taken[i + 1] = taken[i] + offsets[rows[i] + 1] - offsets[rows[i]];
  const takenBytes = new Uint8Array(taken[rows.length]);
  const source = viewOf(bytes);
  const target = viewOf(takenBytes);
  for (let i = 0; i < rows.length; i++) copyBytes(source, offsets[rows[i]], target, taken[i], taken[i + 1] - taken[i]);
  return { bytes: takenBytes, offsets: taken };
}

/** Two words for each text. */
export function textHashes({ bytes, offsets }: Utf8Texts): Uint32Array {
  const words = new Uint32Array(2 * (offsets.length - 1));
  borrowing(WASM).hash(bytes, offsets, offsets.length - 1, into(words));
  return words;
}

/** For each text, the first row that has the same hash. */
export function firstAlike(texts: Utf8Texts): Int32Array {
  // The texts may be a short run of a long page, which the kernel need not be lent.
  const bytes = texts.bytes.subarray(texts.offsets[0], texts.offsets.at(-1));
  const offsets = new Uint32Array(texts.offsets.length);
  moveOffsets(texts, 0, offsets);
  const hashes = new Int32Array(textHashes({ bytes, offsets }).buffer);
  const seen = new KeyCounts(1024);
  const firsts = new Int32Array(hashes.length / 2);
  for (let row = 0; row < firsts.length; row++) {
    const known = seen.get(hashes[2 * row], hashes[2 * row + 1]);
    if (known === 0) seen.add(hashes[2 * row], hashes[2 * row + 1], row + 1);
    firsts[row] = known === 0 ? row : known - 1;
  }
  return firsts;
}

/** In bytes. */
export const longestText = ({ offsets }: Utf8Texts): number => borrowing(WASM).longest(offsets, offsets.length - 1);

/** Fills `out` with the texts' offsets, as they are once the first starts at `start`. */
export function moveOffsets({ offsets }: Utf8Texts, start: number, out: Uint32Array): void {
  borrowing(WASM).moveOffsets(offsets, offsets.length - 1, start, into(out));
}

/** From Parquet's form, where each text follows its length, and only the `defined` rows have one. */
export function fromPrefixed(data: Uint8Array, count: number, defined?: Int32Array): Utf8Texts {
  const texts = { bytes: new Uint8Array(data.length), offsets: new Uint32Array(count + 1) };
  if (borrowing(WASM).fromPrefixed(data, data.length, count, defined, into(texts.bytes), into(texts.offsets)))
    return texts;
  throw new Error('text runs past its page');
}

/** To that form. An empty text is not defined. */
export function toPrefixed({ bytes, offsets }: Utf8Texts): { data: Uint8Array; defined: Uint8Array } {
  const defined = new Uint8Array(offsets.length - 1);
  const data = new Uint8Array(bytes.length + 4 * defined.length);
  const end = borrowing(WASM).toPrefixed(bytes, offsets, defined.length, into(data), into(defined));
  return { defined, data: data.subarray(0, end) };
}

/** The digits of safe integers from 0 to `greatest`. */
export function digitTexts(values: Float64Array, greatest: number): Utf8Texts {
  const bytes = new Uint8Array(String(greatest).length * values.length);
  const offsets = new Uint32Array(values.length + 1);
  borrowing(WASM).digits(values, values.length, into(bytes), into(offsets));
  return { bytes, offsets };
}
