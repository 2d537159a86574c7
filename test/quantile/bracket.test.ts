import { expect, it } from 'vitest';
import { Ranked } from '../../shared/numeric/order-statistics.ts';
import { seededRandom } from '../../shared/numeric/random.ts';
import { Bracket } from '../../shared/quantile/bracket.ts';

it.each([
  ['exactly for a few values', 5000, 0],
  ['to half a step of its grid for many', 300_000, 0.05 / 2 ** 17],
])('gives a quantile %s, with and without weights', (_, count, error) => {
  const random = seededRandom(1);
  const values = Float64Array.from({ length: count }, () => 0.65 + 0.05 * random.uniform());
  for (const weights of [undefined, values.map(() => 1 + random.below(3))]) {
    const bracket = new Bracket(0.75, 0.65, 0.7);
    for (const [k, value] of values.entries()) bracket.add(value, weights?.[k]);
    const [kept, all] = [bracket.ranked(), new Ranked(values, weights)];
    expect(kept.total).toBe(all.total);
    for (const position of [0, 1234.25, count - 1])
      expect(Math.abs(kept.at(position) - all.at(position))).toBeLessThanOrEqual(error);
  }
});

it('holds any number of tied values', () => {
  const bracket = new Bracket(0.25, -1, -1);
  for (let k = 0; k < 200_000; k++) bracket.add(-1);
  expect([bracket.ranked().total, bracket.ranked().at(150_000)]).toEqual([200_000, -1]);
});
