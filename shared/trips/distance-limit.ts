import { sum } from '../numeric/vectors.ts';

/** A trip is absurd when it is this many times as long as nine in ten are. That needs no unit, and suits hours and months alike. */
const TIMES = 100;
const LEVEL = 0.9;

/** How many positive distances fall in each bin. A bin is the top 16 bits of a double, so about 5% wide. */
export type DistanceCounts = readonly (readonly [bin: number, trips: number])[];

/** Of the trips whose driver is not negative. */
export function countDistances(distances: Float64Array, drivers: Int32Array): DistanceCounts {
  const bits = new Uint16Array(distances.buffer, distances.byteOffset, 4 * distances.length);
  const counts = new Int32Array(2 ** 15);
  for (let row = 0; row < drivers.length; row++)
    if (drivers[row] >= 0 && distances[row] > 0) counts[bits[4 * row + 3]]++;
  const used: [number, number][] = [];
  for (let bin = 0; bin < counts.length; bin++) if (counts[bin] > 0) used.push([bin, counts[bin]]);
  return used;
}

/** The longest distance that one trip can have, to two digits. Nothing where no trip has a distance. */
export function distanceLimit(counts: DistanceCounts): number | undefined {
  let left = LEVEL * sum(counts.map(([, trips]) => trips));
  for (const [bin, trips] of counts.toSorted(([a], [b]) => a - b)) {
    left -= trips;
    if (left > 0) continue;
    const [edge] = new Float64Array(Uint16Array.of(0, 0, 0, bin + 1).buffer);
    return Number((TIMES * edge).toPrecision(2));
  }
  return undefined;
}
