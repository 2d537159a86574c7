import { type Counts, countsIn, quantileOfCounts } from '../numeric/counts.ts';

/**
 * A trip is absurd when it is 30 times as long as 99 in 100 are. That needs no unit, and suits hours and months alike.
 * The second bound holds where a code such as 99999 fills over 1% of the rows.
 */
const BOUNDS = [
  { level: 0.99, times: 30 },
  { level: 0.9, times: 100 },
];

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
  const edgeAt = (level: number): number =>
    new Float64Array(Uint16Array.of(0, 0, 0, quantileOfCounts(counts, level) + 1).buffer)[0];
  return Number(Math.min(...BOUNDS.map(({ level, times }) => times * edgeAt(level))).toPrecision(2));
}
