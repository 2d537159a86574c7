import { countUpTo } from '../numeric/order-statistics.ts';
import { tally } from './summaries.ts';

/** A column as its different values, and which of them each row has. */
export interface ColumnValues {
  /** Ascending. A value's index here is its place, and a missing value's place is one past the last. */
  readonly distinct: Float64Array;
  /** Each row's place. */
  readonly places: Int32Array;
  /** For each place, how many rows have it, and how many different people. */
  readonly counts: Int32Array;
  readonly holders: Int32Array;
}

/** The rows in the order of their keys, which are whole numbers below `size`, and where each key's rows start. */
export function groupRows(keys: Int32Array, size: number): { rows: Int32Array; starts: Int32Array } {
  const starts = new Int32Array(size + 1);
  for (let row = 0; row < keys.length; row++) starts[keys[row] + 1]++;
  for (let key = 0; key < size; key++) starts[key + 1] += starts[key];
  const [rows, next] = [new Int32Array(keys.length), starts.slice()];
  for (let row = 0; row < keys.length; row++) rows[next[keys[row]]++] = row;
  return { rows, starts };
}

/** `people` says whose each row is. Without it, every row is another person's. */
export function columnValues(values: Float64Array, people?: Int32Array): ColumnValues {
  const { distinct } = tally(values);
  const [places, counts] = [new Int32Array(values.length), new Int32Array(distinct.length + 1)];
  for (let row = 0; row < values.length; row++) {
    places[row] = Number.isNaN(values[row]) ? distinct.length : countUpTo(distinct, values[row]) - 1;
    counts[places[row]]++;
  }
  if (!people) return { distinct, places, counts, holders: counts };
  const { rows, starts } = groupRows(places, counts.length);
  const holders = counts.map((count, place) =>
    count < 2 ? count : new Set(rows.subarray(starts[place], starts[place + 1]).map((row) => people[row])).size,
  );
  return { distinct, places, counts, holders };
}

/** How many rows have a value that fewer than `least` people have. */
export function rareRows({ distinct, counts, holders }: ColumnValues, least: number): number {
  return distinct.reduce((total, _, place) => total + (holders[place] < least ? counts[place] : 0), 0);
}
