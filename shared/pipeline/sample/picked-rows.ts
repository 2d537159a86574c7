import { ascending } from '../../numeric/column-sweeps.ts';
import { takeCodes } from '../../numeric/row-lists.ts';
import { joinArrays } from '../../numeric/vectors.ts';
import { takeKeys } from '../workspace/key-files.ts';
import { joinDriverRows, type TrainingBlock, takeDriverRows } from '../workspace/training.ts';

export const AUDIT_ROWS = 50_000;
/** The most rows kept for any one reason but chance. */
export const ROWS_PER_REASON = 40;
export const BY_CHANCE = 1;

/** Writes the reason to keep each row that it picks. The others stay 0. */
export type Picker = (block: TrainingBlock, reasons: Int32Array) => void;

/** Rows gathered for the audit, each for a numbered reason. */
export interface Picked extends TrainingBlock {
  readonly reasons: Int32Array;
}

/** Never are this many rows picked, so a row's number fits in 21 bits. */
const ROW_LIMIT = 2 ** 21;

export function pickedFrom(block: TrainingBlock, picker: Picker): Picked {
  const reasons = new Int32Array(block.keys.length / 2);
  picker(block, reasons);
  return takePicked({ ...block, reasons }, rowsWithReasons(reasons));
}

function rowsWithReasons(reasons: Int32Array): Int32Array {
  const rows: number[] = [];
  for (let row = 0; row < reasons.length; row++) if (reasons[row] !== 0) rows.push(row);
  return new Int32Array(rows);
}

export async function pickedAmong(blocks: AsyncIterable<TrainingBlock>, picker: Picker): Promise<Picked> {
  let parts: Picked[] = [];
  let waiting = 0;
  for await (const block of blocks) {
    const part = pickedFrom(block, picker);
    parts.push(part);
    waiting += part.reasons.length;
    if (waiting > 2 * AUDIT_ROWS) [parts, waiting] = [[sampleOf(parts)], 0];
  }
  return joinPicked(parts);
}

/** The rows in the order of their keys, less any that are more than is wanted. So it depends on the rows alone. */
export function sampleOf(parts: readonly Picked[]): Picked {
  const joined = joinPicked(parts);
  const { reasons } = joined;
  const taken = new Map<number, number>();
  const wanted = inKeyOrder(joined).filter((row) => {
    if (reasons[row] === BY_CHANCE) return true;
    taken.set(reasons[row], (taken.get(reasons[row]) ?? 0) + 1);
    return (taken.get(reasons[row]) ?? 0) <= ROWS_PER_REASON;
  });
  let surplus = wanted.length - AUDIT_ROWS;
  return takePicked(
    joined,
    surplus > 0 ? wanted.filter((row) => reasons[row] !== BY_CHANCE || surplus-- <= 0) : wanted,
  );
}

function takePicked({ rows, keys, hashes, reasons }: Picked, taken: Int32Array): Picked {
  return {
    rows: takeDriverRows(rows, taken),
    keys: takeKeys(keys, taken),
    hashes: takeKeys(hashes, taken),
    reasons: takeCodes(reasons, taken),
  };
}

function joinPicked(parts: readonly Picked[]): Picked {
  const joined = (field: 'keys' | 'hashes' | 'reasons'): Int32Array =>
    joinArrays(
      Int32Array,
      parts.map((part) => part[field]),
    );
  const rows = joinDriverRows(parts.map((part) => part.rows));
  return { rows, keys: joined('keys'), hashes: joined('hashes'), reasons: joined('reasons') };
}

/** Each row as one number: its key's first word, and under that its own place. */
function numbered(keys: Int32Array): Float64Array {
  const numbers = new Float64Array(keys.length / 2);
  for (let row = 0; row < numbers.length; row++) numbers[row] = (keys[2 * row] >>> 0) * ROW_LIMIT + row;
  return numbers;
}

function rowsIn(numbers: Float64Array): Int32Array {
  const rows = new Int32Array(numbers.length);
  for (let k = 0; k < rows.length; k++) rows[k] = numbers[k] & (ROW_LIMIT - 1);
  return rows;
}

/** Rows by key, then by hash. Plain numbers sort quickest, so only rows that share a key's first word are compared. */
function inKeyOrder({ keys, hashes }: TrainingBlock): Int32Array {
  const rows = rowsIn(ascending(numbered(keys)));
  const by = (words: Int32Array, a: number, b: number): number => (words[a] >>> 0) - (words[b] >>> 0);
  const compare = (a: number, b: number): number =>
    by(keys, 2 * a + 1, 2 * b + 1) || by(hashes, 2 * a, 2 * b) || by(hashes, 2 * a + 1, 2 * b + 1);
  for (let start = 0, end = 1; start < rows.length; start = end++) {
    while (end < rows.length && keys[2 * rows[end]] === keys[2 * rows[start]]) end++;
    if (end > start + 1) rows.subarray(start, end).sort(compare);
  }
  return rows;
}
