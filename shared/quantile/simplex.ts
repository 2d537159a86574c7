import { norm } from '../numeric/vectors.ts';
import { Basis, FREE } from './basis.ts';
import { Breakpoints } from './breakpoints.ts';
import { onceFor, type Rows } from './rows.ts';
import { type Guess, isContradicted, lessPerturbed, type Solution } from './solution.ts';

/** `linear'b + sum w max(x'b - y, 0)`, with rows that were below when added counted in `linear` already. */
export interface Objective {
  readonly linear: Float64Array;
  /** An edge that falls by less than this per unit of length is flat. */
  readonly flatness: number;
}

/** A row at a smaller angle than this to an edge is parallel to it. */
const PARALLEL = 1e-11;

/**
 * The exact minimum over a few rows, or undefined if there is none. A simplex method with steepest-edge pricing that
 * passes many vertices in one step, after Barrodale and Roberts (1973).
 */
export function simplex(rows: Rows, objective: Objective, start: Guess): Solution | undefined {
  const walk = new Walk(rows, objective, start);
  for (;;) {
    const solution = walk.descend();
    if (!solution || !isContradicted(rows, solution)) return solution;
    walk.perturbation = lessPerturbed(solution).perturbation;
    walk.refresh();
  }
}

const basisFor = onceFor((rows: Rows) => new Basis(rows.arena, rows.columns));

class Walk {
  perturbation: number;
  private point: Float64Array;
  private readonly rows: Rows;
  private readonly objective: Objective;
  private readonly basis: Basis;
  private readonly breakpoints: Breakpoints;
  /** Members count as above, whatever rounding says. */
  private readonly isMember: Uint8Array;
  private readonly residuals: Float64Array;
  private readonly gradient: Float64Array;
  private readonly direction: Float64Array;
  private lastStride = Infinity;
  private pivots = 0;
  private refreshedAt = -1;

  constructor(rows: Rows, objective: Objective, start: Guess) {
    this.rows = rows;
    this.objective = objective;
    this.point = start.point;
    this.perturbation = start.perturbation;
    this.basis = basisFor(rows);
    this.basis.clear();
    this.breakpoints = new Breakpoints(rows.count);
    this.isMember = new Uint8Array(rows.count);
    this.residuals = new Float64Array(rows.count);
    this.gradient = new Float64Array(rows.columns);
    this.direction = new Float64Array(rows.columns);
    this.measureResiduals();
    // A start that is a vertex already gets its basis back.
    const touching = this.roundingAtPoint();
    const inverseNorm = rows.inverseNorm.values;
    for (let i = 0; i < rows.count && this.basis.members.includes(FREE); i++) {
      if (Math.abs(this.residuals[i]) * inverseNorm[i] > touching) continue;
      this.basis.admit(rows.x, i, 1e-6 / inverseNorm[i]);
    }
    for (const row of this.basis.members) if (row !== FREE) this.enter(row);
  }

  descend(): Solution | undefined {
    const { rows, basis } = this;
    for (;;) {
      const { slot, sign, slope } = this.steepestEdge();
      if (slot === FREE) {
        if (this.refreshedAt === this.pivots) return this.solution();
        this.refresh();
        continue;
      }
      // A free slot must be filled even where the loss is flat, and then either way will do.
      const isFlat = -slope <= this.objective.flatness * Math.sqrt(basis.squaredLengths.values[slot]);
      if (!this.step(slot, sign, slope) && !(isFlat && this.step(slot, -sign, 0))) return undefined;
      if (++this.pivots > 1000 + 200 * rows.columns + 5 * rows.count) {
        throw new Error(`The simplex did not finish in ${this.pivots} pivots on ${rows.count} rows.`);
      }
      if (this.pivots - this.refreshedAt > 100 + 4 * rows.columns && !basis.members.includes(FREE)) this.refresh();
    }
  }

  /** Computes everything afresh from the members, to shed the rounding that updates gather. */
  refresh(): void {
    const { rows, basis } = this;
    const members = basis.members.slice();
    basis.clear();
    for (const row of members) basis.admit(rows.x, row, 0);
    if (basis.members.includes(FREE)) throw new Error('The simplex reached a singular basis.');
    this.point = basis.planeThrough(rows.x, (row) => rows.y.values[row] + this.perturbation * rows.jitter.values[row]);
    this.measureResiduals(this.roundingAtPoint());
    this.refreshedAt = this.pivots;
  }

  private roundingAtPoint(): number {
    return 1e-15 * norm(this.point);
  }

