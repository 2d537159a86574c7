// AssemblyScript: the sweeps that fill the solver's rows, and sum them. parts/rows.ts has the conventions.
import { addRows, categoryOf, copyRow, endWithBlank, indicatorOf, Rows, xOf } from './parts/rows';
import { addRow, addTerm } from './parts/sums';

/** A row shorter than this, as one of zeros is, counts as this long. */
const SHORTEST: f64 = 1e-30;
/** A row with this many times the average leverage is drawn into bands more readily. */
const HIGH_LEVERAGE: f64 = 3;

/** Two fixed, uniform-looking numbers between -1/2 and 1/2, for an integer and the next. */
function noiseAt(index: i32): v128 {
  let words = i32x4.add(i32x4.splat(index + 0x3c6ef372), i32x4(0, 1, 0, 0));
  words = i32x4.mul(v128.xor(words, i32x4.shr_u(words, 16)), i32x4.splat(0x7feb352d));
  words = i32x4.mul(v128.xor(words, i32x4.shr_u(words, 15)), i32x4.splat(0x31848bab));
  words = v128.xor(words, i32x4.shr_u(words, 16));
  return f64x2.mul(f64x2.convert_low_i32x4_s(words), f64x2.splat(1.0 / 4294967296.0));
}

/**
 * Standardises y and the weights, and sets the norms, the discounts and the jitter, from the squared lengths of x in
 * `fitted`. `seed` numbers the rows, so that each has its own jitter and has it on every pass.
 */
export function describe(
  rows: Rows,
  first: i32,
  count: i32,
  centre: f64,
  scale: f64,
  meanWeight: f64,
  seed: i32,
): void {
  const usualLeverage = f64x2.splat(HIGH_LEVERAGE * f64(rows.categories + (rows.line >> 3)));
  const yFactor = f64x2.splat(1 / scale);
  const weightFactor = f64x2.splat(1 / meanWeight);
  for (let k = 0; k < count && rows.categories > 0; k++) {
    const indicator = indicatorOf(rows, categoryOf(rows, first + k));
    store<f64>(rows.fitted + (k << 3), load<f64>(rows.fitted + (k << 3)) + indicator * indicator);
  }
  for (let k = 0; k < count; k += 2) {
    const at = usize(first + k) << 3;
    const length = f64x2.add(f64x2.sqrt(v128.load(rows.fitted + (k << 3))), f64x2.splat(SHORTEST));
    const y = f64x2.mul(f64x2.sub(v128.load(rows.y + at), f64x2.splat(centre)), yFactor);
    v128.store(rows.y + at, y);
    const weight = f64x2.mul(v128.load(rows.weight + at), weightFactor);
    const inverseNorm = f64x2.div(f64x2.splat(1), length);
    const share = f64x2.div(usualLeverage, f64x2.mul(weight, f64x2.mul(length, length)));
    v128.store(rows.weight + at, weight);
    v128.store(rows.inverseNorm + at, inverseNorm);
    v128.store64_lane(
      rows.discount + (at >> 1),
      f32x4.demote_f64x2_zero(f64x2.mul(inverseNorm, f64x2.pmin(f64x2.splat(1), share))),
      0,
    );
    v128.store(rows.jitter + at, f64x2.mul(f64x2.add(length, f64x2.abs(y)), noiseAt(seed + first + k)));
  }
  endWithBlank(rows, first + count);
}

/** Copies the picked rows of `source` to `first` on, each weight times its multiple. */
export function copy(rows: Rows, first: i32, count: i32, source: Rows, picked: usize, multiples: usize): void {
  for (let k = 0; k < count; k++)
    copyRow(rows, first + k, source, load<i32>(picked + (k << 2)), load<f64>(multiples + (k << 3)));
  endWithBlank(rows, first + count);
}

/** For rows that were written from outside. */
export function end(rows: Rows, count: i32): void {
  endWithBlank(rows, count);
}

export function addToSum(rows: Rows, first: i32, count: i32, factors: usize): void {
  addRows(rows, first, count, factors);
}

/**
 * Adds each row's weighted indicator times itself, and times x, to its category's line of `high + low`. A line has
 * those entries and one to spare.
 */
export function addCategorySquares(rows: Rows, first: i32, count: i32, weights: usize, high: usize, low: usize): void {
  for (let k = 0; k < count; k++) {
    const category = categoryOf(rows, first + k);
    const multiple = load<f64>(weights + (k << 3)) * indicatorOf(rows, category);
    if (multiple === 0) continue;
    const at = category * (rows.line + 16);
    addTerm(multiple * indicatorOf(rows, category), high + at, low + at);
    addRow(xOf(rows, first + k), rows.line, multiple, high + at + 8, low + at + 8);
  }
}

/** Puts in `fitted` each row's weight times its response. */
export function weighResponses(rows: Rows, count: i32): void {
  for (let at: usize = 0; at < usize(count) << 3; at += 16)
    v128.store(rows.fitted + at, f64x2.mul(v128.load(rows.weight + at), v128.load(rows.y + at)));
}

/** Puts in `fitted` each row's weight times a smooth wave in its response and length, which is cheaper than a sine. */
export function waves(rows: Rows, first: i32, count: i32): void {
  for (let k = 0; k < count; k += 2) {
    const at = usize(first + k) << 3;
    const phase = f64x2.add(
      f64x2.mul(f64x2.splat(5.87), v128.load(rows.y + at)),
      f64x2.div(f64x2.splat(1.73), v128.load(rows.inverseNorm + at)),
    );
    const offset = f64x2.sub(f64x2.sub(phase, f64x2.floor(phase)), f64x2.splat(0.5));
    const wave = f64x2.mul(offset, f64x2.sub(f64x2.splat(0.25), f64x2.mul(offset, offset)));
    v128.store(rows.fitted + (k << 3), f64x2.mul(v128.load(rows.weight + at), wave));
  }
}

/**
 * Lists about `rate` of the rows, those of high leverage more readily, with the multiples that make them stand for
 * the same loss on a smaller scale. Returns their number.
 */
export function drawByLeverage(rows: Rows, count: i32, rate: f64, picked: usize, multiples: usize): i32 {
  const columns = f64(rows.categories + (rows.line >> 3));
  let found = 0;
  // One random draw for each row taken, not for each row seen.
  let wait = 0.5 + f64x2.extract_lane(noiseAt(count), 0);
  for (let row = 0; row < count; row++) {
    const inverseNorm = load<f64>(rows.inverseNorm + (row << 3));
    let chance = rate * load<f64>(rows.weight + (row << 3)) * (0.5 + 0.5 / (columns * inverseNorm * inverseNorm));
    if (chance < 1) {
      wait -= chance;
      if (wait > 0) continue;
      wait += 1 + f64x2.extract_lane(noiseAt(~row), 0);
    } else chance = 1;
    store<i32>(picked + (found << 2), row);
    store<f64>(multiples + (found++ << 3), rate / chance);
  }
  return found;
}
