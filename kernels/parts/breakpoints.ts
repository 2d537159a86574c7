// AssemblyScript, shared by the simplex's line searches.

/** A row that a line search may cross: after its step, the slope of the loss goes up by its gain. */
@unmanaged
export class Breakpoint {
  step: f64;
  gain: f64;
  row: i32;
}

export function pointAt(points: usize, k: i32): Breakpoint {
  return changetype<Breakpoint>(points + k * 24);
}

function swap(a: Breakpoint, b: Breakpoint): void {
  const pair = v128.load(changetype<usize>(a));
  const row = a.row;
  v128.store(changetype<usize>(a), v128.load(changetype<usize>(b)));
  a.row = b.row;
  v128.store(changetype<usize>(b), pair);
  b.row = row;
}

/** A weighted median: where the gains first reach `needed`, with the points before it moved before it; or -1. */
export function turningPoint(points: usize, count: i32, needed: f64): i32 {
  let low = 0;
  let high = count - 1;
  let rest = needed;
  let found = -1;
  while (low <= high) {
    const pivot = pointAt(points, high);
    swap(pointAt(points, (low + high) >> 1), pivot);
    let split = low;
    let gained: f64 = 0;
    for (let k = low; k < high; k++) {
      const point = pointAt(points, k);
      // Equal steps go to alternate sides, or a run of them would take quadratic time.
      const isBefore = i32(point.step < pivot.step) | (i32(point.step === pivot.step) & ~k);
      gained += f64(isBefore) * point.gain;
      swap(point, pointAt(points, split));
      split += isBefore;
    }
    const gain = pivot.gain;
    swap(pointAt(points, split), pivot);
    if (gained + gain >= rest) {
      found = split;
      if (gained < rest) break;
      high = split - 1;
    } else {
      rest -= gained + gain;
      low = split + 1;
    }
  }
  return found;
}
