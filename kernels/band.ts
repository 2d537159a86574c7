// AssemblyScript: the sweeps that choose a band's rows. parts/rows.ts has the conventions.
import { Integers } from './parts/arrays';
import { copyRow, endWithBlank, flip, projectRows, Rows } from './parts/rows';
import { addRow } from './parts/sums';

const BINS = 1024;
/** Odds are out of this. */
const ALWAYS = 16777216;
/** The far rows are sampled at this share of the quota for each factor of e in their rank. */
const FAR_SHARE: f64 = 0.1;
/** Rows are tested this many at a time, a bit for each, as a branch on each would be mispredicted. */
const RUN = 64;
/** Most rows have lower odds than this, and so can lose their draw without a look at their own. */
const LONG_ODDS = ALWAYS / 32;
/** Steps of the golden ratio spread the winners evenly. */
const GOLDEN_STEP: u32 = 0x9e3779b9;

/** A distance's bin is the top of its single-precision form: four bins to each doubling. */
function binOf(distance: f32): i32 {
  return reinterpret<i32>(distance) >>> 21;
}

/** The least distance in a bin. */
function floorOf(bin: i32): f64 {
  return reinterpret<f32>(bin << 21);
}

/** A band's tally of the rows by distance. shared/quantile/band.ts fills the fields in this order, but for the last. */
@unmanaged
class Bins {
  counts: Integers;
  odds: Integers;
  /** The ends of the segment that distances are from. They may be one address. */
  from: usize;
  to: usize;
  /** The sum of what the offered rows add to the gradient, as `high + low`. */
  foldedHigh: usize;
  foldedLow: usize;
  /** Where the kept rows go, and how many are there. */
  kept: Rows;
  keptCount: i32;
  /** From this distance on, all odds are long. */
  longFrom: f32;
}

function bitsUpTo(count: i32): u64 {
  return u64(-1) >> u64(RUN - count);
}

/** The residuals of four rows in single precision, which keeps their signs. */
function fourResiduals(front: v128, back: v128, fitted: usize): v128 {
  return i64x2.shuffle(
    f32x4.demote_f64x2_zero(f64x2.sub(front, v128.load(fitted))),
    f32x4.demote_f64x2_zero(f64x2.sub(back, v128.load(fitted, 16))),
    0,
    2,
  );
}

/**
 * For up to a run of rows: puts in `other`, in single precision, their discounted distances from the segment. Returns
 * a bit for each that is below the segment's start.
 */
export function locate(rows: Rows, first: i32, count: i32, bins: Bins, perturbation: f64): u64 {
  const y = rows.y + (usize(first) << 3);
  const jitter = rows.jitter + (usize(first) << 3);
  const discount = rows.discount + (usize(first) << 2);
  const out = rows.other;
  const atFrom = rows.fitted;
  const atTo = bins.to === bins.from ? atFrom : out;
  projectRows(rows, first, count, bins.from, atFrom);
  if (atTo !== atFrom) projectRows(rows, first, count, bins.to, atTo);
  const shake = f64x2.splat(perturbation);
  const magnitude = i32x4.splat(i32.MAX_VALUE);
  let sides: u64 = 0;
  for (let k = 0; k < count; k += 4) {
    const at = usize(k) << 3;
    const front = f64x2.add(v128.load(y + at), f64x2.mul(shake, v128.load(jitter + at)));
    const back = f64x2.add(v128.load(y + at, 16), f64x2.mul(shake, v128.load(jitter + at, 16)));
    const one = fourResiduals(front, back, atFrom + at);
    const two = fourResiduals(front, back, atTo + at);
    sides |= u64(i32x4.bitmask(one)) << u64(k);
    // The nearer end's where the two agree in sign, and otherwise 0.
    const nearer = f32x4.pmin(v128.and(one, magnitude), v128.and(two, magnitude));
    const residual = v128.andnot(nearer, i32x4.shr_s(v128.xor(one, two), 31));
    v128.store(out + (at >> 1), v128.and(f32x4.mul(residual, v128.load(discount + (at >> 1))), magnitude));
  }
  return sides;
}

function binAt(rows: Rows, k: i32): i32 {
  return binOf(load<f32>(rows.other + (k << 2)));
}

