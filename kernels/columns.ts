// AssemblyScript: sweeps over one column's doubles, which shared/numeric/lending.ts copies in.

/** Doubles go in pairs, so an odd last one is repeated. */
function evenOut(values: usize, count: i32): void {
  store<f64>(values + (count << 3), load<f64>(values + ((count - 1) << 3)));
}

/** The place of the first value that is not from `low` to `high`, as NaN is not, or else `count`. */
export function firstOutside(values: usize, count: i32, low: f64, high: f64): i32 {
  evenOut(values, count);
  for (let k = 0; k < count; k += 2) {
    const pair = v128.load(values + (k << 3));
    const inside = i64x2.bitmask(v128.and(f64x2.ge(pair, f64x2.splat(low)), f64x2.le(pair, f64x2.splat(high))));
    if (inside !== 3) return k + (inside & 1);
  }
  return count;
}

/** Writes the least value, the greatest, the least that is positive, and how many are 0 and how many NaN. */
export function survey(values: usize, count: i32, out: usize): void {
  store<f64>(values + (count << 3), NaN);
  const none = f64x2.splat(f64.MAX_VALUE);
  const zero = f64x2.splat(0);
  let least = none;
  let greatest = f64x2.neg(none);
  let leastPositive = none;
  let zeros = zero;
  let blanks = zero;
  for (let k = 0; k < count; k += 2) {
    const pair = v128.load(values + (k << 3));
    least = f64x2.pmin(least, pair);
    greatest = f64x2.pmax(greatest, pair);
    leastPositive = f64x2.pmin(leastPositive, v128.bitselect(pair, none, f64x2.gt(pair, zero)));
    zeros = i64x2.sub(zeros, f64x2.eq(pair, zero));
    blanks = i64x2.sub(blanks, f64x2.ne(pair, pair));
  }
  store<f64>(out, min(f64x2.extract_lane(least, 0), f64x2.extract_lane(least, 1)));
  store<f64>(out, max(f64x2.extract_lane(greatest, 0), f64x2.extract_lane(greatest, 1)), 8);
  store<f64>(out, min(f64x2.extract_lane(leastPositive, 0), f64x2.extract_lane(leastPositive, 1)), 16);
  store<f64>(out, f64(i64x2.extract_lane(zeros, 0) + i64x2.extract_lane(zeros, 1)), 24);
  store<f64>(out, f64(i64x2.extract_lane(blanks, 0) + i64x2.extract_lane(blanks, 1) - (count & 1)), 32);
}

/** Narrowing: a value's code is 1 more than the value times a power of ten, and a blank's is 0. */
const LARGEST_CODE: f64 = 2147483000;
const LARGEST_SCALE: f64 = 1000000;

/** Writes the least scale at which codes give back every value, and the greatest code there. False if there is none. */
export function findScale(values: usize, count: i32, out: usize): bool {
  evenOut(values, count);
  let scale: f64 = 1;
  let greatest = f64x2.splat(0);
  for (let k = 0; k < count;) {
    const pair = v128.load(values + (k << 3));
    const back = f64x2.div(f64x2.abs(f64x2.nearest(f64x2.mul(pair, f64x2.splat(scale)))), f64x2.splat(scale));
    if (i64x2.all_true(v128.or(f64x2.eq(back, pair), f64x2.ne(pair, pair)))) {
      greatest = f64x2.pmax(greatest, pair);
      k += 2;
      continue;
    }
    // The earlier values still hold, as the same quotient rounds to the same double.
    scale *= 10;
    if (scale > LARGEST_SCALE) return false;
  }
  const code = nearest(scale * max(f64x2.extract_lane(greatest, 0), f64x2.extract_lane(greatest, 1))) + 1;
  store<f64>(out, scale);
  store<f64>(out, code, 8);
  return code <= LARGEST_CODE;
}

/** Writes each value's code in `width` bytes. */
export function narrow(values: usize, count: i32, scale: f64, width: i32, out: usize): void {
  for (let k = 0; k < count; k += 2) {
    const scaled = f64x2.add(f64x2.mul(v128.load(values + (k << 3)), f64x2.splat(scale)), f64x2.splat(1.5));
    const codes = i32x4.trunc_sat_f64x2_s_zero(scaled);
    // Each word's spare bytes are written over by the next.
    store<i32>(out + k * width, i32x4.extract_lane(codes, 0));
    store<i32>(out + (k + 1) * width, i32x4.extract_lane(codes, 1));
  }
}

