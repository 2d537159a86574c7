// AssemblyScript: the sweeps that choose a band's rows, one chunk at a time. Pointers are byte offsets, each of the
// chunk's first entry; shared/quantile/band.ts says what the arrays are for.

/** A distance's bin is the top of its single-precision form: four bins to each doubling. */
export function binOf(distance: f64): i32 {
  return reinterpret<i32>(f32(distance)) >>> 21;
}

/** The least distance in a bin. */
export function floorOf(bin: i32): f64 {
  return reinterpret<f32>(bin << 21);
}

/**
 * Bins each row by its distance from the planes between two, given its fitted values under both, and updates its
 * side of the first. In `changes` goes its weight if it has moved below, minus that if above, and otherwise 0.
 */
export function locate(
  count: i32,
  atFrom: usize,
  atTo: usize,
  y: usize,
  jitter: usize,
  perturbation: f64,
  inverseNorm: usize,
  weight: usize,
  below: usize,
  changes: usize,
  bins: usize,
  binCounts: usize,
): void {
  for (let k = 0; k < count; k++) {
    const at = usize(k) << 3;
    const height = load<f64>(y + at) + perturbation * load<f64>(jitter + at);
    const first = height - load<f64>(atFrom + at);
    const second = height - load<f64>(atTo + at);
    const isBelow = i32(first < 0);
    const change = isBelow - i32(load<u8>(below + k));
    store<u8>(below + k, isBelow);
    store<f64>(changes + at, 0);
    if (change !== 0) store<f64>(changes + at, f64(change) * load<f64>(weight + at));
    // Twice the nearer end's residual where the two agree in sign, and otherwise negative.
    const nearest = abs(first + second) - abs(first - second);
    const bin = binOf(0.25 * (nearest + abs(nearest)) * load<f64>(inverseNorm + at));
    store<u16>(bins + (k << 1), bin);
    store<i32>(binCounts + (bin << 2), load<i32>(binCounts + (bin << 2)) + 1);
  }
}

/** Lists the rows that win a draw against their bin's odds, which are out of 2^24, and returns how many do. */
export function draw(first: i32, count: i32, bins: usize, odds: usize, seed: u32, picked: usize): i32 {
  let found = 0;
  let state = seed;
  for (let k = 0; k < count; k++) {
    state = state * 1664525 + 1013904223;
    store<i32>(picked + (found << 2), first + k);
    found += i32(state >>> 8 < load<u32>(odds + (usize(load<u16>(bins + (k << 1))) << 2)));
  }
  return found;
}
