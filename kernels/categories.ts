// AssemblyScript: the sweeps over rows that have a factor. parts/rows.ts has the conventions. A plane, and a sum of
// rows, has an entry for each category and then one for each column of x.
import { pointAt, turningPoint } from './parts/breakpoints';
import { categoryOf, flip, indicatorOf, Rows } from './parts/rows';
import { addRow, addTerm } from './parts/sums';

/** Adds to each entry of `out` the part of a plane's value that comes from the row's category. */
export function project(rows: Rows, first: i32, count: i32, plane: usize, out: usize): void {
  for (let k = 0; k < count; k++) {
    const category = categoryOf(rows, first + k);
    store<f64>(
      out + (k << 3),
      load<f64>(out + (k << 3)) + indicatorOf(rows, category) * load<f64>(plane + (category << 3)),
    );
  }
}

/** Adds each row's indicator, times its factor, to a sum kept as `high + low`. */
export function accumulate(rows: Rows, first: i32, count: i32, factors: usize, high: usize, low: usize): void {
  for (let k = 0; k < count; k++) {
    const category = categoryOf(rows, first + k);
    addTerm(load<f64>(factors + (k << 3)) * indicatorOf(rows, category), high + (category << 3), low + (category << 3));
  }
}

/**
 * Adds each row's weighted indicator times itself, and times x, to its category's line of `high + low`. A line has
 * those entries and one to spare.
 */
export function gram(rows: Rows, first: i32, count: i32, weights: usize, high: usize, low: usize): void {
  for (let k = 0; k < count; k++) {
    const category = categoryOf(rows, first + k);
    const multiple = load<f64>(weights + (k << 3)) * indicatorOf(rows, category);
    if (multiple === 0) continue;
    const at = category * (rows.line + 16);
    addTerm(multiple * indicatorOf(rows, category), high + at, low + at);
    addRow(rows.x + usize(first + k) * rows.line, rows.line, multiple, high + at + 8, low + at + 8);
  }
}

/**
 * Lists the rows in `order`, category by category, each of which ends at its entry of `ends`. A category's key is its
 * row with the least residual in `other`. Returns false if some category has no row.
 */
export function arrange(rows: Rows, count: i32, order: usize, ends: usize, keys: usize): bool {
  memory.fill(ends, 0, rows.categories << 2);
  for (let row = 0; row < count; row++) {
    const end = ends + (categoryOf(rows, row) << 2);
    store<i32>(end, load<i32>(end) + 1);
  }
  for (let category: usize = 0, start = 0; category < rows.categories; category++) {
    const size = load<i32>(ends + (category << 2));
    if (size === 0) return false;
    store<i32>(ends + (category << 2), start);
    store<i32>(keys + (category << 2), -1);
    start += size;
  }
  for (let row = 0; row < count; row++) {
    const at = categoryOf(rows, row) << 2;
    const place = load<i32>(ends + at);
    store<i32>(order + (place << 2), row);
    store<i32>(ends + at, place + 1);
    const key = load<i32>(keys + at);
    if (key < 0 || abs(load<f64>(rows.other + (row << 3))) < abs(load<f64>(rows.other + (key << 3))))
      store<i32>(keys + at, row);
  }
  return true;
}

/** Moves one category's height up or down until the slope has gained `needed`. Returns its new key, or -1. */
function move(rows: Rows, start: usize, end: usize, key: i32, isDown: i32, needed: f64, points: usize): i32 {
  const sign = f64(1 - 2 * isDown);
  let found = 0;
  for (let at = start; at < end; at += 4) {
    const row = load<i32>(at);
    const point = pointAt(points, found);
    const step = sign * load<f64>(rows.other + (row << 3));
    point.step = 0.5 * (step + abs(step));
    point.gain = load<f64>(rows.weight + (row << 3));
    point.row = row;
    found += i32(i32(load<u8>(rows.below + row)) === isDown) & i32(row !== key);
  }
  const stop = turningPoint(points, found, needed);
  if (stop < 0) return -1;
  const stride = sign * pointAt(points, stop).step;
  for (let at = start; at < end; at += 4) {
    const residual = rows.other + (load<i32>(at) << 3);
    store<f64>(residual, load<f64>(residual) - stride);
  }
  for (let k = 0; k < stop; k++) flip(rows, pointAt(points, k).row);
  // The old key and the new both count as above while they are in the basis.
  const entering = pointAt(points, stop).row;
  flip(rows, isDown ? entering : key);
  store<u16>(rows.marks + (key << 1), 0);
  store<u16>(rows.marks + (entering << 1), 1);
  store<f64>(rows.other + (entering << 3), 0);
  return entering;
}

/**
 * Gives each category that is not held its best height for the present slopes, after `arrange`. `linear` is the
 * objective's. Returns how many moved, or -1 if the loss falls for ever.
 */
export function settle(
  rows: Rows,
  order: usize,
  ends: usize,
  keys: usize,
  held: usize,
  linear: usize,
  flatness: f64,
  points: usize,
): i32 {
  let moved = 0;
  for (let category: usize = 0; category < rows.categories; category++) {
    if (load<u8>(held + category)) continue;
    const at = category << 3;
    const key = load<i32>(keys + (category << 2));
    const indicator = indicatorOf(rows, category);
    const slope =
      (load<f64>(rows.crossedHigh + at) + load<f64>(rows.crossedLow + at) + load<f64>(linear + at)) / indicator;
    const needed = max(slope, -slope - load<f64>(rows.weight + (key << 3))) - flatness / indicator;
    if (needed <= 0) continue;
    const start = category === 0 ? order : order + (load<usize>(ends + ((category - 1) << 2)) << 2);
    const entering = move(
      rows,
      start,
      order + (load<usize>(ends + (category << 2)) << 2),
      key,
      i32(slope > 0),
      needed,
      points,
    );
    if (entering < 0) return -1;
    store<i32>(keys + (category << 2), entering);
    moved++;
  }
  return moved;
}
