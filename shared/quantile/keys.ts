import type { Floats, Slab } from '../numeric/arena.ts';
import { type Basis, FREE } from './basis.ts';
import type { Objective } from './objective.ts';
import { categoriesKernel, type Rows } from './rows.ts';

/**
 * A vertex passes through at least one row of each category, and one of those is the category's key. Measured from
 * their keys, rows have nothing in the factor's columns, so the basis needs only the others, as in Dantzig and Van
 * Slyke's generalised upper bounding. Without a factor there are no keys, and rows are measured from 0.
 */
export class Keys {
  readonly count: number;
  /** Each category's key. */
  readonly members: Slab<Int32Array>;
  private readonly rows: Rows;
  /** The rows, category by category, and where each category ends. */
  private order: Slab<Int32Array>;
  private readonly ends: Slab<Int32Array>;
  /** 1 for a category with a row in the basis, which keeps it from moving alone. */
  private readonly held: Slab<Uint8Array>;
  private readonly linear: Floats;
  private readonly vector: Float64Array;

  constructor(rows: Rows) {
    const { arena } = rows;
    this.rows = rows;
    this.count = rows.indicators.length;
    this.members = arena.allocate(Int32Array, this.count);
    this.order = arena.allocate(Int32Array, 0);
    this.ends = arena.allocate(Int32Array, this.count);
    this.held = arena.allocate(Uint8Array, this.count);
    this.linear = arena.floats(rows.columns);
    this.vector = new Float64Array(rows.x.width);
  }

  /** Takes each category's row of least residual as its key. False if a category has no row. */
  choose(): boolean {
    const { rows, ends, members } = this;
    if (this.order.length < rows.count) this.order = rows.arena.allocate(Int32Array, rows.y.length);
    return (
      categoriesKernel(rows.arena).arrange(
        rows.pointer,
        rows.count,
        this.order.pointer,
        ends.pointer,
        members.pointer,
      ) === 1
    );
  }

  /** FREE without a factor. */
  keyOf(row: number): number {
    return this.count > 0 ? this.members.values[this.rows.category.values[row]] : FREE;
  }

  /** A row of x, less its key. Good until the next call. */
  measured(row: number): Float64Array {
    const { vector } = this;
    const x = this.rows.x.cells.values;
    const key = this.keyOf(row);
    for (let j = 0, width = vector.length; j < width; j++)
      vector[j] = key === FREE ? x[row * width + j] : x[row * width + j] - x[key * width + j];
    return vector;
  }

  /** The gradient in the other columns, when each category's height follows its key. Overwrites that part of it. */
  reduced(gradient: Float64Array): Float64Array {
    const { count, rows } = this;
    if (count === 0) return gradient;
    const { width } = rows.x;
    const x = rows.x.cells.values;
    const members = this.members.values;
    for (let k = 0; k < count; k++) {
      const slope = gradient[k] / rows.indicators[k];
      for (let j = 0, at = members[k] * width; j < width; j++) gradient[count + j] -= slope * x[at + j];
    }
    return gradient.subarray(count);
  }

  /** Sets a plane's entries for the categories, given the others, so that it has the given height at each key. */
  complete(plane: Float64Array, heightOf: (row: number) => number): void {
    const { count, rows } = this;
    const { width } = rows.x;
    const x = rows.x.cells.values;
    const members = this.members.values;
    for (let k = 0; k < count; k++) {
      let rest = heightOf(members[k]);
      for (let j = 0, at = members[k] * width; j < width; j++) rest -= x[at + j] * plane[count + j];
      plane[k] = rest / rows.indicators[k];
    }
  }

  /** The basis's slots, by the category of the row in each. */
  slotsByCategory({ members }: Basis): Map<number, number[]> {
    const slots = new Map<number, number[]>();
    for (let slot = 0; slot < members.length && this.count > 0; slot++) {
      if (members[slot] === FREE) continue;
      const category = this.rows.category.values[members[slot]];
      slots.set(category, [...(slots.get(category) ?? []), slot]);
    }
    return slots;
  }

  /** Has a category's key trade places with the first of its rows in the basis, so that the old key can leave. */
  exchange(basis: Basis, category: number, slots: readonly number[]): void {
    const key = this.members.values[category];
    this.members.values[category] = basis.members[slots[0]];
    basis.exchange(slots[0], slots, key);
  }

  /**
   * Gives each category with no row in the basis its best height, which touches only its own rows. Returns how many
   * moved, or -1 if the loss falls for ever.
   */
  settle(basis: Basis, { linear, flatness }: Objective, breakpoints: Floats): number {
    const { rows, order, ends, members, held } = this;
    if (this.count === 0) return 0;
    held.values.fill(0);
    for (const row of basis.members) if (row !== FREE) held.values[rows.category.values[row]] = 1;
    this.linear.values.set(linear);
    return categoriesKernel(rows.arena).settle(
      rows.pointer,
      order.pointer,
      ends.pointer,
      members.pointer,
      held.pointer,
      this.linear.pointer,
      flatness,
      breakpoints.pointer,
    );
  }
}
