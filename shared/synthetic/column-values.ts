import { ascendingRows } from './ordering.ts';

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

/** `people` says whose each row is. Without it, every row is another person's. */
export function columnValues(values: Float64Array, people?: Int32Array): ColumnValues {
  const [rows, places] = [ascendingRows(values), new Int32Array(values.length)];
  const [found, tallied] = [new Float64Array(values.length), new Int32Array(values.length + 1)];
  let size = 0;
  for (let i = 0; i < rows.length; i++) {
    const value = values[rows[i]];
    if (!Number.isNaN(value) && (size === 0 || value !== found[size - 1])) found[size++] = value;
    places[rows[i]] = Number.isNaN(value) ? size : size - 1;
    tallied[places[rows[i]]]++;
  }
  const [distinct, counts] = [found.slice(0, size), tallied.slice(0, size + 1)];
  if (!people) return { distinct, places, counts, holders: counts };
  let end = 0;
  const holders = counts.map((count) => {
    end += count;
    return count < 2 ? count : new Set(rows.subarray(end - count, end).map((row) => people[row])).size;
  });
  return { distinct, places, counts, holders };
}

/** How many rows have a value that fewer than `least` people have. */
export function rareRows({ distinct, counts, holders }: ColumnValues, least: number): number {
  return distinct.reduce((total, _, place) => total + (holders[place] < least ? counts[place] : 0), 0);
}
