import { loadKernel, roundUp } from './kernel.ts';
import { WASM } from './nearest.generated.ts';
import { selectRank } from './order-statistics.ts';
import { principalAxes } from './principal-axes.ts';

interface NearestKernel {
  attach(...layout: number[]): void;
  rotate(point: number, rotation: number, length: number): void;
  search(count: number, limit: number, satisfied: number): void;
}

/** As in kernels/nearest.ts. */
const LEAF = 32;
const MOST_NEIGHBOURS = 64;

/** Exact Euclidean neighbours, in single precision: a k-d tree over the points' principal axes. */
export class NeighbourIndex {
  /** The rows in the tree's order, in which any aligned run of 32, 64, 128... is one compact cell. */
  readonly order: Int32Array;
  readonly #width: number;
  readonly #padded: number;
  readonly #leaves: number;
  readonly #kernel: NearestKernel;
  readonly #rotation: Float32Array;
  readonly #boxes: Float32Array;
  readonly #given: Float32Array;
  readonly #distances: Float32Array;
  readonly #slots: Int32Array;

  /** `points` is row-major. */
  constructor(points: Float32Array, width: number) {
    const rows = points.length / width;
    const padded = roundUp(width, 8);
    const leaves = 2 ** Math.max(0, Math.ceil(Math.log2(rows / LEAF)));
    const lengths = [4 * leaves * padded, roundUp(rows, LEAF) * padded, width * padded, width, padded];
    const { run, arrays } = loadKernel<NearestKernel>(WASM, [...lengths, MOST_NEIGHBOURS, MOST_NEIGHBOURS]);
    const [boxes, stored, rotation, given, query, distances, slots] = arrays;
    run.attach(...[boxes, stored, query, distances, slots].map((array) => array.byteOffset), padded, leaves);
    [this.#width, this.#padded, this.#leaves, this.#kernel] = [width, padded, leaves, run];
    [this.#rotation, this.#boxes, this.#given] = [rotation, boxes, given];
    this.#distances = distances;
    this.#slots = new Int32Array(slots.buffer, slots.byteOffset, slots.length);
    this.order = Int32Array.from({ length: rows }, (_, row) => row);

    principalAxes(points, width).forEach((axis, k) => {
      for (let j = 0; j < width; j++) rotation[j * padded + k] = axis[j];
    });
    const rotated = new Float32Array(rows * padded);
    for (let row = 0; row < rows; row++) {
      this.#aim(points.subarray(row * width, (row + 1) * width));
      rotated.set(query, row * padded);
    }
    this.#split(rotated, 1, 0, leaves * LEAF);
    this.#store(rotated, stored);
  }

  /** The `count` nearest rows, nearest first. `count` is at most 64, and at most the number of rows. */
  nearest(point: Float32Array, count: number): { rows: Int32Array; distances: Float32Array } {
    this.#aim(point);
    this.#kernel.search(count, Infinity, 0);
    return {
      rows: this.#slots.slice(0, count).map((slot) => this.order[slot]),
      distances: this.#distances.slice(0, count).map(Math.sqrt),
    };
  }

  /** Whether any row is nearer than `radius`. Much faster than finding the nearest. */
  hasWithin(point: Float32Array, radius: number): boolean {
    const limit = Math.fround(radius * radius);
    this.#aim(point);
    this.#kernel.search(1, limit, limit);
    return this.#distances[0] < limit;
  }

  #aim(point: Float32Array): void {
    this.#given.set(point);
    this.#kernel.rotate(this.#given.byteOffset, this.#rotation.byteOffset, this.#width);
  }

  /** Orders the rows of a node that has room for `size` from `start`, and records its box. */
  #split(rotated: Float32Array, node: number, start: number, size: number): void {
    const padded = this.#padded;
    const rows = this.order.subarray(start, start + size);
    // An empty node's box is infinitely far from every query.
    const low = this.#boxes.subarray(2 * node * padded, (2 * node + 1) * padded).fill(Infinity);
    const high = this.#boxes.subarray((2 * node + 1) * padded, (2 * node + 2) * padded).fill(-Infinity);
    const include = (values: Float32Array, at: number): void => {
      for (let j = 0; j < padded; j++) {
        low[j] = Math.min(low[j], values[at + j]);
        high[j] = Math.max(high[j], values[at + j]);
      }
    };
    if (node >= this.#leaves) {
      for (const row of rows) include(rotated, row * padded);
      return;
    }
    if (rows.length > size / 2) partition(rows, size / 2, rotated, padded);
    for (const side of [0, 1]) {
      this.#split(rotated, 2 * node + side, start + (side * size) / 2, size / 2);
      if (rows.length <= (side * size) / 2) continue;
      include(this.#boxes, 2 * (2 * node + side) * padded);
      include(this.#boxes, (2 * (2 * node + side) + 1) * padded);
    }
  }

  #store(rotated: Float32Array, stored: Float32Array): void {
    const padded = this.#padded;
    stored.fill(Infinity, stored.length - LEAF * padded);
    this.order.forEach((row, slot) => {
      const at = (slot - (slot % LEAF)) * padded + (slot % LEAF);
      for (let j = 0; j < padded; j++) stored[at + j * LEAF] = rotated[row * padded + j];
    });
  }
}

function widestAxis(rows: Int32Array, points: Float32Array, width: number): number {
  const step = Math.ceil(rows.length / 128);
  const spreads = new Float64Array(width);
  for (let i = step; i < rows.length; i += step) {
    const [a, b] = [rows[i] * width, rows[(i >> 1) - (step >> 1)] * width];
    for (let j = 0; j < width; j++) spreads[j] += Math.abs(points[a + j] - points[b + j]);
  }
  return spreads.indexOf(Math.max(...spreads));
}

/** Moves to the front the `count` rows that lie lowest along the axis on which `rows` spread most. */
function partition(rows: Int32Array, count: number, points: Float32Array, width: number): void {
  const axis = widestAxis(rows, points, width);
  const keys = new Float64Array(rows.length);
  for (let i = 0; i < rows.length; i++) keys[i] = points[rows[i] * width + axis];
  const pivot = selectRank(keys.slice(), count);
  const before = rows.slice();
  let next = 0;
  for (const side of [-1, 0, 1]) {
    for (let i = 0; i < before.length; i++) if (Math.sign(keys[i] - pivot) === side) rows[next++] = before[i];
  }
}
