import { absorbInto } from '../../numeric/column-sweeps.ts';
import { hashText } from '../../numeric/hash.ts';
import { takeValues } from '../../numeric/row-lists.ts';
import { cellsOf, inOrder, type Observations } from './observations.ts';

const numberFor = (key: string): number => hashText(key, 1) * 2 ** 21 + (hashText(key, 2) >>> 11);

/** Two words for each row, a function of its values alone. */
export function rowHashes(observations: Observations): Int32Array {
  const hashes = new Int32Array(2 * observations.response.length);
  for (const cells of inOrder(cellsOf(observations)))
    absorbInto(
      hashes,
      cells.kind === 'number' ? cells.values : takeValues(Float64Array.from(cells.keys, numberFor), cells.codes),
    );
  return hashes;
}

/** Adds rows' hashes to a total of two words, which so does not depend on their order. */
export function addHashes(total: Int32Array, hashes: Int32Array): void {
  for (let at = 0; at < hashes.length; at++) total[at & 1] += hashes[at];
}
