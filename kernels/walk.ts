// AssemblyScript: the simplex's steps, over all of a few rows. parts/rows.ts has the conventions. While a walk lasts,
// `other` holds the residuals, and a mark of 1 says that a row is a key or a member of the basis.
import { Doubles, doublesAt, Integers } from './parts/arrays';
import { Basis, FREE } from './parts/basis';
import { pointAt, turningPoint } from './parts/breakpoints';
import { enter, heightOf, leave } from './parts/keys';
import { flip, indicatorOf, projectRows, Rows } from './parts/rows';
import { addScaled } from './parts/sums';

/** A row at a smaller angle than this to an edge is parallel to it. */
const PARALLEL: f64 = 1e-11;

/** What `pivot` and `descend` return. */
const SINGULAR = -2;
const UNBOUNDED = -1;
const OPTIMAL = 0;
const MOVED = 1;

/** shared/quantile/simplex.ts fills the fields in this order, as far as `count`. */
@unmanaged
class Walk {
  rows: Rows;
  basis: Basis;
  /** The objective's linear part. */
  linear: Doubles;
  /** Where the walk started, or was at the last refresh. */
  point: Doubles;
  /** The plane through the same rows at their true y. */
  vertex: Doubles;
  gradient: Doubles;
  direction: Doubles;
  /** Room for the members, and a number for each category. */
  saved: Integers;
  isHeld: Integers;
  breakpoints: usize;
  count: i32;
  /** The edge to take: the plane rises (`sign` 1) or falls at the row in `slot`, and the loss changes at `slope`. */
  slot: i32;
  sign: f64;
  slope: f64;
  steepness: f64;
  lastStride: f64;
  pivots: i32;

  /** The distance from `point` within which rounding may hide a row's side. */
  doubt(): f64 {
    let squares: f64 = 0;
    for (let j = 0; j < i32(this.rows.categories) + this.basis.size; j++) squares += this.point[j] * this.point[j];
    return 1e-15 * sqrt(squares);
  }

  project(plane: Doubles): void {
    projectRows(this.rows, 0, this.count, plane.at(0), this.rows.fitted);
  }

  /** Sets the residuals at `point`. Rows within `doubt` of it keep the side that they have. */
  measure(perturbation: f64, doubt: f64): void {
    const rows = this.rows;
    this.project(this.point);
    for (let row = 0; row < this.count; row++) {
      const isOn = load<u16>(rows.marks + (row << 1));
      const residual = isOn ? 0 : heightOf(rows, row, perturbation) - doublesAt(rows.fitted)[row];
      doublesAt(rows.other)[row] = residual;
      if (f64(2 * i32(load<u8>(rows.below + row)) - 1) * residual * doublesAt(rows.inverseNorm)[row] > doubt)
        flip(rows, row);
    }
  }

  @inline
  gradientAt(j: i32): f64 {
    return doublesAt(this.rows.crossedHigh)[j] + doublesAt(this.rows.crossedLow)[j] + this.linear[j];
  }

  /** Gives each category with no member in the basis its best height, which touches only its own rows. */
  settle(flatness: f64): i32 {
    const rows = this.rows;
    const basis = this.basis;
    memory.fill(changetype<usize>(this.isHeld), 0, rows.categories << 2);
    for (let slot = 0; slot < basis.size; slot++)
      if (basis.members[slot] !== FREE) this.isHeld[basis.categoryAt(slot)] = 1;
    let outcome = OPTIMAL;
    for (let category = 0; category < i32(rows.categories); category++) {
      const indicator = indicatorOf(rows, category);
      const slope = this.gradientAt(category) / indicator;
      const upward = slope + doublesAt(rows.weight)[basis.keys.members[category]];
      const needed = max(slope, -upward) - flatness / indicator;
      if (needed <= 0 || this.isHeld[category]) continue;
      if (!basis.keys.move(category, slope > 0 ? -1 : 1, needed, this.breakpoints)) return UNBOUNDED;
      outcome = MOVED;
    }
    return outcome;
  }

  /** Takes an edge, either way, if it is the steepest so far. `weight` is that of the row that it leaves. */
  consider(slot: i32, rise: f64, weight: f64, squaredLength: f64): bool {
    const slope = min(rise + weight, -rise);
    const steepness = slope / sqrt(squaredLength);
    if (steepness >= this.steepness) return false;
    this.slot = slot;
    this.sign = slope === rise + weight ? 1 : -1;
    this.slope = slope;
    this.steepness = steepness;
    return true;
  }

