import { type Kernel as NearestKernel, WASM } from '../../numeric/nearest.generated.ts';
import { Selection } from '../../numeric/order-statistics.ts';
import { allRows } from '../../numeric/row-lists.ts';
import { loadKernel, pointerTo, roundUp } from '../loaded-kernel.ts';
import { principalAxes } from './principal-axes.ts';

/** For each query in turn, its neighbours from the nearest. */
export interface Neighbours {
  readonly rows: Int32Array;
  readonly distances: Float32Array;
}

/** As in kernels/nearest.ts. */
const LEAF = 32;
const MOST_NEIGHBOURS = 64;
/** Queries that search together. */
const GROUP = 128;
const MOST_DEPTH = 32;

/** Exact Euclidean neighbours, in single precision: a k-d tree over the points' principal axes. */
export class NeighbourIndex {
  /** The rows in the tree's order, in which rows that follow each other are near each other. */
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
    const tree = [4 * leaves * padded, roundUp(rows, LEAF) * padded];
    const perQuery = [padded, MOST_NEIGHBOURS, MOST_NEIGHBOURS, 1, MOST_DEPTH].map((length) => GROUP * length);
    const { run, arrays } = loadKernel(WASM, [width * padded, GROUP * width, ...tree, ...perQuery]);
    const [rotation, given, boxes, stored, queries, distances, slots, homes, lists] = arrays;
    run.attach(
      pointerTo(boxes),
      pointerTo(stored),
      pointerTo(queries),
      pointerTo(distances),
      pointerTo(slots),
      pointerTo(homes),
      pointerTo(lists),
      padded,
      leaves,
    );
    [this.#width, this.#padded, this.#leaves, this.#kernel] = [width, padded, leaves, run];
    [this.#rotation, this.#boxes, this.#given] = [rotation, boxes, given];
    this.#distances = distances;
    this.#slots = new Int32Array(slots.buffer, slots.byteOffset, slots.length);
    this.order = allRows(rows);

    principalAxes(points, width).forEach((axis, k) => {
      for (let j = 0; j < width; j++) rotation[j * padded + k] = axis[j];
    });
    const rotated = new Float32Array(rows * padded);
    for (const [first, count] of this.#loadGroups(points))
      rotated.set(queries.subarray(0, count * padded), first * padded);
    this.#split(rotated, 1, 0, leaves * LEAF);
    this.#store(rotated, stored);
  }

  /**
   * The `wanted` nearest rows, at most 64 and no more than there are, to each of some row-major points. It is fastest
   * when points that follow each other are near each other.
   */
  nearest(points: Float32Array, wanted: number): Neighbours {
    const length = (points.length / this.#width) * wanted;
    const [slots, squares] = [new Int32Array(length), new Float32Array(length)];
    for (const [first, count] of this.#loadGroups(points)) {
      this.#kernel.search(count, wanted);
      slots.set(this.#slots.subarray(0, count * wanted), first * wanted);
      squares.set(this.#distances.subarray(0, count * wanted), first * wanted);
    }
    return { rows: slots.map((slot) => this.order[slot]), distances: squares.map(Math.sqrt) };
  }

  /** Makes each group of points in turn the kernel's queries. */
  *#loadGroups(points: Float32Array): Generator<[first: number, count: number]> {
    const width = this.#width;
    for (let first = 0; first * width < points.length; first += GROUP) {
      const group = points.subarray(first * width, (first + GROUP) * width);
      this.#given.set(group);
      this.#kernel.rotate(pointerTo(this.#given), group.length / width, width, pointerTo(this.#rotation));
      yield [first, group.length / width];
    }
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
  const pivot = new Selection(keys.slice()).at(count);
  const before = rows.slice();
  let next = 0;
  for (const side of [-1, 0, 1]) {
    for (let i = 0; i < before.length; i++) if (Math.sign(keys[i] - pivot) === side) rows[next++] = before[i];
  }
}
