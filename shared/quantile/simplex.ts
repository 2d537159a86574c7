import type { Arena, Floats } from '../numeric/arena.ts';
import { norm } from '../numeric/vectors.ts';
import { WASM, type Kernel as WalkKernel } from '../numeric/walk.generated.ts';
import { Basis, FREE } from './basis.ts';
import { Keys } from './keys.ts';
import type { Objective } from './objective.ts';
import { onceFor } from './once-for.ts';
import type { Rows } from './rows.ts';
import { type Guess, isContradicted, lessPerturbed, type Solution } from './solution.ts';

/**
 * The exact minimum over a few rows, or undefined if there is none. A simplex method with steepest-edge pricing that
 * passes many vertices in one step, after Barrodale and Roberts (1973).
 */
export function simplex(rows: Rows, objective: Objective, start: Guess): Solution | undefined {
  const walk = new Walk(rows, objective, start);
  if (!walk.recoverBasis()) return undefined;
  for (;;) {
    const solution = walk.descend();
    if (!solution || !isContradicted(rows, solution)) return solution;
    walk.perturbation = lessPerturbed(solution).perturbation;
    walk.refresh();
  }
}

const workspaceFor = onceFor((rows: Rows) => ({
  basis: new Basis(rows.arena, rows.x.width),
  keys: new Keys(rows),
  gradient: new Float64Array(rows.columns),
  direction: new Float64Array(rows.columns),
}));
const roomIn = onceFor((arena: Arena) => ({ breakpoints: arena.floats(0) }));

/** A way to leave a vertex: the plane rises (`sign` 1) or falls at the row in `slot`, and the loss changes at `slope`. */
interface Edge {
  slot: number;
  sign: number;
  slope: number;
}

const unmoved = (): number => 0;

/** While it lasts, the rows' `other` holds their residuals, and their `marks` say which are in the basis. */
class Walk {
  perturbation: number;
  private point: Float64Array;
  private readonly rows: Rows;
  private readonly objective: Objective;
  private readonly kernel: WalkKernel;
  private readonly basis: Basis;
  private readonly keys: Keys;
  /** Three doubles for each row that a line search may cross, of which the first is the step to it. */
  private readonly breakpoints: Floats;
  private readonly gradient: Float64Array;
  private readonly direction: Float64Array;
  private lastStride = Infinity;
  private pivots = 0;
  private refreshedAt = -1;

  constructor(rows: Rows, objective: Objective, start: Guess) {
    const workspace = workspaceFor(rows);
    const room = roomIn(rows.arena);
    if (room.breakpoints.length < 3 * rows.count) room.breakpoints = rows.arena.floats(6 * rows.count);
    this.rows = rows;
    this.objective = objective;
    this.point = start.point;
    this.perturbation = start.perturbation;
    this.kernel = rows.arena.kernel(WASM);
    this.basis = workspace.basis;
    this.keys = workspace.keys;
    this.breakpoints = room.breakpoints;
    this.gradient = workspace.gradient;
    this.direction = workspace.direction;
    this.basis.clear();
    rows.marks.values.fill(0, 0, rows.count);
    this.measureResiduals(0);
  }

  descend(): Solution | undefined {
    const { rows, basis } = this;
    for (;;) {
      const settled = this.keys.settle(basis, this.objective, this.breakpoints);
      if (settled < 0) return undefined;
      if (settled > 0) this.pivots++;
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
      if (this.pivots - this.refreshedAt > 100 + 4 * basis.size && basis.freeSlots === 0) this.refresh();
    }
  }

  /** Computes everything afresh from the members, to shed the rounding that updates gather. */
  refresh(): void {
    const { basis, keys } = this;
    const members = basis.members.slice();
    basis.clear();
    for (let k = 0; k < members.length; k++) basis.admit(members[k], keys.measured(members[k]), 0);
    if (basis.freeSlots > 0) throw new Error('The simplex reached a singular basis.');
    this.point = this.planeThrough(this.perturbation);
    this.measureResiduals(this.roundingAtPoint());
    this.refreshedAt = this.pivots;
  }

  /** The plane through the keys and the members, with this multiple of the jitter added to y. */
  private planeThrough(perturbation: number): Float64Array {
    const { rows, basis, keys } = this;
    const heightOf = (row: number): number =>
      row === FREE ? 0 : rows.y.values[row] + perturbation * rows.jitter.values[row];
    const plane = new Float64Array(rows.columns);
    plane.set(
      basis.planeThrough((row) => heightOf(row) - heightOf(keys.keyOf(row))),
      keys.count,
    );
    keys.complete(plane, heightOf);
    return plane;
  }

  private roundingAtPoint(): number {
    return 1e-15 * norm(this.point);
  }