  /** Free slots come first. `slot` is FREE when no edge falls. */
  chooseEdge(flatness: f64): void {
    const rows = this.rows;
    const basis = this.basis;
    const categories = i32(rows.categories);
    for (let j = 0; j < categories + basis.size; j++) this.gradient[j] = this.gradientAt(j);
    basis.keys.reduce(this.gradient);
    basis.along(this.gradient.at(categories));
    const isFilling = basis.freeSlots > 0;
    this.slot = FREE;
    this.steepness = isFilling ? Infinity : -flatness;
    for (let slot = 0; slot < basis.size; slot++) {
      const member = basis.members[slot];
      if (isFilling && member !== FREE) continue;
      this.consider(
        slot,
        basis.rises[slot],
        isFilling ? 0 : doublesAt(rows.weight)[member],
        basis.squaredLengths[slot],
      );
    }
    if (categories > 0 && !isFilling) this.considerKeys();
  }

  /** The edges that leave the keys that cannot move alone: a whole category rises, but for its members. */
  considerKeys(): void {
    const rows = this.rows;
    const basis = this.basis;
    let isChosen = false;
    for (let slot = 0; slot < basis.size; slot++) {
      const category = basis.categoryAt(slot);
      let rise = this.gradient[category] / indicatorOf(rows, category);
      let squaredLength: f64 = 0;
      for (let other = 0; other < basis.size; other++) {
        if (basis.categoryAt(other) !== category) continue;
        rise -= basis.rises[other];
        squaredLength += basis.squaredLengths[other];
      }
      if (this.consider(slot, rise, doublesAt(rows.weight)[basis.keys.members[category]], squaredLength))
        isChosen = true;
    }
    if (isChosen) basis.exchange(this.slot);
  }

  /** Follows the chosen slot's edge to its lowest point. False if it falls for ever. */
  step(sign: f64, slope: f64, flatness: f64): bool {
    const rows = this.rows;
    const basis = this.basis;
    const points = this.breakpoints;
    const length = sqrt(basis.squaredLengths[this.slot]);
    for (let j = 0; j < basis.size; j++)
      this.direction[i32(rows.categories) + j] = (sign * doublesAt(basis.edge(this.slot))[j]) / length;
    basis.keys.follow(this.direction);
    this.project(this.direction);
    // Short of the need by no more than a flat slope is enough.
    const needed = -slope / length - flatness;
    // Strides are alike from one pivot to the next, so most searches need only the nearest rows.
    let stop = -1;
    for (let tries = 0; tries < 2 && stop < 0; tries++)
      stop = search(rows, this.count, tries === 0 ? 8 * this.lastStride : Infinity, needed, points);
    if (stop < 0) return false;

    this.lastStride = pointAt(points, stop).step;
    addScaled(rows.other, -this.lastStride, rows.fitted, usize(this.count) << 3);
    for (let k = 0; k < stop; k++) flip(rows, pointAt(points, k).row);
    if (basis.members[this.slot] !== FREE) leave(rows, basis.members[this.slot], sign);
    enter(rows, pointAt(points, stop).row);
    basis.replace(this.slot, pointAt(points, stop).row);
    return true;
  }
}

/** Among the rows within `reach` along an edge, whose rises are in `fitted`, finds where its slope has gained `needed`. */
function search(rows: Rows, count: i32, reach: f64, needed: f64, points: usize): i32 {
  let found = 0;
  for (let start = 0; start < count; start += 32) {
    const size = min(count - start, 32);
    let far = 0;
    for (let k = 0; k < size; k += 2) {
      const at = usize(start + k) << 3;
      const limit = f64x2.mul(f64x2.splat(reach), f64x2.abs(v128.load(rows.fitted + at)));
      far |= i64x2.bitmask(f64x2.gt(f64x2.abs(v128.load(rows.other + at)), limit)) << k;
    }
    for (let near = ~far & (-1 >>> (32 - size)); near !== 0; near &= near - 1) {
      const row = start + ctz(near);
      const at = usize(row) << 3;
      const rise = load<f64>(rows.fitted + at);
      const approach = f64(1 - 2 * i32(load<u8>(rows.below + row))) * rise;
      const point = pointAt(points, found);
      const step = load<f64>(rows.other + at) / rise;
      point.step = 0.5 * (step + abs(step));
      point.gain = load<f64>(rows.weight + at) * approach;
      point.row = row;
      found += i32(approach * load<f64>(rows.inverseNorm + at) > PARALLEL) & ~load<u16>(rows.marks + (row << 1));
    }
  }
  return turningPoint(points, found, needed);
}

