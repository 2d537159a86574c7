// AssemblyScript: the sweeps that choose a band's rows. parts/rows.ts has the conventions.
import { Integers } from './parts/arrays';
import { flip, projectRows, Rows } from './parts/rows';

const BINS = 1024;
/** Odds are out of this. */
const ALWAYS = 16777216;
/** The far rows are sampled at this share of the quota for each factor of e in their rank. */
const FAR_SHARE: f64 = 0.1;
/** Rows are located this many at a time, and their sides compared at once, as a branch on each would be mispredicted. */
const RUN = 32;

/** A distance's bin is the top of its single-precision form: four bins to each doubling. */
function binOf(distance: f64): i32 {
  return reinterpret<i32>(f32(distance)) >>> 21;
}

/** The least distance in a bin. */
function floorOf(bin: i32): f64 {
  return reinterpret<f32>(bin << 21);
}

/** A band's tally of the rows by distance. shared/quantile/band.ts fills the fields in this order. */
@unmanaged
class Bins {
  counts: Integers;
  odds: Integers;
  /** The ends of the segment that distances are from. They may be one address. */
  from: usize;
  to: usize;
}

/**
 * For up to a run of rows: marks each, counting from `first`, with the bin of its discounted distance from the
 * segment, and moves it to its side of the segment's start.
 */
export function locate(rows: Rows, first: i32, count: i32, bins: Bins, perturbation: f64): void {
  const y = rows.y + (usize(first) << 3);
  const jitter = rows.jitter + (usize(first) << 3);
  const discount = rows.discount + (usize(first) << 2);
  const marks = rows.marks;
  const atFrom = rows.fitted;
  const atTo = bins.to === bins.from ? atFrom : rows.other;
  projectRows(rows, first, count, bins.from, atFrom);
  if (atTo !== atFrom) projectRows(rows, first, count, bins.to, atTo);
  const shake = f64x2.splat(perturbation);
  const zero = f64x2.splat(0);
  const half = f64x2.splat(0.5);
  let sides = 0;
  for (let k = 0; k < count; k += 2) {
    const at = usize(k) << 3;
    const height = f64x2.add(v128.load(y + at), f64x2.mul(shake, v128.load(jitter + at)));
    const one = f64x2.sub(height, v128.load(atFrom + at));
    const two = f64x2.sub(height, v128.load(atTo + at));
    sides |= i64x2.bitmask(f64x2.lt(one, zero)) << k;
    // Twice the nearer end's residual where the two agree in sign, and otherwise negative.
    const nearest = f64x2.sub(f64x2.abs(f64x2.add(one, two)), f64x2.abs(f64x2.sub(one, two)));
    const residual = f32x4.demote_f64x2_zero(f64x2.mul(half, f64x2.pmax(zero, nearest)));
    const found = i32x4.shr_u(f32x4.abs(f32x4.mul(residual, v128.load64_zero(discount + (at >> 1)))), 21);
    v128.store32_lane(marks + (at >> 2), i16x8.narrow_i32x4_u(found, found), 0);
  }
  const below = rows.below + first;
  const known =
    i8x16.bitmask(i16x8.shl(v128.load(below), 7)) | (i8x16.bitmask(i16x8.shl(v128.load(below, 16), 7)) << 16);
  for (let moved = (sides ^ known) & (-1 >>> (RUN - count)); moved !== 0; moved &= moved - 1)
    flip(rows, first + ctz(moved));
}

/** Counts the bins of four rows in every `4 * stride`, each `stride` times. Returns the sum of those counts. */
export function countBins(rows: Rows, count: i32, stride: i32, bins: Bins, perturbation: f64): i32 {
  let counted = 0;
  for (let first = 0; first < count; first += 4 * stride) {
    const size = min(count - first, 4);
    locate(rows, first, size, bins, perturbation);
    for (let k = 0; k < size; k++) bins.counts[load<u16>(rows.marks + (k << 1))] += stride;
    counted += size * stride;
  }
  return counted;
}

/** For a run of bins that share a quota of counted rows. Returns how many of those it should keep. */
function fillOdds(bins: Bins, first: i32, end: i32, quota: f64): f64 {
  let rank: f64 = 0;
  let kept: f64 = 0;
  let odds = ALWAYS;
  for (let bin = first; bin < end; bin++) {
    const count = f64(bins.counts[bin]);
    if (count > 0) {
      rank += count;
      const ratio = quota / rank;
      const chance = min(max(ratio * ratio * ratio * ratio, FAR_SHARE * ratio), 1);
      kept += count * chance;
      odds = i32(ceil(chance * ALWAYS));
    }
    bins.odds[bin] = odds;
  }
  return kept;
}

/**
 * Sets each bin's chance of being kept from its rank, and returns how many of the counted rows that should keep. The
 * quotas are of counted rows. Those within `tied` of the segment have one of their own, or they would crowd out all others.
 */
export function setOdds(bins: Bins, quota: f64, crossedQuota: f64, tied: f64): f64 {
  const crossed = f64(bins.counts[0]);
  const firstUntied = binOf(tied) + 1;
  bins.odds[0] = i32(ceil(min((crossedQuota + quota) / crossed, 1) * ALWAYS));
  const keptTied = fillOdds(bins, 1, firstUntied, quota);
  // Where those overflow their quota, the radius ends among them, and the others can only guide the next guess.
  const untiedQuota = keptTied > quota ? quota / 4 : quota;
  return min(crossed, crossedQuota + quota) + keptTied + fillOdds(bins, firstUntied, BINS, untiedQuota);
}

/** The distance within which the odds keep every row. */
export function radiusOf(bins: Bins): f64 {
  for (let bin = 0; bin < BINS; bin++) if (bins.odds[bin] < ALWAYS) return min(floorOf(bin), 1e30) * (1 - 1e-6);
  return Infinity;
}

/** Lists the rows that win a draw against their bin's odds, with how many rows each stands for. Returns their number. */
export function draw(
  rows: Rows,
  first: i32,
  count: i32,
  bins: Bins,
  perturbation: f64,
  seed: u32,
  picked: usize,
  multiples: usize,
): i32 {
  const marks = rows.marks;
  const odds = bins.odds;
  let found = 0;
  let state = seed;
  for (let start = first; start < first + count; start += RUN) {
    const size = min(first + count - start, RUN);
    locate(rows, start, size, bins, perturbation);
    let winners = 0;
    for (let k = 0; k < size; k++) {
      // Steps of the golden ratio spread the winners evenly.
      state += 0x9e3779b9;
      winners |= i32(i32(state >>> 8) < odds[load<u16>(marks + (k << 1))]) << k;
    }
    for (; winners !== 0; winners &= winners - 1) {
      store<i32>(picked + (found << 2), start + ctz(winners));
      store<f64>(multiples + (found++ << 3), f64(ALWAYS) / f64(odds[load<u16>(marks + (ctz(winners) << 1))]));
    }
  }
  return found;
}