/** Counts the bins of four rows in every `4 * stride`, each `stride` times. Returns the sum of those counts. */
export function countBins(rows: Rows, count: i32, stride: i32, bins: Bins, perturbation: f64): i32 {
  let counted = 0;
  for (let first = 0; first < count; first += 4 * stride) {
    const size = min(count - first, 4);
    locate(rows, first, size, bins, perturbation);
    for (let k = 0; k < size; k++) bins.counts[binAt(rows, k)] += stride;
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
  const firstUntied = binOf(f32(tied)) + 1;
  bins.odds[0] = i32(ceil(min((crossedQuota + quota) / crossed, 1) * ALWAYS));
  const keptTied = fillOdds(bins, 1, firstUntied, quota);
  // Where those overflow their quota, the radius ends among them, and the others can only guide the next guess.
  const untiedQuota = keptTied > quota ? quota / 4 : quota;
  const kept = min(crossed, crossedQuota + quota) + keptTied + fillOdds(bins, firstUntied, BINS, untiedQuota);
  let last = BINS - 1;
  while (last > 0 && bins.odds[last] <= LONG_ODDS) last--;
  // Past the last finite bin this is not a number, and then no row counts as beyond it.
  bins.longFrom = last + 1 < BINS ? f32(floorOf(last + 1)) : NaN;
  return kept;
}

/** The distance within which the odds keep every row. */
export function radiusOf(bins: Bins): f64 {
  for (let bin = 0; bin < BINS; bin++) if (bins.odds[bin] < ALWAYS) return min(floorOf(bin), 1e30) * (1 - 1e-6);
  return Infinity;
}

/** Moves up to a run of rows to the sides that the bits give. */
function moveTo(sides: u64, rows: Rows, first: i32, count: i32): void {
  let known: u64 = 0;
  for (let k = 0; k < count; k += 16)
    known |= u64(i8x16.bitmask(i16x8.shl(v128.load(rows.below + first + k), 7))) << u64(k);
  for (let moved = (sides ^ known) & bitsUpTo(count); moved !== 0; moved &= moved - 1)
    flip(rows, first + i32(ctz(moved)));
}

/** A bit for each located row that may win its draw. The k-th draws the top of `state + k * GOLDEN_STEP`. */
function contenders(rows: Rows, count: i32, bins: Bins, state: u32): u64 {
  const longFrom = f32x4.splat(bins.longFrom);
  let states = i32x4.add(i32x4.splat(state), i32x4.mul(i32x4.splat(GOLDEN_STEP), i32x4(0, 1, 2, 3)));
  let losers: u64 = 0;
  for (let k = 0; k < count; k += 4) {
    const isUnlucky = i32x4.gt_s(i32x4.shr_u(states, 8), i32x4.splat(LONG_ODDS));
    losers |= u64(i32x4.bitmask(v128.and(isUnlucky, f32x4.ge(v128.load(rows.other + (k << 2)), longFrom)))) << u64(k);
    states = i32x4.add(states, i32x4.splat(4 * GOLDEN_STEP));
  }
  return ~losers & bitsUpTo(count);
}

/** Moves up to a run of rows to their sides of the segment's start, and keeps those that win against their bin's odds. */
export function drawRun(rows: Rows, first: i32, count: i32, bins: Bins, perturbation: f64, state: u32): void {
  moveTo(locate(rows, first, count, bins, perturbation), rows, first, count);
  let winners: u64 = 0;
  for (let rest = contenders(rows, count, bins, state); rest !== 0; rest &= rest - 1) {
    const k = i32(ctz(rest));
    winners |= u64(i32((state + k * GOLDEN_STEP) >>> 8) < bins.odds[binAt(rows, k)]) << u64(k);
  }
  for (; winners !== 0; winners &= winners - 1) {
    const k = i32(ctz(winners));
    copyRow(bins.kept, bins.keptCount++, rows, first + k, f64(ALWAYS) / f64(bins.odds[binAt(rows, k)]));
  }
}

/**
 * Draws the rows from `first` up to `end`, while those kept are sure to fit in `room`, and returns how far it got. At
 * the end it adds the rows' sides to the gradient.
 */
export function draw(rows: Rows, first: i32, end: i32, bins: Bins, perturbation: f64, seed: u32, room: i32): i32 {
  let next = first;
  for (; next < end && bins.keptCount + RUN <= room; next += RUN)
    drawRun(rows, next, min(end - next, RUN), bins, perturbation, seed + next * GOLDEN_STEP);
  endWithBlank(bins.kept, bins.keptCount);
  if (next < end) return next;
  const line = rows.line + (rows.categories << 3);
  addRow(rows.crossedHigh, line, 1, bins.foldedHigh, bins.foldedLow);
  addRow(rows.crossedLow, line, 1, bins.foldedHigh, bins.foldedLow);
  return end;
}
