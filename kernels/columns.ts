// AssemblyScript: sweeps over a run of one column's doubles, which shared/numeric/column-sweeps.ts copies in. An odd
// run ends with its last value twice.

/** Lists the places of the values that are not from `low` to `high`, NaN among them, and returns their number. */
export function listOutside(values: usize, count: i32, low: f64, high: f64, places: usize): i32 {
  const lows = f64x2.splat(low);
  const highs = f64x2.splat(high);
  let found = 0;
  for (let k = 0; k < count; k += 2) {
    const pair = v128.load(values + (k << 3));
    const inside = i64x2.bitmask(v128.and(f64x2.ge(pair, lows), f64x2.le(pair, highs)));
    if (inside === 3) continue;
    if (!(inside & 1)) store<i32>(places + (found++ << 2), k);
    if (!(inside & 2) && k + 1 < count) store<i32>(places + (found++ << 2), k + 1);
  }
  return found;
}

/** Updates three pairs at `extremes`: the least values, the greatest, and the least that are positive. */
export function widen(values: usize, count: i32, extremes: usize): void {
  let least = v128.load(extremes);
  let greatest = v128.load(extremes, 16);
  let leastPositive = v128.load(extremes, 32);
  const none = f64x2.splat(load<f64>(extremes, 48));
  for (let k = 0; k < count; k += 2) {
    const pair = v128.load(values + (k << 3));
    least = f64x2.pmin(least, pair);
    greatest = f64x2.pmax(greatest, pair);
    leastPositive = f64x2.pmin(leastPositive, v128.bitselect(pair, none, f64x2.gt(pair, f64x2.splat(0))));
  }
  v128.store(extremes, least);
  v128.store(extremes, greatest, 16);
  v128.store(extremes, leastPositive, 32);
}

const FIRST_FACTOR: u64 = (u64(0x1f83d9ab) << 32) + 0x5be0cd19;
const SECOND_FACTOR: u64 = (u64(0x510e527f) << 32) + 0x1b05688d;

/** Stirs each value into its row's 64-bit hash. */
export function absorb(values: usize, count: i32, hashes: usize): void {
  for (let at: usize = 0; at < usize(count) << 3; at += 8) {
    const bits = load<u64>(values + at);
    // 0 and -0 differ in their bits.
    let hash = (load<u64>(hashes + at) + 0x632be5ab) ^ select<u64>(bits, 0, bits << 1 !== 0);
    hash = (hash ^ (hash >> 32)) * FIRST_FACTOR;
    hash = (hash ^ (hash >> 29)) * SECOND_FACTOR;
    store<u64>(hashes + at, hash ^ (hash >> 32));
  }
}
