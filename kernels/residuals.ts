// AssemblyScript: sweeps over the residuals of a plane. parts/rows.ts has the conventions.
import { Doubles, doublesAt } from './parts/arrays';
import { addRows, projectRows, Rows, sidesAt } from './parts/rows';
import { across, addScaled, squaredLength } from './parts/sums';

/** Past this many bandwidths the Gaussian kernel is under 1e-8 of its peak. */
const KERNEL_REACH: f64 = 6.1;

/** Rows are projected this many at a time, and stay in the nearest cache for the sweeps that follow. */
const RUN = 64;

function perturbed(rows: Rows, at: usize, perturbation: f64): v128 {
  return f64x2.add(v128.load(rows.y + at), f64x2.mul(f64x2.splat(perturbation), v128.load(rows.jitter + at)));
}

export function project(rows: Rows, first: i32, count: i32, plane: usize, out: usize): void {
  projectRows(rows, first, count, plane, out);
}

/** Whether a row's perturbed residual at `point` and its true one at `vertex` differ in sign, beyond `tolerance`. */
export function isContradicted(
  rows: Rows,
  count: i32,
  point: usize,
  vertex: usize,
  perturbation: f64,
  tolerance: f64,
): bool {
  for (let first = 0; first < count; first += RUN) {
    const size = min(count - first, RUN);
    project(rows, first, size, point, rows.fitted);
    project(rows, first, size, vertex, rows.other);
    if (differInSign(rows, first, size, perturbation, tolerance)) return true;
  }
  return false;
}

function differInSign(rows: Rows, first: i32, count: i32, perturbation: f64, tolerance: f64): bool {
  let found = f64x2.splat(0);
  for (let k = 0; k < count; k += 2) {
    const at = usize(first + k) << 3;
    const residual = f64x2.sub(v128.load(rows.y + at), v128.load(rows.other + (k << 3)));
    const shaken = f64x2.sub(perturbed(rows, at, perturbation), v128.load(rows.fitted + (k << 3)));
    const distance = f64x2.mul(f64x2.abs(residual), v128.load(rows.inverseNorm + at));
    const isAcross = f64x2.le(f64x2.mul(residual, shaken), f64x2.splat(0));
    found = v128.or(found, v128.and(isAcross, f64x2.gt(distance, f64x2.splat(tolerance))));
  }
  return v128.any_true(found);
}

/**
 * Replaces `fitted` with each row's share of the gradient, beyond that of the side that it has, when its kink is
 * rounded off over a distance of `width`. Returns the sum of `w ||x||` over the rows within that distance.
 */
function soften(rows: Rows, first: i32, count: i32, perturbation: f64, width: f64): f64 {
  const one = f64x2.splat(1);
  const half = f64x2.splat(0.5);
  const sharpness = f64x2.splat(1 / width);
  let bend = f64x2.splat(0);
  for (let k = 0; k < count; k += 2) {
    const at = usize(first + k) << 3;
    const weight = v128.load(rows.weight + at);
    const inverseNorm = v128.load(rows.inverseNorm + at);
    const gap = f64x2.sub(v128.load(rows.fitted + (k << 3)), perturbed(rows, at, perturbation));
    const depth = f64x2.mul(f64x2.mul(gap, inverseNorm), sharpness);
    const share = f64x2.pmin(f64x2.pmax(f64x2.add(half, f64x2.mul(half, depth)), f64x2.splat(0)), one);
    v128.store(rows.fitted + (k << 3), f64x2.mul(weight, f64x2.sub(share, sidesAt(rows.below + first + k))));
    bend = f64x2.add(bend, v128.and(f64x2.lt(f64x2.abs(depth), one), f64x2.div(weight, inverseNorm)));
  }
  return across(bend);
}

/** Adds to the rows' `sum` what `soften` gives at a plane, for a run of them, and returns what it does. */
export function addSoftRun(rows: Rows, first: i32, count: i32, plane: usize, perturbation: f64, width: f64): f64 {
  project(rows, first, count, plane, rows.fitted);
  const bend = soften(rows, first, count, perturbation, width);
  addRows(rows, first, count, rows.fitted);
  return bend;
}

/** The vectors of a descent. shared/quantile/smoothing.ts fills the fields in this order. */
@unmanaged
class Descent {
  /** The objective's linear part. */
  linear: Doubles;
  /** Where it is, which is at first the start, and the gradient there. */
  point: Doubles;
  gradient: Doubles;
  /** The point of least gradient so far. */
  best: Doubles;
}

/** Takes Barzilai-Borwein steps on the loss with each kink rounded off over a distance of `width`. */
export function smooth(rows: Rows, count: i32, descent: Descent, steps: i32, perturbation: f64, width: f64): void {
  const line = rows.line + (rows.categories << 3);
  const columns = i32(line >> 3);
  const point = descent.point.at(0);
  const gradient = descent.gradient;
  let rate: f64 = 0;
  let least: f64 = Infinity;
  for (let step = 0; step <= steps; step++) {
    memory.fill(rows.sumHigh, 0, line);
    memory.fill(rows.sumLow, 0, line);
    let bend: f64 = 0;
    for (let first = 0; first < count; first += RUN)
      bend += addSoftRun(rows, first, min(count - first, RUN), point, perturbation, width);
    let along: f64 = 0;
    let changes: f64 = 0;
    for (let j = 0; j < columns; j++) {
      const known = descent.linear[j] + doublesAt(rows.crossedHigh)[j] + doublesAt(rows.crossedLow)[j];
      const change = known + doublesAt(rows.sumHigh)[j] + doublesAt(rows.sumLow)[j] - gradient[j];
      along += gradient[j] * change;
      changes += change * change;
      gradient[j] += change;
    }
    const steepness = squaredLength(gradient.at(0), line);
    if (step === 0 || steepness < least) {
      least = steepness;
      memory.copy(descent.best.at(0), point, line);
    }
    rate = step === 0 ? (2 * width * columns) / bend : (-rate * along) / changes;
    if (!(rate > 0 && rate < Infinity)) return;
    addScaled(point, -rate, gradient.at(0), line);
  }
}

