// AssemblyScript: what it costs to interpolate across each gap, and the cheapest ways through the levels.
import { Doubles, doublesAt, Integers } from './parts/arrays';

const LEVELS = 99;

/** The gap from one level to another is at `from * 99 + to`. shared/model/anchors/placement.ts fills the fields in order. */
@unmanaged
class Gaps {
  /** For each level, the furthest that a gap from it may end. */
  reach: Integers;
  /** For each gap, the address of the scale to interpolate it in. */
  scales: Integers;
  /** For each gap, the weighted sum of the rows' squared errors, in halves. */
  costs: Doubles;
  /** Room for 100 integers, the first of them 0. */
  halvesBefore: Integers;
}

/** 2 for a quantile under the response, and 1 for a tie. */
function halvesOf(residual: f64, tolerance: f64): i32 {
  return i32(residual > tolerance) + i32(residual >= -tolerance);
}

/** The halves at the levels strictly inside a gap, once they are interpolated. The search starts at level `near`. */
function halvesAcross(along: Doubles, start: f64, end: f64, from: i32, to: i32, near: i32, tolerance: f64): i32 {
  const fall = start - end;
  if (fall === 0) return (to - from - 1) * halvesOf(start, tolerance);
  const rate = (along[to] - along[from]) / fall;
  const zero = along[from] + rate * start;
  const margin = abs(rate) * tolerance;
  const least = zero - margin;
  // The answer is seldom more than a level away, so the first step each way is taken without a branch.
  let first = near - (i32(near > from + 1) & i32(along[near - 1] >= least));
  first += i32(near < to) & i32(along[near] < least);
  while (i32(first > from + 1) & i32(along[first - 1] >= least)) first--;
  while (i32(first < to) & i32(along[first] < least)) first++;
  let after = first;
  while (i32(after < to) & i32(along[after] <= zero + margin)) after++;
  return after - first + 2 * select<i32>(first - from - 1, to - after, fall > 0);
}

/** Adds one row's error to each gap within reach. */
export function addRow(gaps: Gaps, quantiles: Doubles, y: f64, weight: f64, tolerance: f64): void {
  const halvesBefore = gaps.halvesBefore;
  const scales = gaps.scales;
  const costs = gaps.costs;
  for (let level = 0, halves = 0; level < LEVELS; level++) {
    halves += halvesOf(y - quantiles[level], tolerance);
    halvesBefore[level + 1] = halves;
  }
  // A gap over which the row keeps its side costs nothing.
  for (let from = LEVELS - 2, change = LEVELS; from >= 0; from--) {
    const before = halvesBefore[from + 1];
    if (halvesBefore[from + 2] - before !== before - halvesBefore[from]) change = from + 1;
    const start = y - quantiles[from];
    for (let to = max(change, from + 2), last = gaps.reach[from]; to <= last; to++) {
      const gap = from * LEVELS + to;
      const guessed = halvesAcross(doublesAt(scales[gap]), start, y - quantiles[to], from, to, change, tolerance);
      const error = guessed - halvesBefore[to] + before;
      costs[gap] += weight * f64(error * error);
    }
  }
}

/** The same for several rows, each with its line of `quantiles`. */
export function addRows(
  gaps: Gaps,
  count: i32,
  quantiles: Doubles,
  y: Doubles,
  weights: Doubles,
  tolerance: f64,
): void {
  for (let k = 0; k < count; k++) addRow(gaps, doublesAt(quantiles.at(k * LEVELS)), y[k], weights[k], tolerance);
}

/**
 * From the least cost of reaching each level in some number of gaps, finds that in one more, and where the last gap
 * starts. A gap's cost is counted in `unit`s.
 */
export function extend(gaps: Gaps, unit: f64, best: Doubles, next: Doubles, starts: Integers): void {
  for (let to = 0; to < LEVELS; to++) next[to] = Infinity;
  for (let from = 0; from < LEVELS - 1; from++) {
    for (let to = from + 1; to <= gaps.reach[from]; to++) {
      // Among equal costs the small charge prefers even gaps; the margin keeps rounding from deciding.
      const cost = best[from] + gaps.costs[from * LEVELS + to] / unit + 1e-9 * f64((to - from) * (to - from));
      if (cost >= next[to] * (1 - 1e-12)) continue;
      next[to] = cost;
      starts[to] = from;
    }
  }
}