  /** A start that is a vertex already gets its basis back. False if a category has no row. */
  recoverBasis(): boolean {
    const { rows, basis, keys, kernel } = this;
    if (keys.count > 0) {
      if (!keys.choose()) return false;
      this.point = this.point.slice();
      for (const key of keys.members.values) this.enter(key);
      keys.complete(this.point, (row) => rows.y.values[row] + this.perturbation * rows.jitter.values[row]);
      this.measureResiduals(0);
    }
    const touching = this.roundingAtPoint();
    let row = kernel.nextTouching(rows.pointer, 0, rows.count, touching);
    while (row < rows.count && basis.freeSlots > 0) {
      if (basis.admit(row, keys.measured(row), 1e-6 / rows.inverseNorm.values[row])) this.enter(row);
      row = kernel.nextTouching(rows.pointer, row + 1, rows.count, touching);
    }
    return true;
  }

  /** Rows within `doubt` of the plane keep the side that they have. */
  private measureResiduals(doubt: number): void {
    const { rows } = this;
    rows.project(rows.all(), this.point);
    this.kernel.measure(rows.pointer, rows.count, this.perturbation, doubt);
  }

  /** Members count as above, whatever rounding says. */
  private enter(row: number): void {
    const { rows } = this;
    if (rows.below.values[row]) this.kernel.flipRow(rows.pointer, row);
    rows.marks.values[row] = 1;
    rows.other.values[row] = 0;
  }

  /** Free slots come first. `slot` is FREE when no edge falls. */
  private steepestEdge(): Edge {
    const { rows, basis, keys, gradient } = this;
    rows.crossed.value(gradient);
    for (let j = 0; j < gradient.length; j++) gradient[j] += this.objective.linear[j];
    const slopes = basis.along(keys.reduced(gradient));
    const squaredLengths = basis.squaredLengths.values;
    const weight = rows.weight.values;
    const filling = basis.freeSlots > 0;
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
    return filling || keys.count === 0 ? best : (this.edgeFromKey(slopes, steepest) ?? best);
  }

  /** If an edge that leaves a key is steeper than `toBeat`, moves that key into the basis and returns the edge. */
  private edgeFromKey(slopes: Float64Array, toBeat: number): Edge | undefined {
    const { rows, basis, keys, gradient } = this;
    let best: (Edge & { category: number; slots: number[] }) | undefined;
    let steepest = toBeat;
    for (const [category, slots] of keys.slotsByCategory(basis)) {
      // The whole category rises, and its rows in the basis are brought back down.
      let rise = gradient[category] / rows.indicators[category];
      let squaredLength = 0;
      for (const slot of slots) {
        rise -= slopes[slot];
        squaredLength += basis.squaredLengths.values[slot];
      }
      const upward = rise + rows.weight.values[keys.members.values[category]];
      const slope = Math.min(upward, -rise);
      if (slope / Math.sqrt(squaredLength) >= steepest) continue;
      steepest = slope / Math.sqrt(squaredLength);
      best = { slot: slots[0], sign: slope === upward ? 1 : -1, slope, category, slots };
    }
    if (best) keys.exchange(basis, best.category, best.slots);
    return best;
  }

  /** Follows an edge to its lowest point. False if it falls for ever. */
  private step(slot: number, sign: number, slope: number): boolean {
    const { rows, basis, keys, kernel, direction, breakpoints } = this;
    const length = Math.sqrt(basis.squaredLengths.values[slot]);
    const edges = basis.edges.cells.values;
    for (let j = 0; j < basis.size; j++) direction[keys.count + j] = (sign * edges[slot * basis.size + j]) / length;
    keys.complete(direction, unmoved);
    rows.project(rows.all(), direction);
    // Short of the need by no more than a flat slope is enough.
    const needed = -slope / length - this.objective.flatness;
    // Strides are alike from one pivot to the next, so most searches need only the nearest rows.
    let stop = kernel.search(rows.pointer, rows.count, 8 * this.lastStride, needed, breakpoints.pointer);
    if (stop < 0) stop = kernel.search(rows.pointer, rows.count, Infinity, needed, breakpoints.pointer);
    if (stop < 0) return false;

    const entering = kernel.advance(rows.pointer, rows.count, breakpoints.pointer, stop);
    const leaving = basis.members[slot];
    if (leaving !== FREE) rows.marks.values[leaving] = 0;
    if (leaving !== FREE && sign > 0) kernel.flipRow(rows.pointer, leaving);
    this.enter(entering);
    basis.replace(slot, entering, keys.measured(entering));
    this.lastStride = breakpoints.values[3 * stop];
    return true;
  }

  private solution(): Solution {
    const { rows, basis, point, perturbation } = this;
    const vertex = this.planeThrough(0);
    let amplification = 0;
    basis.members.forEach((row, k) => {
      amplification += basis.squaredLengths.values[k] / rows.inverseNorm.values[row] ** 2;
    });
    return { point, vertex, perturbation, rounding: Number.EPSILON * norm(vertex) * Math.sqrt(amplification) };
  }
}
