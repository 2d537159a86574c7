// AssemblyScript: sums that are exact in any order, for shared/trips/totals.ts.

/** Adds each value to the two numbers at its place: its whole units to the first, and its billionths to the second. */
export function addExactly(cells: usize, places: usize, values: usize, count: i32, billion: f64): void {
  for (let k = 0; k < count; k++) {
    const value = load<f64>(values + (k << 3));
    const units = floor(value);
    const cell = cells + (load<usize>(places + (k << 2)) << 3);
    const parts = f64x2.replace_lane(f64x2.splat(units), 1, floor((value - units) * billion + 0.5));
    v128.store(cell, f64x2.add(v128.load(cell), parts));
  }
}
