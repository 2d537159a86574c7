import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { absorbInto, extremesOf, placesOutside } from '../../shared/numeric/column-sweeps.ts';
import { KeyCounts } from '../../shared/numeric/key-counts.ts';
import { median, Selection } from '../../shared/numeric/order-statistics.ts';
import { seededRandom } from '../../shared/numeric/random.ts';

const SHAPES = [
  (random) => random.normal(),
  (random) => random.below(3) - 1,
  (_, i) => i,
  (_, i) => -i,
  (_, i) => i % 7,
  () => 4,
];
const columns = fc
  .tuple(fc.integer({ min: 1, max: 5000 }), fc.constantFrom(...SHAPES), fc.nat())
  .map(([length, shape, seed]) => {
    const random = seededRandom(seed);
    return Float64Array.from({ length }, (_, i) => shape(random, i) + 0);
  });
const holds = (check) => fc.assert(fc.property(columns, fc.nat(), check), { seed: 1, numRuns: 120 });

it('selects ranks, in any order, as a sort does', () =>
  holds((values, seed) => {
    const [sorted, selection, random] = [values.toSorted(), new Selection(values.slice()), seededRandom(seed)];
    const ranks = Array.from({ length: 30 }, () => random.below(values.length));
    expect(ranks.map((rank) => selection.at(rank))).toEqual(ranks.map((rank) => sorted[rank]));
    expect(median(values.slice())).toBe((sorted[(values.length - 1) >> 1] + sorted[values.length >> 1]) / 2);
  }));

it('finds the extremes and the values outside a range, with a NaN anywhere', () =>
  holds((values, place) => {
    const holed = values.with(place % values.length, Number.NaN);
    const numbers = [...holed].filter((value) => !Number.isNaN(value));
    expect(extremesOf(holed)).toEqual({
      min: Math.min(Number.MAX_VALUE, ...numbers),
      max: Math.max(-Number.MAX_VALUE, ...numbers),
      leastPositive: Math.min(Number.MAX_VALUE, ...numbers.filter((value) => value > 0)),
    });
    expect(placesOutside(holed, -1, 1)).toEqual([...holed.keys()].filter((i) => !(Math.abs(holed[i]) <= 1)));
  }));

it('gives rows the same hash exactly when their values are equal', () =>
  holds((values) => {
    const hashes = new Int32Array(2 * values.length);
    const other = values.toReversed().map((value, i) => (value === 0 && i % 2 ? -0 : value));
    for (const column of [values, other]) absorbInto(hashes, column);
    const counts = new KeyCounts(0);
    counts.addAll(hashes);
    expect(counts.size).toBe(new Set(Array.from(values, (value, i) => `${value} ${other[i]}`)).size);
  }));
