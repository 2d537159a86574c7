// AssemblyScript: the simplex's basis. walk.ts has the conventions.
import { Doubles, doublesAt, Integers } from './arrays';
import { heightOf, Keys } from './keys';
import { categoryOf, Rows, xOf } from './rows';
import { addScaled, multiply, squaredLength } from './sums';

export const FREE = -1;

/**
 * The rows that the plane passes through beside the keys, one to a slot, with the edges that leave them. There is a
 * slot for each column of x. shared/quantile/simplex.ts fills the fields in this order.
 */
@unmanaged
export class Basis {
  rows: Rows;
  keys: Keys;
  /** The row in each slot, or FREE. */
  members: Integers;
  /** Along edge k the plane rises by 1 at slot k's row, and stays put at the other members and the keys. */
  edges: usize;
  squaredLengths: Doubles;
  /** The latest vector's product with each edge. */
  rises: Doubles;
  /** Room for a row of x, and for a number for each slot. */
  vector: Doubles;
  rests: Doubles;
  size: i32;
  freeSlots: i32;

  @inline
  edge(slot: i32): usize {
    return this.edges + slot * this.rows.line;
  }

  @inline
  categoryAt(slot: i32): i32 {
    return i32(categoryOf(this.rows, this.members[slot]));
  }

  clear(): void {
    memory.fill(this.edges, 0, this.size * this.rows.line);
    for (let slot = 0; slot < this.size; slot++) {
      doublesAt(this.edge(slot))[slot] = 1;
      this.members[slot] = FREE;
      this.squaredLengths[slot] = 1;
    }
    this.freeSlots = this.size;
  }

  /** Sets `rises` for a vector. */
  along(vector: usize): void {
    multiply(this.edges, this.size, this.rows.line, vector, this.rises.at(0));
  }

  /** Sets `vector` to a row of x, less its key. */
  take(row: i32): void {
    const rows = this.rows;
    memory.copy(this.vector.at(0), xOf(rows, row), rows.line);
    if (rows.categories > 0) addScaled(this.vector.at(0), -1, xOf(rows, this.keys.of(row)), rows.line);
  }

  /** Puts a row in a slot, in place of the row there. */
  replace(slot: i32, row: i32): void {
    this.take(row);
    this.along(this.vector.at(0));
    this.pivot(slot, row);
  }

  /** Puts a row in the free slot that suits it best, unless it is within `least` of the members' span. */
  admit(row: i32, least: f64): bool {
    this.take(row);
    this.along(this.vector.at(0));
    let best = FREE;
    let steepest = least * least;
    for (let slot = 0; slot < this.size; slot++) {
      const steepness = (this.rises[slot] * this.rises[slot]) / this.squaredLengths[slot];
      if (this.members[slot] !== FREE || !(steepness > steepest)) continue;
      best = slot;
      steepest = steepness;
    }
    if (best !== FREE) this.pivot(best, row);
    return best !== FREE;
  }

  /** Has a member trade places with its key, so that the key can leave as members do. The plane stays as it is. */
  exchange(slot: i32): void {
    const line = this.rows.line;
    const category = this.categoryAt(slot);
    const edge = this.edge(slot);
    for (let other = 0; other < this.size; other++)
      if (other !== slot && this.categoryAt(other) === category) addScaled(edge, 1, this.edge(other), line);
    for (let j = 0; j < this.size; j++) doublesAt(edge)[j] *= -1;
    this.squaredLengths[slot] = squaredLength(edge, line);
    const key = this.keys.members[category];
    this.keys.members[category] = this.members[slot];
    this.members[slot] = key;
  }

  /** The plane through the keys and the members, refined once against rounding. */
  planeThrough(perturbation: f64, plane: Doubles): void {
    const rows = this.rows;
    const slopes = doublesAt(plane.at(i32(rows.categories)));
    memory.fill(slopes.at(0), 0, rows.line);
    for (let step = 0; step < 2; step++) {
      for (let slot = 0; slot < this.size; slot++) {
        const row = this.members[slot];
        let rest = heightOf(rows, row, perturbation);
        if (rows.categories > 0) rest -= heightOf(rows, this.keys.of(row), perturbation);
        this.take(row);
        for (let j = 0; j < this.size; j++) rest -= this.vector[j] * slopes[j];
        this.rests[slot] = rest;
      }
      for (let slot = 0; slot < this.size; slot++)
        addScaled(slopes.at(0), this.rests[slot], this.edge(slot), rows.line);
    }
    this.keys.complete(plane, perturbation);
  }

  /** `rises` must be the row's. */
  private pivot(slot: i32, row: i32): void {
    const line = this.rows.line;
    const edge = this.edge(slot);
    if (this.members[slot] === FREE) this.freeSlots--;
    this.members[slot] = row;
    for (let j = 0; j < this.size; j++) doublesAt(edge)[j] /= this.rises[slot];
    for (let other = 0; other < this.size; other++) {
      if (other !== slot) addScaled(this.edge(other), -this.rises[other], edge, line);
      this.squaredLengths[other] = squaredLength(this.edge(other), line);
    }
  }
}
