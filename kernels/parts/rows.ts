// AssemblyScript, shared by the solver's kernels. A sweep takes the rows from `first` on, two at a time; after an odd
// last row comes a blank one that changes no result. Entries of `fitted` and `other` count from `first`.
import { addRow, addTerm } from './sums';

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
  category: usize;
  indicators: usize;
}

export function categoryOf(rows: Rows, row: i32): usize {
  return load<usize>(rows.category + (row << 2));
}

export function indicatorOf(rows: Rows, category: usize): f64 {
  return load<f64>(rows.indicators + (category << 3));
}

export function flip(rows: Rows, row: i32): void {
  const wasBelow = i32(load<u8>(rows.below + row));
  store<u8>(rows.below + row, wasBelow ^ 1);
  const change = f64(1 - 2 * wasBelow) * load<f64>(rows.weight + (row << 3));
  const skipped = rows.categories << 3;
  addRow(rows.x + row * rows.line, rows.line, change, rows.crossedHigh + skipped, rows.crossedLow + skipped);
  if (skipped === 0) return;
  const category = categoryOf(rows, row);
  addTerm(change * indicatorOf(rows, category), rows.crossedHigh + (category << 3), rows.crossedLow + (category << 3));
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
