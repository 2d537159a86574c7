import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { LEVELS, PERCENTILES } from '../../shared/config/levels.ts';
import { QuantileRanker } from '../../shared/model/scoring/quantile-ranker.ts';
import { Standings } from '../../shared/model/scoring/standings.ts';

const TOLERANCE = 1e-7;

function rank(quantiles, responses, scoreRule = 'midrank') {
  const design = { x: new Float64Array(responses.length).fill(1), y: Float64Array.from(responses), columns: 1 };
  const ranker = new QuantileRanker(
    quantiles.map((value) => [value]),
    { scoreRule, tolerance: TOLERANCE },
  );
  return ranker.rank(design, new Standings(responses.length, [50]));
}

it('scores the nearer neighbour, the lower at equal distance, and the ends beyond them', () => {
  expect([...rank(PERCENTILES, [-5, 1, 7.4, 7.5, 7.5 + 1e-8, 7.6, 99, 1e9]).score]).toEqual([1, 1, 7, 7, 7, 8, 99, 99]);
});

it('scores the middle of a run of tied quantiles, where the paper takes its start', () => {
  const mostlyZero = PERCENTILES.map((percentile) => Math.max(percentile - 86, 0));
  expect([...rank(mostlyZero, [0, 1e-8, 0.4, 0.6]).score]).toEqual([43, 43, 86, 87]);
  expect([...rank(mostlyZero, [0, 0.6], 'paper').score]).toEqual([1, 87]);
});

it('follows the written rules on crossed and tied quantiles', async () => {
  const value = fc.integer({ min: 0, max: 120 }).map((whole) => whole / 4);
  const property = fc.property(
    fc.array(value, { minLength: 99, maxLength: 99 }),
    fc.array(value, { minLength: 1, maxLength: 90, size: 'max' }),
    (quantiles, responses) => {
      const sorted = quantiles.toSorted((a, b) => a - b);
      const midrank = (y) => {
        const [below, upTo] = [sorted.filter((q) => q < y).length, sorted.filter((q) => q <= y).length];
        if (upTo > below) return Math.floor((below + 1 + upTo) / 2);
        if (below === 0 || below === 99) return Math.max(below, 1);
        return y - sorted[below - 1] <= sorted[below] - y ? below : below + 1;
      };
      const nearest = (y) =>
        quantiles.map((q) => Math.abs(y - q)).indexOf(Math.min(...quantiles.map((q) => Math.abs(y - q)))) + 1;
      const standings = rank(quantiles, responses);
      expect([...standings.score]).toEqual(responses.map(midrank));
      expect([...rank(quantiles, responses, 'paper').score]).toEqual(responses.map(nearest));
      expect(standings.quantiles[0].at(-1)).toBe(sorted[49]);
      expect([...standings.distances]).toEqual(
        LEVELS.map((_, k) => responses.reduce((total, y) => total + Math.abs(sorted[k] - y), 0)),
      );
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 60 });
});
