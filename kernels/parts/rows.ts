// AssemblyScript, shared by the solver's kernels. A sweep takes the rows from `first` on, two at a time; after an odd
// last row comes a blank one that changes no result. Entries of `fitted` and `other` count from `first`. A plane, and a
// sum of rows, has an entry for each of a factor's categories and then one for each column of x.
import { doublesAt } from './arrays';
import { addRow, addTerm, multiply, nonZeroAmong } from './sums';

/** Where the arrays of a `Rows` are. shared/quantile/rows.ts says what they hold, and fills this in the same order. */
@unmanaged
export class Rows {
  /** The bytes in a row of x. */
  line: usize;
  /** How many columns the factor has, if there is one. */
  categories: usize;
  x: usize;
  y: usize;
  weight: usize;
  inverseNorm: usize;
  jitter: usize;
  discount: usize;
  below: usize;
  marks: usize;
  fitted: usize;
  other: usize;
  crossedHigh: usize;
  crossedLow: usize;
  sumHigh: usize;
  sumLow: usize;
  category: usize;
  indicators: usize;
}

export function categoryOf(rows: Rows, row: i32): usize {
  return load<usize>(rows.category + (row << 2));
}

export function indicatorOf(rows: Rows, category: usize): f64 {
  return load<f64>(rows.indicators + (category << 3));
}

export function xOf(rows: Rows, row: i32): usize {
  return rows.x + row * rows.line;
}

/** Puts a plane's value at each row in `out`. */
export function projectRows(rows: Rows, first: i32, count: i32, plane: usize, out: usize): void {
  multiply(xOf(rows, first), count, rows.line, plane + (rows.categories << 3), out);
  if (rows.categories === 0) return;
  for (let k = 0; k < count; k++) {
    const category = categoryOf(rows, first + k);
    const height = indicatorOf(rows, category) * load<f64>(plane + (category << 3));
    store<f64>(out + (k << 3), load<f64>(out + (k << 3)) + height);
  }
}

function addMultiple(rows: Rows, row: i32, multiple: f64, high: usize, low: usize): void {
  const skipped = rows.categories << 3;
  addRow(xOf(rows, row), rows.line, multiple, high + skipped, low + skipped);
  if (skipped === 0) return;
  const category = categoryOf(rows, row);
  addTerm(multiple * indicatorOf(rows, category), high + (category << 3), low + (category << 3));
}

/** Adds each row times its factor to the rows' `sum`. Rows whose factor is 0 cost nothing. */
export function addRows(rows: Rows, first: i32, count: i32, factors: usize): void {
  for (let start = 0; start < count; start += 32) {
    for (let bits = nonZeroAmong(factors + (start << 3), count - start); bits !== 0; bits &= bits - 1) {
      const k = start + ctz(bits);
      addMultiple(rows, first + k, load<f64>(factors + (k << 3)), rows.sumHigh, rows.sumLow);
    }
  }
}

/** Copies a row of `source` to `place`, its weight times `multiple`. May spill a double past x. */
export function copyRow(rows: Rows, place: i32, source: Rows, row: i32, multiple: f64): void {
  const from = xOf(source, row);
  const to = xOf(rows, place);
  for (let at: usize = 0, line = rows.line; at < line; at += 16) v128.store(to + at, v128.load(from + at));
  doublesAt(rows.y)[place] = doublesAt(source.y)[row];
  doublesAt(rows.weight)[place] = doublesAt(source.weight)[row] * multiple;
  doublesAt(rows.inverseNorm)[place] = doublesAt(source.inverseNorm)[row];
  doublesAt(rows.jitter)[place] = doublesAt(source.jitter)[row];
  store<f32>(rows.discount + (place << 2), load<f32>(source.discount + (row << 2)));
  store<u8>(rows.below + place, load<u8>(source.below + row));
  if (rows.categories > 0) store<usize>(rows.category + (place << 2), categoryOf(source, row));
}

/** Moves a row to the other side of the plane. */
export function flip(rows: Rows, row: i32): void {
  const wasBelow = i32(load<u8>(rows.below + row));
  store<u8>(rows.below + row, wasBelow ^ 1);
  addMultiple(
    rows,
    row,
    f64(1 - 2 * wasBelow) * load<f64>(rows.weight + (row << 3)),
    rows.crossedHigh,
    rows.crossedLow,
  );
}

/** 1 for each of two rows that is below the plane, and 0 for one above. */
export function sidesAt(below: usize): v128 {
  return f64x2.convert_low_i32x4_s(i32x4.extend_low_i16x8_u(i16x8.extend_low_i8x16_u(v128.load32_zero(below))));
}

export function endWithBlank(rows: Rows, count: i32): void {
  if (count % 2 === 0) return;
  store<f64>(rows.y + (count << 3), 0);
  store<f64>(rows.weight + (count << 3), 0);
  store<f64>(rows.jitter + (count << 3), 0);
  store<f64>(rows.inverseNorm + (count << 3), 1e-300);
}