/** Adds to two totals the pinball loss of the values in `fitted`, and that of the constant `baseline`. */
function addLosses(rows: Rows, first: i32, count: i32, level: f64, baseline: f64, totals: usize): void {
  let own = f64x2.splat(0);
  let constant = own;
  for (let k = 0; k < count; k += 2) {
    const y = v128.load(rows.y + (usize(first + k) << 3));
    const weight = v128.load(rows.weight + (usize(first + k) << 3));
    own = f64x2.add(own, f64x2.mul(weight, pinball(f64x2.sub(y, v128.load(rows.fitted + (k << 3))), level)));
    constant = f64x2.add(constant, f64x2.mul(weight, pinball(f64x2.sub(y, f64x2.splat(baseline)), level)));
  }
  store<f64>(totals, load<f64>(totals) + across(own));
  store<f64>(totals, load<f64>(totals, 8) + across(constant), 8);
}

function pinball(residual: v128, level: f64): v128 {
  return f64x2.pmax(f64x2.mul(residual, f64x2.splat(level)), f64x2.mul(residual, f64x2.splat(level - 1)));
}

/** `exp(-square / 2)`, to 1e-12 of its peak. The series converges fast for the 64th root, and six squarings undo that. */
function gaussian(square: f64): f64 {
  const x = square * (-0.5 / 64);
  let value =
    1 + x * (1 + x * (1 / 2.0 + x * (1 / 6.0 + x * (1 / 24.0 + x * (1 / 120.0 + x * (1 / 720.0 + x * (1 / 5040.0)))))));
  value *= value;
  value *= value;
  value *= value;
  value *= value;
  value *= value;
  return value * value;
}

/** Puts in `out` each of a run's `w exp(-(r / width)^2 / 2)`, or 0 beyond the kernel's reach. */
function kernelWeights(rows: Rows, first: i32, count: i32, width: f64, out: usize): void {
  const y = rows.y + (usize(first) << 3);
  const weight = rows.weight + (usize(first) << 3);
  const fitted = rows.fitted;
  const reach = f64x2.splat(KERNEL_REACH * width);
  const sharpness = 1 / width;
  let near: u64 = 0;
  for (let k = 0; k < count; k += 2) {
    const at = usize(k) << 3;
    near |=
      u64(i64x2.bitmask(f64x2.lt(f64x2.abs(f64x2.sub(v128.load(y + at), v128.load(fitted + at))), reach))) << u64(k);
    v128.store(out + at, f64x2.splat(0));
  }
  for (; near !== 0; near &= near - 1) {
    const at = usize(ctz(near)) << 3;
    const scaled = (load<f64>(y + at) - load<f64>(fitted + at)) * sharpness;
    store<f64>(out + at, load<f64>(weight + at) * gaussian(scaled * scaled));
  }
}

/** Adds a plane's loss and the baseline's to `losses`, and puts the rows' kernel weights in `other`. */
export function weigh(
  rows: Rows,
  first: i32,
  count: i32,
  plane: usize,
  level: f64,
  baseline: f64,
  width: f64,
  losses: usize,
): void {
  for (let k = 0; k < count; k += RUN) {
    const size = min(count - k, RUN);
    project(rows, first + k, size, plane, rows.fitted);
    addLosses(rows, first + k, size, level, baseline, losses);
    kernelWeights(rows, first + k, size, width, rows.other + (k << 3));
  }
}

/** Puts a plane's residuals in `other`. */
export function residuals(rows: Rows, count: i32, plane: usize): void {
  const out = rows.other;
  project(rows, 0, count, plane, out);
  for (let at: usize = 0; at < usize(count) << 3; at += 16)
    v128.store(out + at, f64x2.sub(v128.load(rows.y + at), v128.load(out + at)));
}

/**
 * Of the residuals in `other`, writes the sums of `w`, `w r` and `w r^2`, and then the weight and the number of those
 * within `tied` of 0.
 */
export function survey(rows: Rows, count: i32, tied: f64, out: usize): void {
  let total = f64x2.splat(0);
  let sum = total;
  let squares = total;
  let tiedWeight = total;
  let tiedRows = total;
  for (let at: usize = 0; at < usize(count) << 3; at += 16) {
    const weight = v128.load(rows.weight + at);
    const residual = v128.load(rows.other + at);
    const isTied = v128.and(f64x2.le(f64x2.abs(residual), f64x2.splat(tied)), f64x2.gt(weight, f64x2.splat(0)));
    total = f64x2.add(total, weight);
    sum = f64x2.add(sum, f64x2.mul(weight, residual));
    squares = f64x2.add(squares, f64x2.mul(f64x2.mul(weight, residual), residual));
    tiedWeight = f64x2.add(tiedWeight, v128.and(isTied, weight));
    tiedRows = f64x2.add(tiedRows, v128.and(isTied, f64x2.splat(1)));
  }
  store<f64>(out, across(total));
  store<f64>(out, across(sum), 8);
  store<f64>(out, across(squares), 16);
  store<f64>(out, across(tiedWeight), 24);
  store<f64>(out, across(tiedRows), 32);
}
