import { type Counts, countsIn, quantileOfCounts } from '../numeric/counts.ts';

// A trip is absurd when it is 100 times as long as nine in ten are. That needs no unit, and suits hours and months alike.
const TIMES = 100;
const LEVEL = 0.9;

/** Counts the positive distances of the trips that have a driver, by their top 16 bits: bins about 5% wide. */
export function countDistances(distances: Float64Array, drivers: Int32Array): Counts {
  const bits = new Uint16Array(distances.buffer, distances.byteOffset, 4 * distances.length);
  const counts = new Int32Array(2 ** 15);
  for (let row = 0; row < drivers.length; row++)
    if (drivers[row] >= 0 && distances[row] > 0) counts[bits[4 * row + 3]]++;
  return countsIn(counts);
}

/** The longest distance that one trip can have, to two digits. Nothing where no trip has a distance. */
export function distanceLimit(counts: Counts): number | undefined {
  if (counts.length === 0) return undefined;
  const [edge] = new Float64Array(Uint16Array.of(0, 0, 0, quantileOfCounts(counts, LEVEL) + 1).buffer);
  return Number((TIMES * edge).toPrecision(2));
}
