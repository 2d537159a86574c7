import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import {
  absorbInto,
  ascending,
  binsOf,
  countsOver,
  extremesOf,
  placesOutside,
  surveyOf,
} from '../../shared/numeric/column-sweeps.ts';
import { KeyCounts } from '../../shared/numeric/key-counts.ts';
import { narrowed, widened } from '../../shared/numeric/narrowing.ts';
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

const decimal = fc
  .tuple(fc.nat(2 ** 22), fc.nat(7))
  .map(([digits, decimals]) => Number(`${digits >> (3 * decimals)}e-${decimals}`));

it('narrows numbers without changing any', () => {
  const cells = fc.oneof(
    fc.array(fc.oneof(decimal, fc.constant(Number.NaN)), { maxLength: 9 }),
    fc.array(fc.oneof(decimal, fc.double(), fc.integer()), { maxLength: 5 }),
  );
  const property = fc.property(cells, (numbers) => {
    const values = Float64Array.from(numbers, (value) => value + 0);
    expect(widened(narrowed(values))).toEqual(values);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

it.each([
  [[0, 3, 254, Number.NaN], 1],
  [[255], 2],
  [[0.1, 45.6, 12.25], 2],
  [[655.35], 4],
  [[2 ** 31], 8],
  [[1, -1], 8],
  [[1 / 3], 8],
])('stores %j in %i bytes each', (numbers, bytes) => {
  expect(narrowed(Float64Array.from(numbers)).array.BYTES_PER_ELEMENT).toBe(bytes);
});

it('sorts, surveys and bins as plain loops do', () => {
  const numbers = fc.array(fc.oneof(fc.double({ noNaN: true }), fc.integer({ min: -2, max: 2 })), { maxLength: 40 });
  const property = fc.property(numbers, (list) => {
    const values = Float64Array.from(list);
    expect(ascending(values)).toEqual(values.toSorted());
    expect([...binsOf(values, [-1, 1])]).toEqual(list.map((value) => Number(value >= -1) + Number(value >= 1)));
    expect([...countsOver(values, [-1, 1])]).toEqual([-1, 1].map((cut) => list.filter((value) => value > cut).length));
    expect(surveyOf(Float64Array.of(Number.NaN, ...list))).toMatchObject({
      blanks: 1,
      zeros: list.filter((value) => value === 0).length,
    });
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
