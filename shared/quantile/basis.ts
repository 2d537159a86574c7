import { project } from '../numeric/vectors.ts';

export const FREE = -1;

/** The rows that the plane passes through, one to a slot, with the edges that leave them. */
export class Basis {
  readonly size: number;
  /** The row in each slot, or FREE. */
  readonly members: Int32Array;
  /** Row-major. Along edge k the plane rises by 1 at slot k's row and stays put at the other members. */
  readonly edges: Float64Array;
  readonly squaredLengths: Float64Array;
  private readonly row: Float64Array;
  private readonly rises: Float64Array;

  constructor(size: number) {
    this.size = size;
    this.members = new Int32Array(size);
    this.edges = new Float64Array(size * size);
    this.squaredLengths = new Float64Array(size);
    this.row = new Float64Array(size);
    this.rises = new Float64Array(size);
    this.clear();
  }

  clear(): void {
    this.members.fill(FREE);
    this.squaredLengths.fill(1);
    this.edges.fill(0);
    for (let k = 0; k < this.size; k++) this.edges[k * this.size + k] = 1;
  }

  /** Puts a row of x in a slot, in place of the row there. */
  replace(slot: number, x: Float64Array, row: number): void {
    this.measure(x, row);
    this.pivot(slot, row);
  }

  /** Puts a row in the free slot that suits it best, unless it is within `least` of the members' span. */
  admit(x: Float64Array, row: number, least: number): void {
    this.measure(x, row);
    let [best, steepest] = [FREE, least];
    for (let k = 0; k < this.size; k++) {
      const rise = Math.abs(this.rises[k]) / Math.sqrt(this.squaredLengths[k]);
      if (this.members[k] === FREE && rise > steepest) [best, steepest] = [k, rise];
    }
    if (best !== FREE) this.pivot(best, row);
  }

  /** The plane through the members at the given heights, refined once against rounding. */
  planeThrough(x: Float64Array, heightOf: (row: number) => number): Float64Array {
    const { size, members, edges, rises } = this;
    const plane = new Float64Array(size);
    for (let step = 0; step < 2; step++) {
      for (let k = 0; k < size; k++) {
        let rest = heightOf(members[k]);
        for (let j = 0; j < size; j++) rest -= x[members[k] * size + j] * plane[j];
        rises[k] = rest;
      }
      for (let k = 0; k < size; k++) for (let j = 0; j < size; j++) plane[j] += rises[k] * edges[k * size + j];
    }
    return plane;
  }

  private measure(x: Float64Array, row: number): void {
    for (let j = 0; j < this.size; j++) this.row[j] = x[row * this.size + j];
    project(this.edges, 0, this.size, this.row, this.rises);
  }

  private pivot(slot: number, row: number): void {
    const { size, edges, rises, squaredLengths } = this;
    const edge = this.row;
    for (let j = 0; j < size; j++) edge[j] = edges[slot * size + j] / rises[slot];
    edges.fill(0, slot * size, (slot + 1) * size);
    rises[slot] = -1;
    for (let k = 0; k < size; k++) {
      const rise = rises[k];
      let squares = 0;
      for (let j = 0, at = k * size; j < size; j++, at++) {
        const value = edges[at] - rise * edge[j];
        edges[at] = value;
        squares += value * value;
      }
      squaredLengths[k] = squares;
    }
    this.members[slot] = row;
  }
}
