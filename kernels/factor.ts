// AssemblyScript: splitting a factor off a dense design, and the sweeps by category. shared/quantile/split-design.ts
// lays the arrays out.
import { Doubles, doublesAt, Integers } from './parts/arrays';
import { nonZeroAmong } from './parts/sums';

/** Nearly all of a factor's values are 0, so they are looked at this many at a time. */
const RUN = 8;

function isBlankRun(at: usize): bool {
  return !v128.any_true(
    v128.or(v128.or(v128.load(at), v128.load(at, 16)), v128.or(v128.load(at, 32), v128.load(at, 48))),
  );
}

/**
 * Takes the `count` columns from `first` on to be a factor, and writes each row's category and its other columns over
 * zeros. For each column, it raises `starts` to the earliest at which a factor that holds it could start.
 */
export function split(
  x: usize,
  rows: i32,
  columns: i32,
  first: i32,
  count: i32,
  starts: Integers,
  categories: Integers,
  others: Doubles,
): void {
  const width = columns - count;
  for (let row = 0; row < rows; row++) {
    const values = doublesAt(x + ((row * columns) << 3));
    let afterLast = 0;
    for (let start = 0; start < columns; start += RUN) {
      if (isBlankRun(values.at(start))) continue;
      for (let bits = nonZeroAmong(values.at(start), min(columns - start, RUN)); bits !== 0; bits &= bits - 1) {
        const j = start + ctz(bits);
        starts[j] = max(starts[j], select<i32>(afterLast, j + 1, values[j] === 1));
        afterLast = j + 1;
        if (j >= first && j < first + count) categories[row] = j - first + 1;
        else others[row * width + (j < first ? j : j - count)] = values[j];
      }
    }
  }
}

/** Takes rows into their categories' weights and means. A running mean is exact for a column that is constant there. */
export function addToMeans(
  x: Doubles,
  rows: i32,
  width: i32,
  categories: Integers,
  weights: Doubles,
  sizes: Doubles,
  means: Doubles,
): void {
  for (let row = 0; row < rows; row++) {
    const mean = doublesAt(means.at(categories[row] * width));
    sizes[categories[row]] += weights[row];
    const share = weights[row] / sizes[categories[row]];
    for (let j = 0; j < width; j++) mean[j] += share * (x[row * width + j] - mean[j]);
  }
}

/** Writes each row less its category's line of `means`. */
export function centre(x: Doubles, rows: i32, width: i32, categories: Integers, means: Doubles, out: Doubles): void {
  for (let row = 0; row < rows; row++) {
    const mean = doublesAt(means.at(categories[row] * width));
    for (let j = 0; j < width; j++) out[row * width + j] = x[row * width + j] - mean[j];
  }
}

/** Writes each row's category's entry of `table`. */
export function lookUp(rows: i32, categories: Integers, table: Integers, out: Integers): void {
  for (let row = 0; row < rows; row++) out[row] = table[categories[row]];
}
