import { rowsWhere } from '../../numeric/row-lists.ts';
import { joinArrays } from '../../numeric/vectors.ts';
import { takeKeys } from '../workspace/key-files.ts';
import { joinDriverRows, type TrainingBlock, takeDriverRows } from '../workspace/training.ts';

export const AUDIT_ROWS = 50_000;
/** The most rows kept for any one reason but chance. */
export const ROWS_PER_REASON = 40;
export const BY_CHANCE = 1;

/** Writes the reason to keep each row that it picks. The others stay 0. */
export type Picker = (block: TrainingBlock, reasons: Int32Array) => void;

/** A pool never holds this many rows, so a row's number fits in 21 bits. */
const ROW_LIMIT = 2 ** 21;

/** Rows gathered for the audit, each for a numbered reason. Their order and number depend on the rows alone. */
export class SamplePool {
  private parts: Picked[] = [];
  private waiting = 0;

  /** Returns the number of rows picked. */
  add(block: TrainingBlock, picker: Picker): number {
    const part = pickedFrom(block, picker);
    this.parts.push(part);
    this.waiting += part.reasons.length;
    if (this.waiting > 2 * AUDIT_ROWS) this.sample();
    return part.reasons.length;
  }

  /** The rows so far, in the order of their keys, less any that are more than is wanted. */
  sample(): TrainingBlock {
    if (this.waiting === 0 && this.parts.length === 1) return this.parts[0];
    const joined = joinPicked(this.parts);
    const { reasons } = joined;
    const taken = new Map<number, number>();
    const wanted = orderBy(asNumbers(joined.keys), asNumbers(joined.hashes)).filter((row) => {
      if (reasons[row] === BY_CHANCE) return true;
      taken.set(reasons[row], (taken.get(reasons[row]) ?? 0) + 1);
      return (taken.get(reasons[row]) ?? 0) <= ROWS_PER_REASON;
    });
    let surplus = wanted.length - AUDIT_ROWS;
    this.parts = [
      takePicked(
        joined,
        wanted.filter((row) => reasons[row] !== BY_CHANCE || surplus-- <= 0),
      ),
    ];
    this.waiting = 0;
    return this.parts[0];
  }
}

interface Picked extends TrainingBlock {
  readonly reasons: Int32Array;
}

export function pickedFrom(block: TrainingBlock, picker: Picker): Picked {
  const reasons = new Int32Array(block.keys.length / 2);
  picker(block, reasons);
  const picked = rowsWhere(reasons.length, (row) => reasons[row] !== 0);
  return takePicked({ ...block, reasons }, picked);
}

function takePicked({ rows, keys, hashes, reasons }: Picked, taken: Int32Array): Picked {
  return {
    rows: takeDriverRows(rows, taken),
    keys: takeKeys(keys, taken),
    hashes: takeKeys(hashes, taken),
    reasons: taken.map((row) => reasons[row]),
  };
}

export function joinPicked(parts: readonly Picked[]): Picked {
  const joined = (field: 'keys' | 'hashes' | 'reasons'): Int32Array =>
    joinArrays(
      Int32Array,
      parts.map((part) => part[field]),
    );
  const rows = joinDriverRows(parts.map((part) => part.rows));
  return { rows, keys: joined('keys'), hashes: joined('hashes'), reasons: joined('reasons') };
}

/** The top 53 bits of each row's two words. */
function asNumbers(words: Int32Array): Float64Array {
  const values = new Float64Array(words.length / 2);
  for (let k = 0; k < values.length; k++) values[k] = (words[2 * k] >>> 0) * 2 ** 21 + (words[2 * k + 1] >>> 11);
  return values;
}

/** Rows by key, then by hash. A quick sort of plain numbers comes first, and leaves the comparing sort little to do. */
function orderBy(keys: Float64Array, hashes: Float64Array): Int32Array {
  const packed = keys.map((key, row) => Math.floor(key / ROW_LIMIT) * ROW_LIMIT + row).sort();
  const rows = new Int32Array(packed.length).map((_, k) => packed[k] & (ROW_LIMIT - 1));
  return new Int32Array(Array.from(rows).sort((a, b) => keys[a] - keys[b] || hashes[a] - hashes[b]));
}
