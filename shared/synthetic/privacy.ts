import { quantileOfSorted } from '../numeric/order-statistics.ts';
import type { Random } from '../numeric/random.ts';
import type { ContinuousColumn } from './blender.ts';
import { NEIGHBOURS, type Neighbourhoods } from './neighbourhoods.ts';
import { permutation, takeRows } from './sampling.ts';
import { LEAST_GROUP } from './table.ts';

const HELD_OUT_SHARE = 0.2;
const MOST_HELD_OUT = 10_000;
const LEVEL = 0.05;
/** For a source in which every row is repeated. */
const FALLBACK_DISTANCE = 0.01;
/** Covers the index's single precision. */
const [RELATIVE_MARGIN, ABSOLUTE_MARGIN] = [1e-4, 1e-6];

/** Holds out some rows, and gives their distances to the nearest of the others, ascending. */
function heldOutDistances(source: Neighbourhoods, random: Random): Float64Array {
  const heldOut = permutation(source.rows, random).subarray(0, Math.ceil(HELD_OUT_SHARE * source.rows));
  const isHeldOut = new Uint8Array(source.rows);
  for (const row of heldOut) isHeldOut[row] = 1;
  const measured = heldOut.subarray(0, MOST_HELD_OUT);
  source.survey(measured);
  return Float64Array.from(measured, (row) => {
    const { rows, distances } = source.nearestTo(row);
    return distances[rows.findIndex((other, k) => !isHeldOut[other] || k === NEIGHBOURS - 1)];
  }).sort();
}

/**
 * How near a synthetic row may come to a real one: no nearer than strangers commonly are. A row of nothing but labels,
 * codes and common values, such as zero events, cannot keep any distance and stay true to the source. It is exempt, and
 * only must not copy a row that few people have.
 */
export class PrivacyRule {
  readonly heldOut: Float64Array;
  /** 0 only for a table without continuous columns in which rows often repeat. */
  readonly distance: number;
  readonly #radius: number;
  readonly #isolation: number;
  readonly #source: Neighbourhoods;
  readonly #continuous: readonly ContinuousColumn[];

  constructor(source: Neighbourhoods, continuous: readonly ContinuousColumn[], random: Random) {
    this.heldOut = heldOutDistances(source, random);
    // Repeated records would otherwise bring the distance down to nothing.
    const counted = continuous.length > 0 ? this.heldOut.filter((distance) => distance > 0) : this.heldOut;
    // Three standard errors higher, so that the rule holds for other held-out rows too.
    const level = Math.min(LEVEL + 3 * Math.sqrt((LEVEL * (1 - LEVEL)) / counted.length), 2 * LEVEL);
    this.distance = counted.length > 0 ? quantileOfSorted(counted, level) : FALLBACK_DISTANCE;
    this.#radius = this.distance * (1 + RELATIVE_MARGIN) + ABSOLUTE_MARGIN;
    this.#isolation = quantileOfSorted(this.heldOut, 0.95);
    [this.#source, this.#continuous] = [source, continuous];
  }

  /** For the row that starts at `at`. */
  isExempt(cells: Float64Array, at = 0): boolean {
    if (this.#continuous.length === 0) return this.distance === 0;
    return this.#continuous.every(({ j, common }) => Number.isNaN(cells[at + j]) || common.includes(cells[at + j]));
  }

  /** An outlier is recognisable from much further off than the privacy distance. */
  isIsolated(row: number): boolean {
    return this.#source.nearestTo(row).distances[0] > this.#isolation;
  }

  /** Whether any point on the line between two rows is far enough from both. */
  hasRoomBetween(row: number, other: number): boolean {
    return !this.#source.isWithin(this.#source.pointOf(row), other, 2 * this.#radius);
  }

  /** A quick test that finds most of the points that `forbids` would. */
  isTooNear(point: Float32Array, row: number): boolean {
    return this.#source.isWithin(point, row, this.#radius);
  }

  /** For each of some row-major points, of which those listed are exempt. */
  forbids(points: Float32Array, exempt: Int32Array): boolean[] {
    const { index } = this.#source;
    const isForbidden = index.hasWithin(points, this.#radius);
    const crowd = this.#continuous.length > 0 ? LEAST_GROUP : 2;
    const { distances } = index.nearest(takeRows(points, points.length / isForbidden.length, exempt), crowd);
    for (const [k, i] of exempt.entries()) {
      isForbidden[i] = distances[crowd * k] === 0 && distances[crowd * (k + 1) - 1] > 0;
    }
    return isForbidden;
  }
}
