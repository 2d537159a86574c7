import { hashText, mix } from '../numeric/hash.ts';
import { type Cells, lengthOf } from './cells.ts';

/** Two words for each row, a function of its values alone. */
export function rowHashes(columns: readonly Cells[]): Int32Array {
  const hashes = new Int32Array(2 * lengthOf(columns[0]));
  for (const cells of columns) {
    if (cells.kind === 'number') absorbNumbers(hashes, cells.values);
    else {
      const words = Int32Array.from(cells.keys.flatMap((key) => [hashText(key, 1), hashText(key, 2)]));
      for (let i = 0; i < cells.codes.length; i++)
        absorb(hashes, i, words[2 * cells.codes[i]], words[2 * cells.codes[i] + 1]);
    }
  }
  return hashes;
}

function absorbNumbers(hashes: Int32Array, values: Float64Array): void {
  const words = new Int32Array(values.buffer, values.byteOffset, 2 * values.length);
  // 0 and -0 differ in their bits.
  for (let i = 0; i < values.length; i++) absorb(hashes, i, words[2 * i], values[i] === 0 ? 0 : words[2 * i + 1]);
}

function absorb(hashes: Int32Array, row: number, first: number, second: number): void {
  const high = mix((hashes[2 * row] + hashes[2 * row + 1] + second + 0x632be5ab) | 0);
  const low = mix(((hashes[2 * row + 1] ^ first) + high) | 0);
  hashes[2 * row] = high ^ Math.imul(low, 0x9e3779b1);
  hashes[2 * row + 1] = low;
}
