// AssemblyScript: the simplex's sweeps, over all of a few rows. parts/rows.ts has the conventions. `other` holds the
// residuals, and a mark of 1 says that a row is in the basis.
import { pointAt, turningPoint } from './parts/breakpoints';
import { flip, Rows } from './parts/rows';

/** A row at a smaller angle than this to an edge is parallel to it. */
const PARALLEL: f64 = 1e-11;

/** Moves a row to the other side of the plane. */
export function flipRow(rows: Rows, row: i32): void {
  flip(rows, row);
}

/** Sets the residuals from `fitted`. Rows within `doubt` of the plane keep the side that they have. */
export function measure(rows: Rows, count: i32, perturbation: f64, doubt: f64): void {
  for (let row = 0; row < count; row++) {
    const at = usize(row) << 3;
    const height = load<f64>(rows.y + at) + perturbation * load<f64>(rows.jitter + at);
    const residual = load<u16>(rows.marks + (row << 1)) ? 0 : height - load<f64>(rows.fitted + at);
    store<f64>(rows.other + at, residual);
    if (f64(2 * i32(load<u8>(rows.below + row)) - 1) * residual * load<f64>(rows.inverseNorm + at) > doubt)
      flip(rows, row);
  }
}

/** The first row from `first` on that is within `distance` of the plane, or `count`. */
export function nextTouching(rows: Rows, first: i32, count: i32, distance: f64): i32 {
  let row = first;
  while (row < count && abs(load<f64>(rows.other + (row << 3))) * load<f64>(rows.inverseNorm + (row << 3)) > distance)
    row++;
  return row;
}

/** Among the rows within `reach` along an edge, whose rises are in `fitted`, finds where its slope has gained `needed`. */
export function search(rows: Rows, count: i32, reach: f64, needed: f64, points: usize): i32 {
  let found = 0;
  for (let start = 0; start < count; start += 32) {
    const size = min(count - start, 32);
    let far = 0;
    for (let k = 0; k < size; k += 2) {
      const at = usize(start + k) << 3;
      const limit = f64x2.mul(f64x2.splat(reach), f64x2.abs(v128.load(rows.fitted + at)));
      far |= i64x2.bitmask(f64x2.gt(f64x2.abs(v128.load(rows.other + at)), limit)) << k;
    }
    for (let near = ~far & (-1 >>> (32 - size)); near !== 0; near &= near - 1) {
      const row = start + ctz(near);
      const at = usize(row) << 3;
      const rise = load<f64>(rows.fitted + at);
      const approach = f64(1 - 2 * i32(load<u8>(rows.below + row))) * rise;
      const point = pointAt(points, found);
      const step = load<f64>(rows.other + at) / rise;
      point.step = 0.5 * (step + abs(step));
      point.gain = load<f64>(rows.weight + at) * approach;
      point.row = row;
      found += i32(approach * load<f64>(rows.inverseNorm + at) > PARALLEL) & ~load<u16>(rows.marks + (row << 1));
    }
  }
  return turningPoint(points, found, needed);
}

/** Moves along the edge to where `search` stopped, and returns the row met there. */
export function advance(rows: Rows, count: i32, points: usize, stop: i32): i32 {
  const stride = f64x2.splat(pointAt(points, stop).step);
  for (let at: usize = 0; at < usize(count) << 3; at += 16)
    v128.store(rows.other + at, f64x2.sub(v128.load(rows.other + at), f64x2.mul(stride, v128.load(rows.fitted + at))));
  for (let k = 0; k < stop; k++) flip(rows, pointAt(points, k).row);
  return pointAt(points, stop).row;
}