export function widen(codes: usize, count: i32, scale: f64, width: i32, out: usize): void {
  const mask = i32x4.splat(-1 >>> (32 - 8 * width));
  for (let k = 0; k < count; k += 2) {
    const words = v128.load32_lane(codes + (k + 1) * width, v128.load32_zero(codes + k * width), 1);
    const scaled = f64x2.sub(f64x2.convert_low_i32x4_s(v128.and(words, mask)), f64x2.splat(1));
    const values = f64x2.div(scaled, f64x2.splat(scale));
    v128.store(out + (k << 3), v128.bitselect(f64x2.splat(NaN), values, f64x2.lt(scaled, f64x2.splat(0))));
  }
}

/** Writes the entry of a list at each of some places. */
export function take(list: usize, places: usize, count: i32, out: usize): void {
  for (let k = 0; k < count; k++) store<u64>(out + (k << 3), load<u64>(list + (load<usize>(places + (k << 2)) << 3)));
}

const FIRST_FACTOR: u64 = (u64(0x1f83d9ab) << 32) + 0x5be0cd19;
const SECOND_FACTOR: u64 = (u64(0x510e527f) << 32) + 0x1b05688d;

/** Every bit of the word moves every bit of the result. */
function stirred(word: u64): u64 {
  const half = (word ^ (word >> 32)) * FIRST_FACTOR;
  const whole = (half ^ (half >> 29)) * SECOND_FACTOR;
  return whole ^ (whole >> 32);
}

/** Stirs each value into its row's 64-bit hash. */
export function absorb(values: usize, count: i32, hashes: usize, out: usize): void {
  for (let at: usize = 0; at < usize(count) << 3; at += 8) {
    const bits = load<u64>(values + at);
    // 0 and -0 differ in their bits.
    store<u64>(out + at, stirred((load<u64>(hashes + at) + 0x632be5ab) ^ select<u64>(bits, 0, bits << 1 !== 0)));
  }
}

/** Writes how many of the edges each value has reached. */
export function bin(values: usize, count: i32, edges: usize, edgeCount: i32, out: usize): void {
  for (let k = 0; k < count; k++) {
    const value = load<f64>(values + (k << 3));
    let reached = 0;
    for (let edge = 0; edge < edgeCount; edge++) reached += i32(value >= load<f64>(edges + (edge << 3)));
    store<i32>(out + (k << 2), reached);
  }
}

/** A byte of a double's bits, turned so that they order as the doubles do. */
function digitOf(bits: i64, shift: i64): usize {
  return usize((bits ^ ((bits >> 63) | i64.MIN_VALUE)) >>> shift) & 255;
}

/** A radix sort of values that are not NaN, a byte at a time. `counts` is room for 256 integers. */
export function sort(values: usize, count: i32, counts: usize, out: usize): void {
  const size = usize(count) << 3;
  let from = values;
  let to = out;
  for (let shift: i64 = 0; shift < 64; shift += 8) {
    memory.fill(counts, 0, 1024);
    for (let at = from; at < from + size; at += 8) {
      const own = counts + (digitOf(load<i64>(at), shift) << 2);
      store<usize>(own, load<usize>(own) + 8);
    }
    if (load<usize>(counts + (digitOf(load<i64>(from), shift) << 2)) === size) continue;
    for (let own = counts, start = to; own < counts + 1024; own += 4) {
      const length = load<usize>(own);
      store<usize>(own, start);
      start += length;
    }
    for (let at = from; at < from + size; at += 8) {
      const bits = load<i64>(at);
      const next = counts + (digitOf(bits, shift) << 2);
      store<i64>(load<usize>(next), bits);
      store<usize>(next, load<usize>(next) + 8);
    }
    to = from;
    from = from === values ? out : values;
  }
  memory.copy(out, from, size);
}

/** Writes the totals with each row's weight, or 1, added at its place. A place is `width` bytes, and one outside is passed over. */
export function count(
  totals: usize,
  size: u32,
  places: usize,
  width: i32,
  rows: i32,
  weights: usize,
  out: usize,
): void {
  memory.copy(out, totals, size << 3);
  const mask: u32 = -1 >>> (32 - 8 * width);
  for (let row = 0; row < rows; row++) {
    const place = load<u32>(places + row * width) & mask;
    const total = out + (place << 3);
    if (place < size) store<f64>(total, load<f64>(total) + (weights ? load<f64>(weights + (row << 3)) : 1));
  }
}

/** Writes how many values are over each of the cuts. */
export function countOver(values: usize, count: i32, cuts: usize, cutCount: i32, out: usize): void {
  store<f64>(values + (count << 3), NaN);
  for (let cut = 0; cut < cutCount; cut++) {
    const edge = v128.load64_splat(cuts + (cut << 3));
    let over = i64x2.splat(0);
    for (let k = 0; k < count; k += 2) over = i64x2.sub(over, f64x2.gt(v128.load(values + (k << 3)), edge));
    store<f64>(out + (cut << 3), f64(i64x2.extract_lane(over, 0) + i64x2.extract_lane(over, 1)));
  }
}
