import type { Arena, Floats } from '../numeric/arena.ts';
import { Matrix, type Span } from '../numeric/matrix.ts';

export const FREE = -1;

/** The rows that the plane passes through, one to a slot, with the edges that leave them. */
export class Basis {
  readonly size: number;
  /** The row in each slot, or FREE. */
  readonly members: Int32Array;
  /** Along edge k the plane rises by 1 at slot k's row and stays put at the other members. */
  readonly edges: Matrix;
  readonly squaredLengths: Floats;
  freeSlots = 0;
  private readonly slots: Span;
  private readonly rises: Floats;
  /** Each member's vector. */
  private readonly vectors: Float64Array;
  private readonly room: Float64Array;

  constructor(arena: Arena, size: number) {
    this.size = size;
    this.members = new Int32Array(size);
    this.edges = new Matrix(arena, size, size);
    this.squaredLengths = arena.floats(size);
    this.slots = { first: 0, count: size };
    this.rises = arena.floats(size);
    this.vectors = new Float64Array(size * size);
    this.room = new Float64Array(size);
  }

  clear(): void {
    const edges = this.edges.cells.values.fill(0);
    for (let k = 0; k < this.size; k++) edges[k * this.size + k] = 1;
    this.members.fill(FREE);
    this.freeSlots = this.size;
    this.squaredLengths.values.fill(1);
  }

  /** A vector's product with each edge. Good until the next call of any method. */
  along(vector: Float64Array): Float64Array {
    return this.edges.project(this.slots, vector, this.rises);
  }

  /** Puts a row in a slot, in place of the row there. */
  replace(slot: number, row: number, vector: Float64Array): void {
    this.along(vector);
    this.pivot(slot, row, vector);
  }

  /** Puts a row in the free slot that suits it best, unless it is within `least` of the members' span. */
  admit(row: number, vector: Float64Array, least: number): boolean {
    const rises = this.along(vector);
    const squaredLengths = this.squaredLengths.values;
    let best = FREE;
    let steepest = least * least;
    for (let k = 0; k < this.size; k++) {
      const steepness = (rises[k] * rises[k]) / squaredLengths[k];
      if (this.members[k] !== FREE || !(steepness > steepest)) continue;
      best = k;
      steepest = steepness;
    }
    if (best !== FREE) this.pivot(best, row, vector);
    return best !== FREE;
  }

  /**
   * Measures the vectors in `slots` from the one in `slot`, and gives that slot to `origin`, the row that they were
   * measured from. The members' plane stays as it is.
   */
  exchange(slot: number, slots: readonly number[], origin: number): void {
    const { size, vectors } = this;
    const edges = this.edges.cells.values;
    for (let j = 0, at = slot * size; j < size; j++, at++) {
      for (const other of slots) {
        if (other === slot) continue;
        vectors[other * size + j] -= vectors[at];
        edges[at] += edges[other * size + j];
      }
      vectors[at] = -vectors[at];
      edges[at] = -edges[at];
    }
    this.members[slot] = origin;
    this.edges.squaredLengths(this.slots, this.squaredLengths);
  }

  /** The plane through the members at the given heights, refined once against rounding. */
  planeThrough(heightOf: (row: number) => number): Float64Array {
    const { size, members, vectors, room: rests } = this;
    const edges = this.edges.cells.values;
    const plane = new Float64Array(size);
    for (let step = 0; step < 2; step++) {
      for (let k = 0; k < size; k++) {
        rests[k] = heightOf(members[k]);
        for (let j = 0; j < size; j++) rests[k] -= vectors[k * size + j] * plane[j];
      }
      for (let k = 0; k < size; k++) for (let j = 0; j < size; j++) plane[j] += rests[k] * edges[k * size + j];
    }
    return plane;
  }

  private pivot(slot: number, row: number, vector: Float64Array): void {
    const { size, room: edge } = this;
    const edges = this.edges.cells.values;
    const rises = this.rises.values;
    if (this.members[slot] === FREE) this.freeSlots--;
    this.members[slot] = row;
    this.vectors.set(vector, slot * size);
    for (let j = 0, at = slot * size; j < size; j++, at++) edge[j] = edges[at] /= rises[slot];
    rises[slot] = 0;
    this.edges.subtractOuter(this.slots, this.rises, edge);
    this.edges.squaredLengths(this.slots, this.squaredLengths);
  }
}
