// AssemblyScript: what it costs to interpolate across each gap. shared/model/anchors/placement.ts lays the arrays out.

const LEVELS = 99;

function doubleAt(list: usize, index: i32): f64 {
  return load<f64>(list + (index << 3));
}

function integerAt(list: usize, index: i32): i32 {
  return load<i32>(list + (index << 2));
}

/** 2 for a quantile under the response, and 1 for a tie. */
function halvesOf(residual: f64, tolerance: f64): i32 {
  return i32(residual > tolerance) + i32(residual >= -tolerance);
}

/** The halves at the levels strictly inside a gap, once they are interpolated. The search starts at level `near`. */
function halvesAcross(along: usize, start: f64, end: f64, from: i32, to: i32, near: i32, tolerance: f64): i32 {
  const fall = start - end;
  if (fall === 0) return (to - from - 1) * halvesOf(start, tolerance);
  const rate = (doubleAt(along, to) - doubleAt(along, from)) / fall;
  const zero = doubleAt(along, from) + rate * start;
  const margin = abs(rate) * tolerance;
  const least = zero - margin;
  // The answer is seldom more than a level away, so the first step each way is taken without a branch.
  let first = near - (i32(near > from + 1) & i32(doubleAt(along, near - 1) >= least));
  first += i32(near < to) & i32(doubleAt(along, near) < least);
  while (i32(first > from + 1) & i32(doubleAt(along, first - 1) >= least)) first--;
  while (i32(first < to) & i32(doubleAt(along, first) < least)) first++;
  let after = first;
  while (i32(after < to) & i32(doubleAt(along, after) <= zero + margin)) after++;
  return after - first + 2 * select<i32>(first - from - 1, to - after, fall > 0);
}

/**
 * Adds one row's weighted squared error, in halves, to each gap up to `reach[from]`. The gap from one level to another
 * is at `from * 99 + to` in `costs`, and in `scales`, which points at the scale to interpolate it in.
 * `halvesBefore` is room for 100 integers, the first of them 0.
 */
export function addCosts(
  quantiles: usize,
  y: f64,
  weight: f64,
  tolerance: f64,
  reach: usize,
  scales: usize,
  costs: usize,
  halvesBefore: usize,
): void {
  for (let level = 0, halves = 0; level < LEVELS; level++) {
    halves += halvesOf(y - doubleAt(quantiles, level), tolerance);
    store<i32>(halvesBefore + (level << 2), halves, 4);
  }
  // A gap over which the row keeps its side costs nothing.
  for (let from = LEVELS - 2, change = LEVELS; from >= 0; from--) {
    const before = integerAt(halvesBefore, from + 1);
    if (integerAt(halvesBefore, from + 2) - before !== before - integerAt(halvesBefore, from)) change = from + 1;
    const start = y - doubleAt(quantiles, from);
    for (let to = max(change, from + 2), last = integerAt(reach, from); to <= last; to++) {
      const gap = from * LEVELS + to;
      const along = load<usize>(scales + (gap << 2));
      const guessed = halvesAcross(along, start, y - doubleAt(quantiles, to), from, to, change, tolerance);
      const error = guessed - integerAt(halvesBefore, to) + before;
      store<f64>(costs + (gap << 3), doubleAt(costs, gap) + weight * f64(error * error));
    }
  }
}
