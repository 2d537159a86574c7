// AssemblyScript: the one reading of a dense design that has a factor. shared/quantile/factor.ts lays the arrays out.
import { doublesAt, Integers } from './parts/arrays';
import { nonZeroAmong } from './parts/sums';

/** Nearly all of a factor's values are 0, so they are looked at this many at a time. */
const RUN = 8;

function isBlankRun(at: usize): bool {
  return !v128.any_true(
    v128.or(v128.or(v128.load(at), v128.load(at, 16)), v128.or(v128.load(at, 32), v128.load(at, 48))),
  );
}

/**
 * Takes the `count` columns from `first` on to be a factor, and writes each row's category and its other columns.
 * For each column, `starts` has the earliest at which a factor that holds it could start, and heeds these rows too.
 */
export function split(
  x: usize,
  rows: i32,
  columns: i32,
  first: i32,
  count: i32,
  starts: Integers,
  categories: Integers,
  others: usize,
): void {
  const width = columns - count;
  memory.fill(others, 0, (rows * width) << 3);
  for (let row = 0; row < rows; row++) {
    const values = doublesAt(x + ((row * columns) << 3));
    let afterLast = 0;
    categories[row] = 0;
    for (let start = 0; start < columns; start += RUN) {
      if (isBlankRun(values.at(start))) continue;
      for (let bits = nonZeroAmong(values.at(start), min(columns - start, RUN)); bits !== 0; bits &= bits - 1) {
        const j = start + ctz(bits);
        starts[j] = max(starts[j], select<i32>(afterLast, j + 1, values[j] === 1));
        afterLast = j + 1;
        if (j >= first && j < first + count) categories[row] = j - first + 1;
        else doublesAt(others)[row * width + (j < first ? j : j - count)] = values[j];
      }
    }
  }
}
