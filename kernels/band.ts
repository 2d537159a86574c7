// AssemblyScript: the sweeps that choose a band's rows. parts/rows.ts has the conventions.
import { flip, Rows } from './parts/rows';

const ALWAYS: f64 = 16777216;

/** A distance's bin is the top of its single-precision form: four bins to each doubling. */
export function binOf(distance: f64): i32 {
  return reinterpret<i32>(f32(distance)) >>> 21;
}

/** The least distance in a bin. */
export function floorOf(bin: i32): f64 {
  return reinterpret<f32>(bin << 21);
}

/**
 * Marks each row with the bin of its discounted distance from the planes between two, and moves it to its side of the first. The
 * fitted values under the first are in `fitted`, and those under the second at `atTo`.
 */
export function locate(rows: Rows, first: i32, count: i32, atTo: usize, perturbation: f64): void {
  const y = rows.y + (usize(first) << 3);
  const jitter = rows.jitter + (usize(first) << 3);
  const discount = rows.discount + (usize(first) << 2);
  const marks = rows.marks + (usize(first) << 1);
  const atFrom = rows.fitted;
  const shake = f64x2.splat(perturbation);
  const zero = f64x2.splat(0);
  const half = f64x2.splat(0.5);
  // Sides are compared 32 at a time, as a branch on each row would be mispredicted.
  for (let start = 0; start < count; start += 32) {
    const size = min(count - start, 32);
    let sides = 0;
    for (let k = 0; k < size; k += 2) {
      const at = usize(start + k) << 3;
      const height = f64x2.add(v128.load(y + at), f64x2.mul(shake, v128.load(jitter + at)));
      const one = f64x2.sub(height, v128.load(atFrom + at));
      const two = f64x2.sub(height, v128.load(atTo + at));
      sides |= i64x2.bitmask(f64x2.lt(one, zero)) << k;
      // Twice the nearer end's residual where the two agree in sign, and otherwise negative.
      const nearest = f64x2.sub(f64x2.abs(f64x2.add(one, two)), f64x2.abs(f64x2.sub(one, two)));
      const residual = f32x4.demote_f64x2_zero(f64x2.mul(half, f64x2.pmax(zero, nearest)));
      const bins = i32x4.shr_u(f32x4.abs(f32x4.mul(residual, v128.load64_zero(discount + (at >> 1)))), 21);
      v128.store32_lane(marks + (at >> 2), i16x8.narrow_i32x4_u(bins, bins), 0);
    }
    const below = rows.below + first + start;
    const known =
      i8x16.bitmask(i16x8.shl(v128.load(below), 7)) | (i8x16.bitmask(i16x8.shl(v128.load(below, 16), 7)) << 16);
    for (let moved = (sides ^ known) & (-1 >>> (32 - size)); moved !== 0; moved &= moved - 1)
      flip(rows, first + start + ctz(moved));
  }
}

/** Counts the bin of every `stride`-th row, and returns how many rows that is. */
export function countBins(rows: Rows, count: i32, stride: i32, counts: usize): i32 {
  for (let row = 0; row < count; row += stride) {
    const entry = counts + (usize(load<u16>(rows.marks + (row << 1))) << 2);
    store<i32>(entry, load<i32>(entry) + 1);
  }
  return (count + stride - 1) / stride;
}

/**
 * Lists the rows that win a draw against their bin's odds, which are out of 2^24, with how many rows each stands for.
 * Returns their number.
 */
export function draw(rows: Rows, first: i32, count: i32, odds: usize, seed: u32, picked: usize, multiples: usize): i32 {
  const marks = rows.marks;
  let end = picked;
  let state = seed;
  for (let row = first; row < first + count; row++) {
    // Steps of the golden ratio spread the winners evenly.
    state += 0x9e3779b9;
    store<i32>(end, row);
    end += usize(state >>> 8 < load<u32>(odds + (usize(load<u16>(marks + (row << 1))) << 2))) << 2;
  }
  const found = i32(end - picked) >> 2;
  for (let k = 0; k < found; k++) {
    const bin = usize(load<u16>(marks + (load<usize>(picked + (k << 2)) << 1)));
    store<f64>(multiples + (k << 3), ALWAYS / f64(load<u32>(odds + (bin << 2))));
  }
  return found;
}
