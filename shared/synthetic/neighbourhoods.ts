import type { Random } from '../numeric/random.ts';
import { NeighbourIndex, type Neighbours } from './neighbours/neighbour-index.ts';
import { takeRows } from './sampling.ts';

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

  /** Finds the neighbours of those of `rows` that have none yet. */
  survey(rows: Int32Array): void {
    const fresh = Int32Array.from(new Set(rows.filter((row) => this.#neighbours[row * NEIGHBOURS] < 0)));
    fresh.sort((a, b) => this.places[a] - this.places[b]);
    const found = this.index.nearest(takeRows(this.#points, this.#width, fresh), NEIGHBOURS + 1);
    fresh.forEach((row, i) => {
      const [start, end] = [i * (NEIGHBOURS + 1), (i + 1) * (NEIGHBOURS + 1)];
      const nearest = found.rows.subarray(start, end);
      // Among identical rows, the row itself need not come first.
      nearest[Math.max(0, nearest.indexOf(row))] = nearest[0];
      this.#neighbours.set(nearest.subarray(1), row * NEIGHBOURS);
      this.#distances.set(found.distances.subarray(start + 1, end), row * NEIGHBOURS);
    });
  }

  /** The other rows nearest to a surveyed `row`. */
  nearestTo(row: number): Neighbours {
    const [start, end] = [row * NEIGHBOURS, (row + 1) * NEIGHBOURS];
    return { rows: this.#neighbours.subarray(start, end), distances: this.#distances.subarray(start, end) };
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