  /** Rows within `doubt` of the plane keep the side that they have. */
  private measureResiduals(doubt = 0): void {
    const { rows, residuals, perturbation } = this;
    const [y, jitter, inverseNorm, below] = [
      rows.y.values,
      rows.jitter.values,
      rows.inverseNorm.values,
      rows.below.values,
    ];
    const fitted = rows.x.project(rows.all(), this.point, rows.scratch[0]);
    for (let i = 0; i < rows.count; i++) {
      const residual = this.isMember[i] ? 0 : y[i] + perturbation * jitter[i] - fitted[i];
      residuals[i] = residual;
      if ((2 * below[i] - 1) * residual * inverseNorm[i] > doubt) rows.flip(i);
    }
  }

  private enter(row: number): void {
    if (this.rows.below.values[row]) this.rows.flip(row);
    this.isMember[row] = 1;
    this.residuals[row] = 0;
  }

  /** Free slots come first. `slot` is FREE when no edge falls. */
  private steepestEdge(): { slot: number; sign: number; slope: number } {
    const { rows, basis, gradient } = this;
    rows.crossed.value(gradient);
    for (let j = 0; j < basis.size; j++) gradient[j] += this.objective.linear[j];
    const [slopes, squaredLengths, weight] = [basis.along(gradient), basis.squaredLengths.values, rows.weight.values];
    const filling = basis.members.includes(FREE);
    const best = { slot: FREE, sign: 0, slope: 0 };
    let steepest = filling ? Infinity : -this.objective.flatness;
    for (let k = 0; k < basis.size; k++) {
      const member = basis.members[k];
      if (filling && member !== FREE) continue;
      const upward = slopes[k] + (member === FREE ? 0 : weight[member]);
      const slope = Math.min(upward, -slopes[k]);
      const steepness = slope / Math.sqrt(squaredLengths[k]);
      if (steepness >= steepest) continue;
      steepest = steepness;
      best.slot = k;
      best.sign = slope === upward ? 1 : -1;
      best.slope = slope;
    }
    return best;
  }

  /** Follows an edge to its lowest point. False if it falls for ever. */
  private step(slot: number, sign: number, slope: number): boolean {
    const { rows, basis, direction, residuals, breakpoints } = this;
    const [length, edges] = [Math.sqrt(basis.squaredLengths.values[slot]), basis.edges.cells.values];
    for (let j = 0; j < basis.size; j++) direction[j] = (sign * edges[slot * basis.size + j]) / length;
    const rises = rows.x.project(rows.all(), direction, rows.scratch[0]);
    // Strides are alike from one pivot to the next, so most searches need only the nearest rows.
    let stop = this.search(rises, 8 * this.lastStride, -slope / length);
    if (stop < 0) stop = this.search(rises, Infinity, -slope / length);
    if (stop < 0) return false;

    const stride = breakpoints.steps[stop];
    for (let i = 0; i < rows.count; i++) residuals[i] -= stride * rises[i];
    for (let k = 0; k < stop; k++) rows.flip(breakpoints.rows[k]);
    const leaving = basis.members[slot];
    if (leaving !== FREE) this.isMember[leaving] = 0;
    if (leaving !== FREE && sign > 0) rows.flip(leaving);
    this.enter(breakpoints.rows[stop]);
    basis.replace(slot, rows.x, breakpoints.rows[stop]);
    this.lastStride = stride;
    return true;
  }

  private search(rises: Float64Array, reach: number, needed: number): number {
    const { rows, residuals, breakpoints, isMember } = this;
    const [below, weight, inverseNorm] = [rows.below.values, rows.weight.values, rows.inverseNorm.values];
    breakpoints.count = 0;
    for (let i = 0; i < residuals.length; i++) {
      const rise = rises[i];
      if (Math.abs(residuals[i]) > reach * Math.abs(rise)) continue;
      const approach = below[i] ? -rise : rise;
      if (approach * inverseNorm[i] <= PARALLEL || isMember[i]) continue;
      breakpoints.add(i, Math.max(residuals[i] / rise, 0), weight[i] * approach);
    }
    // Short of the need by no more than a flat slope is enough.
    return breakpoints.turningPoint(needed - this.objective.flatness);
  }

  private solution(): Solution {
    const { rows, basis, point, perturbation } = this;
    const vertex = basis.planeThrough(rows.x, (row) => rows.y.values[row]);
    let amplification = 0;
    basis.members.forEach((row, k) => {
      amplification += basis.squaredLengths.values[k] / rows.inverseNorm.values[row] ** 2;
    });
    return { point, vertex, perturbation, rounding: Number.EPSILON * norm(vertex) * Math.sqrt(amplification) };
  }
}
