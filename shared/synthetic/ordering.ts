import { allRows } from '../numeric/row-lists.ts';

const DIGIT_BITS = 11;

/** The rows in the order of their keys, which are whole numbers below `size`, and where each key's rows start. */
export function groupRows(keys: Int32Array, size: number): { rows: Int32Array; starts: Int32Array } {
  const starts = new Int32Array(size + 1);
  for (let row = 0; row < keys.length; row++) starts[keys[row] + 1]++;
  for (let key = 0; key < size; key++) starts[key + 1] += starts[key];
  const [rows, next] = [new Int32Array(keys.length), starts.slice()];
  for (let row = 0; row < keys.length; row++) rows[next[keys[row]]++] = row;
  return { rows, starts };
}

/**
 * The rows by ascending value, with missing ones last. A radix sort in single precision does most of the work, ten
 * times as fast as comparing.
 */
export function ascendingRows(values: Float64Array | Int32Array): Int32Array {
  const bits = new Int32Array(new Float32Array(values).buffer);
  // Turns a float's bits into an unsigned number in the same order.
  for (let row = 0; row < bits.length; row++) {
    bits[row] = Number.isNaN(values[row]) ? -1 : bits[row] ^ ((bits[row] >> 31) | (1 << 31));
  }
  let order = allRows(values.length);
  const digits = new Int32Array(values.length);
  for (let shift = 0; shift < 32; shift += DIGIT_BITS) {
    for (let i = 0; i < digits.length; i++) digits[i] = (bits[order[i]] >>> shift) & ((1 << DIGIT_BITS) - 1);
    const { rows } = groupRows(digits, 1 << DIGIT_BITS);
    for (let i = 0; i < rows.length; i++) rows[i] = order[rows[i]];
    order = rows;
  }
  for (let start = 0, end = 1; start < order.length; start = end++) {
    let isSorted = true;
    for (; end < order.length && bits[order[end]] === bits[order[start]]; end++) {
      if (values[order[end]] < values[order[end - 1]]) isSorted = false;
    }
    if (!isSorted) order.subarray(start, end).sort((a, b) => values[a] - values[b]);
  }
  return order;
}