/** Starts from `point`. One that is a vertex already gets its basis back. False if a category has no row. */
export function begin(walk: Walk, perturbation: f64): bool {
  const rows = walk.rows;
  const basis = walk.basis;
  walk.lastStride = Infinity;
  walk.pivots = 0;
  basis.clear();
  memory.fill(rows.marks, 0, walk.count << 1);
  walk.measure(perturbation, 0);
  if (rows.categories > 0) {
    if (!basis.keys.choose(walk.count)) return false;
    basis.keys.complete(walk.point, perturbation);
    walk.measure(perturbation, 0);
  }
  const touching = walk.doubt();
  for (let row = 0; row < walk.count && basis.freeSlots > 0; row++) {
    const inverseNorm = doublesAt(rows.inverseNorm)[row];
    if (abs(doublesAt(rows.other)[row]) * inverseNorm > touching || load<u16>(rows.marks + (row << 1))) continue;
    if (basis.admit(row, 1e-6 / inverseNorm)) enter(rows, row);
  }
  return true;
}

/** Moves to a lower vertex. Returns 1 if it did, 0 if there is none, and -1 if the loss falls for ever. */
export function pivot(walk: Walk, flatness: f64): i32 {
  const settled = walk.rows.categories > 0 ? walk.settle(flatness) : OPTIMAL;
  if (settled === UNBOUNDED) return UNBOUNDED;
  walk.chooseEdge(flatness);
  if (walk.slot === FREE) return settled;
  if (walk.step(walk.sign, walk.slope, flatness)) return MOVED;
  // A free slot must be filled even where the loss is flat, and then either way will do.
  return -walk.steepness <= flatness && walk.step(-walk.sign, 0, flatness) ? MOVED : UNBOUNDED;
}

/** Computes everything afresh from the members, to shed the rounding that updates gather. False if they are singular. */
export function refresh(walk: Walk, perturbation: f64): bool {
  const basis = walk.basis;
  if (basis.freeSlots > 0) return true;
  for (let slot = 0; slot < basis.size; slot++) walk.saved[slot] = basis.members[slot];
  basis.clear();
  for (let slot = 0; slot < basis.size; slot++) if (!basis.admit(walk.saved[slot], 0)) return false;
  basis.planeThrough(perturbation, walk.point);
  walk.measure(perturbation, walk.doubt());
  return true;
}

/**
 * Pivots to an optimum that still is one after a refresh, and returns 0. It returns -1 if the loss falls for ever, -2
 * at a singular basis, and 1 once the walk has taken `mostPivots`.
 */
export function descend(walk: Walk, flatness: f64, perturbation: f64, mostPivots: i32): i32 {
  const pivotsPerRefresh = 100 + 4 * walk.basis.size;
  // A walk that goes on does so with a new perturbation.
  if (walk.pivots > 0 && !refresh(walk, perturbation)) return SINGULAR;
  for (let isFresh = walk.pivots > 0; walk.pivots++ < mostPivots;) {
    const outcome = pivot(walk, flatness);
    if (outcome === UNBOUNDED || (outcome === OPTIMAL && isFresh)) return outcome;
    isFresh = outcome === OPTIMAL || walk.pivots % pivotsPerRefresh === 0;
    if (isFresh && !refresh(walk, perturbation)) return SINGULAR;
  }
  return MOVED;
}

/** Sets `vertex`, and returns the factor by which the basis may magnify rounding in it. */
export function finish(walk: Walk): f64 {
  const basis = walk.basis;
  basis.planeThrough(0, walk.vertex);
  let squares: f64 = 0;
  for (let slot = 0; slot < basis.size; slot++) {
    const inverseNorm = doublesAt(walk.rows.inverseNorm)[basis.members[slot]];
    squares += basis.squaredLengths[slot] / (inverseNorm * inverseNorm);
  }
  return sqrt(squares);
}
