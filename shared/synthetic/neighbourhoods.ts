import { NeighbourIndex } from '../numeric/neighbour-index.ts';
import type { Random } from '../numeric/random.ts';

/** The paper's K. */
export const NEIGHBOURS = 5;

/** The source's rows as points, and who is near whom. */
export class Neighbourhoods {
  readonly rows: number;
  readonly index: NeighbourIndex;
  /** Each row's place in the index's order. */
  readonly places: Int32Array;
  readonly #points: Float32Array;
  readonly #width: number;
  readonly #neighbours: Int32Array;
  readonly #distances: Float32Array;

  constructor(points: Float32Array, width: number) {
    this.rows = points.length / width;
    this.index = new NeighbourIndex(points, width);
    this.places = new Int32Array(this.rows);
    this.index.order.forEach((row, place) => {
      this.places[row] = place;
    });
    this.#points = points;
    this.#width = width;
    this.#neighbours = new Int32Array(this.rows * NEIGHBOURS).fill(-1);
    this.#distances = new Float32Array(this.rows * NEIGHBOURS);
  }

  pointOf(row: number): Float32Array {
    return this.#points.subarray(row * this.#width, (row + 1) * this.#width);
  }

  /** The other rows nearest to `row`, searched for when first wanted. */
  nearestTo(row: number): { rows: Int32Array; distances: Float32Array } {
    const rows = this.#neighbours.subarray(row * NEIGHBOURS, (row + 1) * NEIGHBOURS);
    const distances = this.#distances.subarray(row * NEIGHBOURS, (row + 1) * NEIGHBOURS);
    if (rows[0] < 0) {
      const found = this.index.nearest(this.pointOf(row), NEIGHBOURS + 1);
      // Among identical rows, the row itself need not come first.
      const itself = Math.max(0, found.rows.indexOf(row));
      rows.set(found.rows.with(itself, found.rows[0]).subarray(1));
      distances.set(found.distances.subarray(1));
    }
    return { rows, distances };
  }

  /** A random row from the index's cell of about `size` rows round `row`. `size` is a power of 2. */
  drawFromCell(row: number, size: number, random: Random): number {
    const start = Math.max(0, Math.min(this.places[row] & -size, this.rows - size));
    return this.index.order[start + random.below(Math.min(size, this.rows))];
  }

  isWithin(point: Float32Array, row: number, radius: number): boolean {
    const at = row * this.#width;
    let squares = 0;
    for (let j = 0; j < point.length; j++) squares += (point[j] - this.#points[at + j]) ** 2;
    return squares < radius * radius;
  }
}
