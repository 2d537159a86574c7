import { hashText, mix } from '../numeric/hash.ts';
import { type Cells, lengthOf } from './cells.ts';

/** Two words for each row, a function of its values alone. */
export function rowHashes(columns: readonly Cells[]): Int32Array {
  const hashes = new Int32Array(2 * lengthOf(columns[0]));
  for (const cells of columns) {
    if (cells.kind === 'number') absorbNumbers(hashes, cells.values);
    else
      absorbLabels(
        hashes,
        cells.codes,
        Int32Array.from(cells.keys.flatMap((key) => [hashText(key, 1), hashText(key, 2)])),
      );
  }
  return hashes;
}

/** Adds rows' hashes to a total of two words, which so does not depend on their order. */
export function addHashes(total: Int32Array, hashes: Int32Array): void {
  for (let at = 0; at < hashes.length; at++) total[at & 1] += hashes[at];
}

function absorbLabels(hashes: Int32Array, codes: Int32Array, words: Int32Array): void {
  for (let i = 0; i < codes.length; i++) absorb(hashes, i, words[2 * codes[i]], words[2 * codes[i] + 1]);
}

function absorbNumbers(hashes: Int32Array, values: Float64Array): void {
  const words = new Int32Array(values.buffer, values.byteOffset, 2 * values.length);
  // 0 and -0 differ in their bits.
  for (let i = 0; i < values.length; i++) absorb(hashes, i, words[2 * i], words[2 * i + 1] & -Number(values[i] !== 0));
}

function absorb(hashes: Int32Array, row: number, first: number, second: number): void {
  const high = mix((hashes[2 * row] + hashes[2 * row + 1] + second + 0x632be5ab) | 0);
  const low = mix(((hashes[2 * row + 1] ^ first) + high) | 0);
  hashes[2 * row] = high ^ Math.imul(low, 0x9e3779b1);
  hashes[2 * row + 1] = low;
}
