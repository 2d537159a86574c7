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
  private readonly row: Float64Array;

  constructor(arena: Arena, size: number) {
    this.size = size;
    this.members = new Int32Array(size);
    this.edges = new Matrix(arena, size, size);
    this.squaredLengths = arena.floats(size);
    this.slots = { first: 0, count: size };
    this.rises = arena.floats(size);
    this.row = new Float64Array(size);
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

  /** Puts a row of x in a slot, in place of the row there. */
  replace(slot: number, x: Matrix, row: number): void {
    this.measure(x, row);
    this.pivot(slot, row);
  }

  /** Puts a row in the free slot that suits it best, unless it is within `least` of the members' span. */
  admit(x: Matrix, row: number, least: number): boolean {
    const rises = this.measure(x, row);
    const squaredLengths = this.squaredLengths.values;
    let best = FREE;
    let steepest = least * least;
    for (let k = 0; k < this.size; k++) {
      const steepness = (rises[k] * rises[k]) / squaredLengths[k];
      if (this.members[k] !== FREE || !(steepness > steepest)) continue;
      best = k;
      steepest = steepness;
    }
    if (best !== FREE) this.pivot(best, row);
    return best !== FREE;
  }

  /** The plane through the members at the given heights, refined once against rounding. */
  planeThrough(matrix: Matrix, heightOf: (row: number) => number): Float64Array {
    const { size, members, row: rests } = this;
    const x = matrix.cells.values;
    const edges = this.edges.cells.values;
    const plane = new Float64Array(size);
    for (let step = 0; step < 2; step++) {
      for (let k = 0; k < size; k++) {
        rests[k] = heightOf(members[k]);
        for (let j = 0; j < size; j++) rests[k] -= x[members[k] * size + j] * plane[j];
      }
      for (let k = 0; k < size; k++) for (let j = 0; j < size; j++) plane[j] += rests[k] * edges[k * size + j];
    }
    return plane;
  }

  private measure(matrix: Matrix, row: number): Float64Array {
    const x = matrix.cells.values;
    for (let j = 0; j < this.size; j++) this.row[j] = x[row * this.size + j];
    return this.along(this.row);
  }

  private pivot(slot: number, row: number): void {
    const { size, row: edge } = this;
    const edges = this.edges.cells.values;
    const rises = this.rises.values;
    if (this.members[slot] === FREE) this.freeSlots--;
    this.members[slot] = row;
    for (let j = 0, at = slot * size; j < size; j++, at++) edge[j] = edges[at] /= rises[slot];
    rises[slot] = 0;
    this.edges.subtractOuter(this.slots, this.rises, edge);
    this.edges.squaredLengths(this.slots, this.squaredLengths);
  }
}
